// Waits for what a step caused, and for nothing else.
import { ignore } from '../../core/async.ts';
import type { Delivery } from '../../injected/guard.ts';
import type { Look, Patience } from '../../injected/settle.ts';
import { startLooksBusy } from './change-log.ts';
import { isUnanswered } from './effects.ts';
import { type Exchange, isWrite } from './network-log.ts';
import type { Place, Visit } from './visit.ts';
import { DocumentGone } from './world.ts';

/** After this, an unanswered request makes the outcome `pending`. */
const PENDING_AFTER_MS = 3000;
const PARSE_WAIT_MS = 3000;
/** How long a document that can be used already is given for its images, frames and first requests. */
const LOAD_WAIT_MS = 1000;
/** Between the page's asking for a navigation, a tab or a download, and the browser's starting on it. */
const START_WAIT_MS = 500;
const SOCKET_WAIT_MS = 300;
const DOWNLOAD_WAIT_MS = 10_000;
const MAX_LOOKS = 30;

export interface Settled {
  pending: boolean;
  delivery: Delivery | undefined;
  unmet: Look['unmet'];
}

export class Settling {
  readonly #visit: Visit;
  readonly #typed: boolean;
  readonly #result: Settled = { pending: false, delivery: undefined, unmet: undefined };
  readonly #began = performance.now();
  readonly #bodies = new Set<string>();
  #documents: number;
  #newDocument = false;
  #savesFile = false;
  #waitedLong = false;
  #shortWaits = 0;

  /** `documents` is the loader's count from before the input. After typing, a debounce is always waited for. */
  constructor(visit: Visit, documents: number, typed: boolean) {
    this.#visit = visit;
    this.#documents = documents;
    this.#typed = typed;
  }

