import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { lstat, mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ignore } from '../core/async.ts';
import type { Config } from '../core/config.ts';
import { BrowserError, messageOf } from '../core/errors.ts';
import { dataFolder, PRIVATE_FOLDER } from './folders.ts';

const SMALL_FILE = 512 * 1024;
const HOUR_MS = 3_600_000;
const BOUNDS = { ageMs: 7 * 24 * HOUR_MS, bytes: 256 * 1024 * 1024 };
/** A file takes at least this much of a disk, which bounds the number of files too. */
const BLOCK_BYTES = 16 * 1024;
/** Only files of our own naming are ever removed. */
const OWN_NAME = /-[\da-f]{10}\.\w+$/;

/** Saved snapshots and screenshots, in a private folder that is bounded by age and size. */
export class Artifacts {
  readonly folder: string;
  readonly #bounds: typeof BOUNDS;
  #sweptAt = Number.NEGATIVE_INFINITY;
  #bytesSinceSweep = 0;
  /** No sweep removes it, even one that began earlier: file times are too coarse to say which is the newest. */
  #latest: string | undefined;

  constructor(config: Pick<Config, 'dataDir'>, bounds = BOUNDS) {
    this.folder = join(dataFolder(config), 'artifacts');
    this.#bounds = bounds;
  }

  /** Resolves to the new file's path. */
  async save(kind: string, extension: string, content: string | Uint8Array): Promise<string> {
    const name = `${kind.replace(/[^\w-]/g, '_')}-${randomBytes(5).toString('hex')}.${extension.replace(/\W/g, '_')}`;
    const path = join(this.folder, name);
    this.#latest = path;
    // For a small file, the trips to the thread pool take longer than the write.
    const writer = content.length < SMALL_FILE ? writeFileSync : writeFile;
    const write = async (): Promise<void> => writer(path, content, { mode: 0o600, flag: 'wx' });
    try {
      await write().catch(() => mkdir(this.folder, PRIVATE_FOLDER).then(write));
    } catch (cause) {
      const problem = `Nothing can be saved in ${this.folder}: ${messageOf(cause)}.`;
      throw new BrowserError('INVALID_CONFIG', `${problem} Make it writable, free some space, or set dataDir.`, {
        cause,
      });
    }
    this.#bytesSinceSweep += Math.max(BLOCK_BYTES, Buffer.byteLength(content));
    if (this.#bytesSinceSweep > this.#bounds.bytes / 8 || Date.now() - this.#sweptAt > HOUR_MS)
      this.#sweep().catch(ignore);
    return path;
  }

  /** Runs beside the saves. It leaves room for what is saved before the next sweep. */
  async #sweep(): Promise<void> {
    this.#sweptAt = Date.now();
    this.#bytesSinceSweep = 0;
    const files: { path: string; size: number; mtimeMs: number }[] = [];
    for (const name of await readdir(this.folder)) {
      const path = join(this.folder, name);
      const stats = OWN_NAME.test(name) ? await lstat(path).catch(ignore) : undefined;
      if (stats?.isFile()) files.push({ path, size: stats.size, mtimeMs: stats.mtimeMs });
    }
    let total = 0;
    for (const { path, size, mtimeMs } of files.sort((a, b) => b.mtimeMs - a.mtimeMs)) {
      total += Math.max(BLOCK_BYTES, size);
      const expired = total > (this.#bounds.bytes * 7) / 8 || Date.now() - mtimeMs > this.#bounds.ageMs;
      if (expired && path !== this.#latest) await rm(path, { force: true }).catch(ignore);
    }
  }
}
