// Temporary folders that bear their host's process id, since a host that is killed cannot remove its own.
import { mkdtempSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ignore } from '../core/async.ts';
import { isAlive } from './profile-lock.ts';

type Kind = 'profile' | 'upload' | 'cli' | 'serve';

export function scratchFolder(kind: Kind): string {
  return mkdtempSync(join(tmpdir(), `dsh-browser-${kind}-${process.pid}-`));
}

export function removeFolder(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true, maxRetries: 5 });
}

/** Removes the folders of hosts that have ended. It never fails. */
export async function removeAbandoned(kind: Kind, mayGo?: (folder: string) => Promise<boolean>): Promise<void> {
  const ours = new RegExp(`^dsh-browser-${kind}-(\\d+)-\\w{6}$`);
  const remove = async (name: string): Promise<void> => {
    const [pid, folder] = [ours.exec(name)?.[1], join(tmpdir(), name)];
    if (pid && !isAlive(Number(pid)) && (!mayGo || (await mayGo(folder)))) await removeFolder(folder);
  };
  for (const name of await readdir(tmpdir()).catch(() => [])) await remove(name).catch(ignore);
}
