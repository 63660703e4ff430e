import { copyFile, mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import sanitize from 'sanitize-filename';
import type { Caller } from '../core/caller.ts';
import type { Config } from '../core/config.ts';

/** Moves a finished download to where it stays, and resolves to its path. */
export async function keepDownload(
  staged: string,
  suggestedName: string,
  place: Pick<Caller, 'workspace' | 'readOnly'>,
  _config: Config,
): Promise<string> {
  const folder = join(place.workspace, 'browser-downloads');
  await mkdir(folder, { recursive: true });
  const path = join(folder, sanitize(suggestedName) || 'download');
  await copyFile(staged, path);
  await rm(staged);
  return path;
}