  async run(): Promise<Settled> {
    const { page } = this.#visit;
    let patience: Patience | undefined = 'none';
    for (let looks = 0; patience && looks < MAX_LOOKS && !page.dialog; looks++) {
      if (!(await this.#followNavigation()) || page.dialog) break;
      if (patience !== 'none') page.effects.window = 'timers';
      const progress = this.#progress;
      const seen = await this.#look(patience);
      if (!seen || this.#navigating || this.#progress !== progress) {
        patience = 'none';
        continue;
      }
      page.effects.window = 'closed';
      patience = await this.#next(seen);
    }
    if (!page.dialog) await this.#awaitOffspring();
    if (!this.#newDocument && page.effects.own.some((exchange) => this.#streams(exchange)))
      page.tell('An answer is still streaming in, so the page may show only its start.');
    const { changes } = page.reader;
    if (!this.#result.pending && changes.showsResultOf(this.#visit.sent?.label) && !changes.looksBusy)
      page.effects.noteResult();
    return this.#result;
  }

  /** A look that began before an answer, or before a move within the document, has not seen what the page made of it. */
  get #progress(): number {
    const { effects, loader } = this.#visit.page;
    return effects.answers + loader.moves;
  }

  get #navigating(): boolean {
    const { loader } = this.#visit.page;
    const requested = loader.requestedAt !== undefined && performance.now() - loader.requestedAt < START_WAIT_MS;
    return requested || loader.pending !== undefined || loader.documents !== this.#documents;
  }

  #left(ms: number, since: number = this.#began): number {
    return since + ms - performance.now();
  }

  /** False when a server keeps the navigation waiting. */
  async #followNavigation(): Promise<boolean> {
    const visit = this.#visit;
    const { loader, effects } = visit.page;
    while (this.#navigating && !visit.page.dialog) {
      if (!(await visit.until(() => loader.requestedAt === undefined, START_WAIT_MS))) loader.requestedAt = undefined;
      effects.window = 'follow-up';
      if (!(await visit.until(() => !loader.pending, Math.max(this.#left(PENDING_AFTER_MS), START_WAIT_MS)))) {
        this.#result.pending = true;
        return false;
      }
      if (loader.documents === this.#documents) continue;
      this.#documents = loader.documents;
      this.#newDocument = true;
      effects.window = 'follow-up';
      const parsed = await visit.until(
        () => loader.parsed || this.#navigating,
        this.#left(PARSE_WAIT_MS, loader.committedAt),
      );
      if (parsed) await visit.until(() => loader.loaded || this.#navigating, LOAD_WAIT_MS);
      else visit.page.tell('The page is still loading. What has arrived can be used.');
    }
    return true;
  }

  /** Undefined when a navigation or a dialog got in the way. */
  async #look(patience: Patience): Promise<Look[] | undefined> {
    const { page, operation } = this.#visit;
    const main = await this.#visit.main();
    const readied = this.#visit.places.filter(({ frame, world }) => frame.world === world && frame !== main.frame);
    const looking = (async () => {
      const looks: Look[] = [];
      // In turn, innermost first: what a frame tells its parent is then seen too.
      for (const place of [...readied, main]) looks.push(...(await this.#lookAt(place, patience)));
      if (!this.#newDocument) await page.reader.recordFrames();
      return looks;
    })();
    const stop = (): unknown => page.dialog || page.loader.pending;
    const looks = (await page.pulse.race(looking, stop, Number.POSITIVE_INFINITY, operation.signal))?.value;
    return looks?.length ? looks : undefined;
  }

  async #lookAt({ frame, world }: Place, patience: Patience): Promise<Look[]> {
    const { reader, frames } = this.#visit.page;
    try {
      const reports = !this.#newDocument && (frame !== frames.main || reader.knows(world));
      const look = await world.call('look', patience, reports);
      if (world === this.#visit.places[0]?.world) {
        this.#result.delivery ??= look.delivery;
        this.#result.unmet = look.unmet;
      } else if (look.delivery?.state === 'withheld') {
        this.#result.delivery = look.delivery;
      }
      this.#savesFile ||= look.savesFile;
      for (const url of look.bodies) this.#bodies.add(url);
      if (reports) await reader.record(frame, world, look.drawn);
      return [look];
    } catch (error) {
      if (error instanceof DocumentGone) return [];
      throw error;
    }
  }

  #streams({ status, endedAt, type, url }: Exchange): boolean {
    return (
      status !== undefined && endedAt === undefined && (type === 'XHR' || (type === 'Fetch' && this.#bodies.has(url)))
    );
  }

  #awaits(exchange: Exchange): boolean {
    if (exchange.endedAt !== undefined) return false;
    if (isUnanswered(exchange)) return exchange.type !== 'Document' || !this.#newDocument;
    if (exchange.mimeType === 'text/event-stream' || exchange.type === 'Document') return false;
    return exchange.type !== 'Fetch' || this.#bodies.has(exchange.url);
  }

  /** How to look next, or undefined when nothing that the step caused is still going on. */
  async #next(looks: Look[]): Promise<Patience | undefined> {
    const visit = this.#visit;
    const { effects, loader, reader, frames } = visit.page;
    const awaited = effects.own.filter((exchange) => this.#awaits(exchange));
    if (awaited.length > 0) {
      this.#shortWaits = 0;
      const statuses = awaited.map(({ status }) => status);
      const moved = (): boolean =>
        this.#navigating || awaited.some(({ status, endedAt }, at) => endedAt || status !== statuses[at]);
      // On a new document a request that lingers is as likely a long poll, unless the page shows that it waits for it.
      const brief = this.#newDocument && (await visit.until(moved, this.#left(LOAD_WAIT_MS, loader.committedAt)));
      if (brief) return 'none';
      const insists = !this.#newDocument || (await this.#looksBusy());
      const left = this.#left(PENDING_AFTER_MS, this.#newDocument ? loader.committedAt : this.#began);
      if (insists && left > 0 && (await visit.until(moved, left))) return 'none';
      this.#result.pending = insists && awaited.some(isUnanswered);
      return undefined;
    }
    if (effects.awaitsSocket && !this.#newDocument) {
      await visit.until(() => !effects.awaitsSocket, SOCKET_WAIT_MS);
      effects.awaitsSocket = false;
      return 'none';
    }
    const loading = frames.all.filter(
      (frame) => frame.shown && frame !== frames.main && (frame.loadingSince ?? 0) > this.#began - START_WAIT_MS,
    );
    if (
      loading.length > 0 &&
      (await visit.until(() => loading.every(({ id }) => !frames.get(id)?.loadingSince), this.#left(LOAD_WAIT_MS)))
    ) {
      return 'none';
    }
    if (looks.some(({ short }) => short > 0) && this.#shortWaits++ < 2) return 'short';
    if (this.#waitedLong || !looks.some(({ long }) => long > 0)) return undefined;
    const silent = !this.#newDocument && effects.own.length === 0 && !reader.changes.showsResultOf(visit.sent?.label);
    this.#waitedLong = (this.#typed && !this.#newDocument) || silent || (await this.#looksBusy());
    return this.#waitedLong ? 'long' : undefined;
  }

  async #looksBusy(): Promise<boolean> {
    const { reader } = this.#visit.page;
    if (!this.#newDocument) return reader.changes.looksBusy;
    const { world } = await this.#visit.main();
    const start = await this.#visit.answer(world.call('glimpse')).catch(ignore);
    return start !== undefined && startLooksBusy(start);
  }

  /** Tabs and downloads that the step started. */
  async #awaitOffspring(): Promise<void> {
    const visit = this.#visit;
    const { popups, downloads, effects, habitat, loader, network } = visit.page;
    if (popups.expected) await visit.until(() => !popups.expected, START_WAIT_MS);
    await popups.arrived(visit.operation.signal);
    for (const answer of popups.unseenRequests()) {
      effects.holdUntil(answer);
      this.#result.pending = true;
    }
    const sentThere = this.#newDocument ? [] : effects.own.filter((sent) => sent.type === 'Document' && isWrite(sent));
    if (sentThere.length > 0 && !(await visit.until(() => !sentThere.some(isUnanswered), this.#left(PENDING_AFTER_MS))))
      this.#result.pending = true;
    const began = (): boolean => downloads.began > this.#began - START_WAIT_MS;
    const attachment = effects.own.some(({ type, status, mimeType, responseHeaders = {} }) => {
      const attached = Object.entries(responseHeaders).some((header) =>
        /^content-disposition,attachment/i.test(header.join()),
      );
      return type === 'Document' && status === 200 && (attached || (mimeType !== 'text/html' && !this.#newDocument));
    });
    if (habitat.ours && (attachment || this.#savesFile)) {
      // A link to a file that is redirected to another origin is followed like any other link.
      const left = (): boolean => this.#newDocument || loader.documents !== this.#documents;
      const failed = (): unknown => left() && network.documentOf(loader.loaderId)?.error;
      const heard = await visit.until(() => began() || failed(), this.#savesFile ? PENDING_AFTER_MS : START_WAIT_MS);
      this.#result.pending ||= this.#savesFile && !heard && !left();
    }
    if (!began() || (await visit.until(() => downloads.unfinished.length === 0, DOWNLOAD_WAIT_MS))) return;
    this.#result.pending = true;
    visit.page.tell(downloads.unfinishedNote);
  }
}
