import path, { type PlatformPath } from 'node:path';
import which from 'which';

/**
 * Where a command may be, as absolute paths. Left to itself, `which` on Windows tries the working directory first, and
 * that is often a workspace, whose files are not ours to run.
 */
export function placesOf(command: string, searchPath: string, paths: PlatformPath = path): string[] {
  if (paths.basename(command) !== command) return [paths.resolve(command)];
  const folders = searchPath.split(paths.delimiter).map((folder) => folder.replace(/^"(.*)"$/, '$1'));
  return folders.filter(Boolean).map((folder) => paths.resolve(folder, command));
}

/**
 * The absolute path of a program. PATHEXT is not used, since it also lists scripts such as `.js`, which cannot be
 * spawned. Neither can a batch file: `batchFiles` is for a caller that deals with one.
 */
export function findProgram(
  command: string,
  { searchPath = process.env.PATH ?? '', batchFiles = false }: { searchPath?: string; batchFiles?: boolean } = {},
): string | undefined {
  const pathExt = batchFiles ? '.EXE;.COM;.CMD;.BAT' : '.EXE;.COM';
  for (const place of placesOf(command, searchPath)) {
    const found = which.sync(place, { nothrow: true, pathExt });
    if (found) return found;
  }
  return undefined;
}
