import { homedir } from 'node:os';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import envPaths from 'env-paths';
import type { Config } from '../core/config.ts';

/** For folders that only their owner may enter. Windows ignores it: there, the user's data folder is private already. */
export const PRIVATE_FOLDER = { recursive: true, mode: 0o700 } as const;

export function dataFolder({ dataDir }: Pick<Config, 'dataDir'>): string {
  if (!dataDir) return envPaths('dsh-browser-actors', { suffix: '' }).data;
  return /^~([/\\]|$)/.test(dataDir) ? join(homedir(), dataDir.slice(1)) : resolve(dataDir);
}

/** Both paths must have had their links resolved. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}
