import { realpath } from 'node:fs/promises';
import { resolve, sep } from 'node:path';
import { BrowserError } from '../core/errors.ts';

/** The real path of a regular file inside the workspace. */
export async function resolveUpload(path: string, workspace: string): Promise<string> {
  const real = await realpath(resolve(workspace, path));
  if (!real.startsWith((await realpath(workspace)) + sep))
    throw new BrowserError('BLOCKED', `${path} is outside the workspace.`);
  return real;
}
