import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Config } from '../core/config.ts';

export interface Profile {
  readonly folder: string;
  /** Set when the workspace's own profile could not be used. */
  readonly notice?: string;
  /** To be called once the browser has exited. */
  release(): Promise<void>;
}

export async function acquireProfile(_config: Config, _workspace: string): Promise<Profile> {
  const folder = await mkdtemp(join(tmpdir(), 'dsh-browser-'));
  return { folder, release: () => rm(folder, { recursive: true, force: true, maxRetries: 5 }) };
}
