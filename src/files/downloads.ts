import { constants, copyFile, lstat, mkdir, rm } from 'node:fs/promises';
import { extname, join } from 'node:path';
import sanitize from 'sanitize-filename';
import { ignore } from '../core/async.ts';
import type { Caller } from '../core/caller.ts';
import type { Config } from '../core/config.ts';
import { codeOf } from '../core/errors.ts';
import { inert } from '../core/text.ts';
import { dataFolder, PRIVATE_FOLDER } from './folders.ts';

const FOLDER = 'browser-downloads';
const MAX_STEM_BYTES = 180;
const MAX_EXTENSION_CHARS = 12;
/** Agents take these files as instructions, wherever in a workspace they lie. */
const INSTRUCTIONS = /^(agents|claude|gemini|skill)(\.\w+)?\.md$/i;

/** A name that is valid on every system, is not hidden, and cannot be taken for a flag. */
function safeName(suggested: string): { stem: string; extension: string } {
  const name = inert(suggested.split(/[/\\]/).at(-1) ?? '').replace(/^[\s.~-]+|[\s.]+$/g, '');
  const ending = extname(name).length <= MAX_EXTENSION_CHARS ? (/(\.tar)?\.[^.]+$/.exec(name)?.[0] ?? '') : '';
  const start = name.slice(0, name.length - ending.length);
  const short = Buffer.from(start)
    .subarray(0, MAX_STEM_BYTES)
    .toString()
    .replace(/\ufffd+$/, '');
  const stem = sanitize(short, { replacement: '_' }) || 'download';
  return {
    stem: INSTRUCTIONS.test(name) ? `downloaded-${stem}` : stem,
    extension: sanitize(ending, { replacement: '_' }),
  };
}

/** Undefined when the folder cannot be made, or is a link that would lead the file out of the workspace. */
async function folderIn(workspace: string): Promise<string | undefined> {
  const folder = join(workspace, FOLDER);
  try {
    await mkdir(folder, { recursive: true });
    return (await lstat(folder)).isDirectory() ? folder : undefined;
  } catch {
    return undefined;
  }
}

async function copyUnderFreeName(staged: string, folder: string, suggestedName: string): Promise<string> {
  const { stem, extension } = safeName(suggestedName);
  for (let copy = 1; ; copy++) {
    const path = join(folder, `${stem}${copy === 1 ? '' : `-${copy}`}${extension}`);
    try {
      await copyFile(staged, path, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
      return path;
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
  }
}

/**
 * Moves a finished download to where it stays, and resolves to its path. Where the workspace may not or cannot be
 * written, that is the data folder.
 */
export async function keepDownload(
  staged: string,
  suggestedName: string,
  place: Pick<Caller, 'workspace' | 'readOnly'>,
  config: Pick<Config, 'dataDir'>,
): Promise<string> {
  const folder = place.readOnly ? undefined : await folderIn(place.workspace);
  let path = folder && (await copyUnderFreeName(staged, folder, suggestedName).catch(ignore));
  if (!path) {
    const fallback = join(dataFolder(config), 'downloads');
    await mkdir(fallback, PRIVATE_FOLDER);
    path = await copyUnderFreeName(staged, fallback, suggestedName);
  }
  await rm(staged, { force: true }).catch(ignore);
  return path;
}
