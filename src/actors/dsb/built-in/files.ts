// The files of a built-in service: those that it has saved, and those that were sent to it for an upload.
import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import sanitize from 'sanitize-filename';
import { LIMITS } from '../../../core/limits.ts';
import type { TaskId } from '../../../drivers/service/contract.ts';
import { removeAbandoned, removeFolder, scratchFolder } from '../../../files/scratch.ts';
import { onePer } from '../../lifetime.ts';
import type { Runtime } from '../../runtime.ts';
import { checkUploadSize, findUpload } from '../workspace-files.ts';

/** A page reads a file only when its form is sent, so a staged one has to stay for a while. */
const STAGED_FILES_KEPT = 100;

export const sha256 = (content: Uint8Array): string => createHash('sha256').update(content).digest('hex');

const unstage = (path: string): Promise<void> => removeFolder(dirname(path));

/** In DSH each session has a service of its own. */
const sweepOnce = onePer((_: Runtime) => removeAbandoned('upload'));

export class ServiceFiles {
  readonly #runtime: Runtime;
  readonly #saved = new Map<string, string>();
  readonly #staged: string[] = [];

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    void sweepOnce(runtime);
  }

  async save(
    taskId: TaskId,
    kind: string,
    extension: string,
    content: string | Uint8Array,
  ): Promise<{ path: string; url: string; size: number }> {
    const path = await this.#runtime.artifacts.save(kind, extension, content);
    return { ...this.offer(taskId, path), size: Buffer.byteLength(content) };
  }

  /** Gives a file an address, for a client on another machine. */
  offer(taskId: TaskId, path: string): { path: string; url: string } {
    const url = `/data/${taskId}/${encodeURIComponent(basename(path))}`;
    this.#saved.set(url, path);
    const [oldest] = this.#saved.keys();
    if (oldest && this.#saved.size > LIMITS.logEntries) this.#saved.delete(oldest);
    return { path, url };
  }

  /** A URL is only ever looked up, never joined to a folder. */
  savedAt(url: string): string | undefined {
    return this.#saved.get(url);
  }

  /** Each file gets a folder of its own, so that it keeps its name and replaces no other. */
  async stage(filename: string, content: Uint8Array): Promise<string> {
    checkUploadSize(content.length, this.#runtime.config.maxUploadBytes);
    const name = sanitize(basename(filename.replaceAll('\\', '/'))) || 'upload';
    const path = join(scratchFolder('upload'), name);
    this.#staged.push(path);
    await writeFile(path, content, { mode: 0o600 });
    await Promise.all(this.#staged.splice(0, Math.max(0, this.#staged.length - STAGED_FILES_KEPT)).map(unstage));
    return path;
  }

  /** A staged file, or one inside the workspace. */
  async forUpload(path: string, workspace: string): Promise<string> {
    return this.#staged.includes(path) ? path : findUpload(path, workspace, this.#runtime.config.maxUploadBytes);
  }

  async dispose(): Promise<void> {
    await Promise.all(this.#staged.splice(0).map(unstage));
  }
}
