import { access, constants, realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ignore } from '../core/async.ts';
import { BrowserError } from '../core/errors.ts';
import { clip } from '../core/text.ts';
import { isInside } from './folders.ts';
import { PROFILE_RECORD } from './profiles.ts';

const PRIVATE_IN_HOME = /^(\.|(AppData|Library)[/\\])/i;

function pathOf(written: string, workspace: string): string {
  const bare = written.trim().replace(/^"(.*)"$|^'(.*)'$/s, '$1$2');
  try {
    return resolve(workspace, /^file:\/\//i.test(bare) ? fileURLToPath(bare) : bare);
  } catch {
    return resolve(workspace, bare);
  }
}

/** A workspace such as the home folder holds the browser's profiles, and with them the logins of every site. */
async function isInProfile(path: string, root: string): Promise<boolean> {
  for (let folder = dirname(path); folder.length > root.length; folder = dirname(folder))
    if (await stat(join(folder, PROFILE_RECORD)).catch(ignore)) return true;
  return false;
}

/** A workspace as wide as the home folder also holds its owner's keys and the data of their applications. */
async function isUsersOwn(path: string, root: string): Promise<boolean> {
  const home = await realpath(homedir()).catch(ignore);
  return (
    home !== undefined && isInside(root, home) && isInside(home, path) && PRIVATE_IN_HOME.test(relative(home, path))
  );
}

/** The real path of a regular file inside the workspace. */
export async function resolveUpload(written: string, workspace: string): Promise<string> {
  const name = JSON.stringify(clip(written, 200));
  const root = await realpath(workspace);
  const path = pathOf(written, workspace);
  // Looking at a network path would already send the user's Windows credentials to its server.
  const foreignShare = path.startsWith('\\\\') && !isInside(workspace, path) && !isInside(root, path);
  const real = foreignShare ? undefined : await realpath(path).catch(ignore);
  // What is outside gets one answer, whether it exists or not.
  if (!(real ? isInside(root, real) : isInside(workspace, path) || isInside(root, path)))
    throw new BrowserError(
      'BLOCKED',
      `${name} is outside the workspace, ${workspace}. Only files inside it can be uploaded.`,
    );
  if (!real) throw new BrowserError('INVALID_INPUT', `There is no file ${name} in the workspace, ${workspace}.`);
  if (!(await stat(real)).isFile())
    throw new BrowserError('INVALID_INPUT', `${name} is not a regular file. Name each file to upload.`);
  if (await isInProfile(real, root))
    throw new BrowserError('BLOCKED', `${name} belongs to a browser profile, which is never uploaded.`);
  if (await isUsersOwn(real, root))
    throw new BrowserError(
      'BLOCKED',
      `${name} is among the home folder's settings and keys, which are never uploaded.`,
    );
  await access(real, constants.R_OK).catch((cause: unknown) => {
    throw new BrowserError('INVALID_INPUT', `${name} cannot be read. Check its permissions.`, { cause });
  });
  return real;
}
