import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { BrowserError } from '../../core/errors.ts';
import { resolveUpload } from '../../files/uploads.ts';

export function checkUploadSize(size: number, maxBytes: number): void {
  if (size <= maxBytes) return;
  throw new BrowserError(
    'LIMIT_EXCEEDED',
    `The file has ${size} bytes, over maxUploadBytes (${maxBytes}). Nothing was sent.`,
  );
}

/** The real path of a file inside the workspace that is small enough to send. */
export async function findUpload(path: string, workspace: string, maxBytes: number): Promise<string> {
  const real = await resolveUpload(path, workspace);
  checkUploadSize((await stat(real)).size, maxBytes);
  return real;
}

export async function readUpload(
  path: string,
  workspace: string,
  maxBytes: number,
): Promise<{ name: string; content: Buffer }> {
  const real = await findUpload(path, workspace, maxBytes);
  return { name: basename(real), content: await readFile(real) };
}
