import { resolve } from 'node:path';
import envPaths from 'env-paths';
import type { Config } from '../core/config.ts';

export function dataFolder(config: Pick<Config, 'dataDir'>): string {
  return resolve(config.dataDir ?? envPaths('dsh-browser-actors', { suffix: '' }).data);
}
