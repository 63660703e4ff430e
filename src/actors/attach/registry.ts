// Which pageId names which tab of a borrowed browser, kept on disk so that it survives a reload of the plugin.
// One file a tab, so that no lock is needed. Writes are synchronous: a ref is on record before anyone has seen it.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Schema from '@deepseek-ai/schemastery';
import { messageOf } from '../../core/errors.ts';
import { dataFolder, PRIVATE_FOLDER } from '../../files/folders.ts';
import { onePer } from '../lifetime.ts';
import type { Page, PageOrigin } from '../page.ts';
import type { Runtime } from '../runtime.ts';
import type { Session } from '../session.ts';
import { ENDPOINT_KEY } from './plan.ts';

const VERSION = 1;
/** Refs are reserved in blocks, so that few calls have to write. */
const REF_MARGIN = { nextElement: 1000, nextFrame: 20 };
const KEPT_MS = 30 * 24 * 60 * 60_000;

type Entry = Required<Omit<PageOrigin, 'source'>> & { version: typeof VERSION; session: string };

// Not zod, which is too slow to load for something that every session's start needs.
const counter = Schema.natural().min(1).required();
const entrySchema = Schema.object({
  version: Schema.const(VERSION).required(),
  session: Schema.string().required(),
  pageId: Schema.string().required(),
  targetId: Schema.string().required(),
  control: Schema.union(['opened', 'claimed']).required(),
  refs: Schema.object({ nextElement: counter, nextFrame: counter }).required(),
}).required();

const digest = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 32);

class Registry {
  readonly #runtime: Runtime;
  readonly #folder: string;
  readonly #reserved = new WeakMap<Page, Entry['refs']>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#folder = join(dataFolder(runtime.config), 'pages');
  }

  /** Gives the session back the pages that it had, and keeps a record of those it gets. */
  follow(session: Session): void {
    this.#safely(() => this.#restore(session));
    session.events.on('page', (page) => this.save(page));
    session.events.on('pageClosed', (page, shutdown) => shutdown || this.#safely(() => this.#remove(page)));
  }

  save(page: Page): void {
    const { session, pageId, targetId, control, refs } = page;
    const reserved = this.#reserved.get(page);
    if (session.browser?.source.key !== ENDPOINT_KEY) return;
    if (reserved && refs.nextElement <= reserved.nextElement && refs.nextFrame <= reserved.nextFrame) return;
    // A page that a claim has replaced must not write over its successor.
    if (page.actor?.getSnapshot().context.closing) return;
    const ahead = {
      nextElement: refs.nextElement + REF_MARGIN.nextElement,
      nextFrame: refs.nextFrame + REF_MARGIN.nextFrame,
    };
    const entry: Entry = {
      version: VERSION,
      session: digest(session.owner.sessionId),
      pageId,
      targetId,
      control,
      refs: ahead,
    };
    this.#safely(() => {
      const file = this.#fileOf(targetId);
      mkdirSync(this.#folder, PRIVATE_FOLDER);
      writeFileSync(`${file}.new`, JSON.stringify(entry), { mode: 0o600 });
      renameSync(`${file}.new`, file);
      this.#reserved.set(page, ahead);
    });
  }

  find(targetId: string): Entry | undefined {
    return this.#read(this.#fileOf(targetId));
  }

  #restore(session: Session): void {
    if (!statSync(this.#folder, { throwIfNoEntry: false })) return;
    const owner = digest(session.owner.sessionId);
    const driven = new Set(this.#runtime.sessions.flatMap(({ pages }) => pages.map(({ targetId }) => targetId)));
    for (const name of readdirSync(this.#folder)) {
      const file = join(this.#folder, name);
      const entry = name.endsWith('.json') ? this.#read(file) : undefined;
      if (entry && driven.has(entry.targetId)) continue;
      if (entry?.session === owner) session.adopt({ ...entry, source: 'discovered' });
      else if (Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) > KEPT_MS)
        rmSync(file, { force: true });
    }
  }

  #remove({ targetId, pageId }: Page): void {
    if (this.find(targetId)?.pageId === pageId) rmSync(this.#fileOf(targetId), { force: true });
  }

  /** A file that is missing, damaged or of another version is no record. */
  #read(file: string): Entry | undefined {
    try {
      return entrySchema(JSON.parse(readFileSync(file, 'utf8')));
    } catch {
      return undefined;
    }
  }

  #fileOf(targetId: string): string {
    return join(this.#folder, `${digest(targetId)}.json`);
  }

  #safely(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#runtime.warn(`Page ids may not survive a reload: ${messageOf(error)}`);
    }
  }
}

export const registryOf = onePer((runtime: Runtime) => new Registry(runtime));
