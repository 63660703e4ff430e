// One lasting browser profile per workspace, and throwaway ones for when it cannot or must not be used.
import { createHash } from 'node:crypto';
import { mkdir, readdir, readFile, realpath, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { ignore } from '../core/async.ts';
import type { Config } from '../core/config.ts';
import { messageOf } from '../core/errors.ts';
import { dataFolder, PRIVATE_FOLDER } from './folders.ts';
import { browserRunsIn, lockProfile } from './profile-lock.ts';
import { removeAbandoned, removeFolder, scratchFolder } from './scratch.ts';

/** The file that marks a folder as a profile of ours. */
export const PROFILE_RECORD = 'dsh-browser-profile.json';
const FORMAT = 1;
const NEVER_PRELOAD = 2;

type Place = Pick<Config, 'dataDir'>;

export interface Profile {
  readonly folder: string;
  /** What the browser must be started with. */
  readonly flags: string[];
  /** Set when the workspace's own profile could not be used. */
  readonly notice?: string;
  /** To be called once the browser has exited. */
  release(): Promise<void>;
}

export interface StoredProfile {
  folder: string;
  workspace: string;
  inUse: boolean;
}

const profilesFolder = (config: Place): string => join(dataFolder(config), 'profiles');

/** Where a workspace's logins are, or will be. Removing the folder while it is not in use clears them. */
export async function profileFolder(config: Place, workspace: string): Promise<string> {
  const real = await realpath(workspace).catch(() => resolve(workspace));
  const label =
    basename(real)
      .replace(/[^\w-]/g, '')
      .slice(0, 20) || 'workspace';
  return join(profilesFolder(config), `${label}-${createHash('sha256').update(real).digest('hex').slice(0, 12)}`);
}

const fieldsOf = (value: unknown): Record<string, unknown> => (typeof value === 'object' ? { ...value } : {});

/** A file that is missing or damaged has no fields. */
function readFields(file: string): Promise<Record<string, unknown>> {
  return readFile(file, 'utf8').then(JSON.parse).catch(ignore).then(fieldsOf);
}

async function recordIn(folder: string): Promise<{ format: number; workspace: string } | undefined> {
  const { format, workspace = '' } = await readFields(join(folder, PROFILE_RECORD));
  return typeof format === 'number' ? { format, workspace: String(workspace) } : undefined;
}

function writeRecord(folder: string, workspace: string): Promise<void> {
  return writeFile(join(folder, PROFILE_RECORD), JSON.stringify({ format: FORMAT, workspace }));
}

/** Pages that the browser fetches ahead of a click would go around the network policy, and could act unasked. */
async function forbidPreloading(folder: string): Promise<void> {
  const file = join(folder, 'Default', 'Preferences');
  const stored = await readFields(file);
  const net = fieldsOf(stored.net);
  if (net.network_prediction_options === NEVER_PRELOAD) return;
  await mkdir(dirname(file), PRIVATE_FOLDER);
  await writeFile(file, JSON.stringify({ ...stored, net: { ...net, network_prediction_options: NEVER_PRELOAD } }));
}

export async function listProfiles(config: Place): Promise<StoredProfile[]> {
  const parent = profilesFolder(config);
  const found = ((await readdir(parent).catch(ignore)) ?? []).map(async (name) => {
    const folder = join(parent, name);
    const record = await recordIn(folder);
    return record ? [{ folder, workspace: record.workspace, inUse: await browserRunsIn(folder) }] : [];
  });
  return (await Promise.all(found)).flat();
}

/** A host that was killed has left its throwaway profile behind, cookies and all. */
function removeAbandonedProfiles(): Promise<void> {
  return removeAbandoned(
    'profile',
    async (folder) => Boolean(await recordIn(folder)) && !(await browserRunsIn(folder)),
  );
}

async function temporaryProfile(workspace: string, problem?: string): Promise<Profile> {
  const folder = scratchFolder('profile');
  await Promise.all([writeRecord(folder, workspace), forbidPreloading(folder)]);
  return {
    folder,
    flags: [],
    notice:
      problem && `${problem} This browser has a temporary one: saved logins are missing, and new ones will not last.`,
    release: () => removeFolder(folder),
  };
}

/** Resolves to a sentence when the profile cannot be had. */
async function lastingProfile(config: Place, workspace: string): Promise<Profile | string> {
  const folder = await profileFolder(config, workspace);
  await mkdir(folder, PRIVATE_FOLDER);
  const record = await recordIn(folder);
  if (record && record.format > FORMAT) return "This workspace's profile was made by a newer version of the plugin.";
  const release = await lockProfile(folder);
  if (!release) return "Another process is using this workspace's profile.";
  try {
    // Chromium keeps session cookies only when it is told to restore the last session. Its tabs must not come back
    // with them, since loading a page again can repeat what it did.
    const tabRecords = (await readdir(join(folder, 'Default')).catch(ignore))?.filter((name) => /^Sessions/.test(name));
    await Promise.all((tabRecords ?? []).map((name) => removeFolder(join(folder, 'Default', name))));
    if (!record) await writeRecord(folder, workspace);
    await forbidPreloading(folder);
  } catch (error) {
    await release();
    throw error;
  }
  return { folder, flags: ['--restore-last-session'], release };
}

export async function acquireProfile(config: Place & Pick<Config, 'isolated'>, workspace: string): Promise<Profile> {
  void removeAbandonedProfiles();
  if (config.isolated) return temporaryProfile(workspace);
  const lasting = await lastingProfile(config, workspace).catch(
    (error: unknown) => `This workspace's profile cannot be used (${messageOf(error)}).`,
  );
  return typeof lasting === 'string' ? temporaryProfile(workspace, lasting) : lasting;
}
