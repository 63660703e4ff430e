import { randomBytes } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Config } from '../core/config.ts';
import { dataFolder } from './folders.ts';

/** Saved snapshots and screenshots, in a private folder. */
export class Artifacts {
  readonly folder: string;

  constructor(config: Config) {
    this.folder = join(dataFolder(config), 'artifacts');
  }

  /** Resolves to the new file's path. */
  async save(kind: string, extension: string, content: string | Uint8Array): Promise<string> {
    const path = join(this.folder, `${kind}-${randomBytes(5).toString('hex')}.${extension}`);
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    await writeFile(path, content, { mode: 0o600, flag: 'wx' });
    return path;
  }
}
