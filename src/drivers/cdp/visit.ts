import { createHash } from 'node:crypto';
import { ignore } from '../../core/async.ts';
import { BrowserError } from '../../core/errors.ts';
import type { Operation } from '../../core/operation.ts';
import type { Target } from '../../core/steps.ts';
import { dialogOpenError } from '../failures.ts';
import type { Frame } from './frames.ts';
import type { CdpPage } from './page.ts';
import { DocumentGone, type World } from './world.ts';

const FOREVER = Number.POSITIVE_INFINITY;
const MAX_AIM_MS = 8000;
/** Kept back from the deadline, so that a refusal can say more than "timed out". */
const MARGIN_MS = 500;

export interface Place {
  frame: Frame;
  world: World;
}

/** One operation's dealings with a page. Every wait in it ends on abort, crash, close or dialog. */
export class Visit {
  readonly page: CdpPage;
  readonly operation: Operation;
  /** The documents that the step under way has readied, the target's own first. */
  places: Place[] = [];
  /** What the step under way has sent input to, once it has. */
  sent: { label: string | undefined; at: number } | undefined;

  constructor(page: CdpPage, operation: Operation) {
    this.page = page;
    this.operation = operation;
  }

  get aimBudgetMs(): number {
    return Math.min(MAX_AIM_MS, this.operation.remainingMs() - MARGIN_MS);
  }

  until(holds: () => unknown, ms: number): Promise<boolean> {
    return this.page.pulse.until(
      () => holds() || this.page.dialog,
      Math.min(ms, this.operation.remainingMs() - MARGIN_MS / 2),
      this.operation.signal,
    );
  }

  /** A dialog stops the page's thread, so nothing that was asked of it is answered until the dialog closes. */
  async answer<T>(work: Promise<T>): Promise<T> {
    const { page } = this;
    let dialog = page.dialog;
    const answered = await page.pulse.race(work, () => (dialog ??= page.dialog), FOREVER, this.operation.signal);
    if (answered) return answered.value;
    throw dialog ? dialogOpenError(dialog) : new BrowserError('INTERNAL', 'A wait ended without a cause.');
  }

  /** A read may be repeated, so one that a navigation overtakes is made again in the new document. */
  async read<T>(work: () => Promise<T>): Promise<T> {
    const { page, operation } = this;
    const earlier = operation.progress;
    const { pending } = page.loader;
    const waitingFor = pending
      ? `${page.setting.rules.shownUrl(pending.url)} has not loaded yet: its server is slow, or the page is stuck. Try again, or close it.`
      : 'The page does not respond: its script may be stuck. Try again, or close it.';
    const explain = setTimeout(
      () => {
        operation.progress = `${earlier} ${waitingFor}`.trim();
      },
      Math.max(0, operation.remainingMs() - MARGIN_MS / 5),
    );
    try {
      for (;;) {
        const before = page.frames.main.world;
        try {
          if (pending)
            await this.until(() => !page.loader.pending && page.loader.parsed, page.loader.pending ? FOREVER : 0);
          return await this.answer(work());
        } catch (error) {
          if (!(error instanceof DocumentGone) || page.frames.main.world === before) throw error;
          await this.until(() => page.loader.parsed, 1000);
        }
      }
    } finally {
      clearTimeout(explain);
    }
  }

  async main(): Promise<Place> {
    const frame = this.page.frames.main;
    if (!frame.world)
      await this.page.pulse.until(() => frame.world || this.page.dialog, FOREVER, this.operation.signal);
    if (frame.world) return { frame, world: frame.world };
    throw this.page.dialog ? dialogOpenError(this.page.dialog) : new DocumentGone();
  }

  /** The document that holds a target. Without a target, the main one. */
  async locate(target: Target | undefined): Promise<Place> {
    const { frames, reader } = this.page;
    const prefix = target && 'ref' in target ? target.ref.slice(0, target.ref.indexOf('e')) : '';
    const frameId = target && 'selector' in target ? target.frameId : undefined;
    if (prefix || frameId) {
      const frame = frames.all.find(({ id, world }) => (prefix ? world?.prefix === prefix : id === frameId));
      if (!frame?.world)
        throw new BrowserError(
          'STALE_REF',
          'Its frame has gone or has loaded another document. Take a snapshot for fresh refs.',
        );
      return { frame, world: frame.world };
    }
    const main = await this.main();
    if (!target || 'ref' in target || frames.all.length === 1) return main;
    if ((await this.answer(main.world.call('countMatches', target.selector))) > 0) return main;
    const holders = await Promise.all(
      reader.visibleFrames().map(async (frame): Promise<Place[]> => {
        const { world } = frame;
        const count =
          world && (await reader.responds(world)) && (await world.call('countMatches', target.selector).catch(ignore));
        return world && count ? [{ frame, world }] : [];
      }),
    );
    const [only = main, another] = holders.flat();
    if (!another) return only;
    throw new BrowserError(
      'INVALID_INPUT',
      `${JSON.stringify(target.selector)} matches in several frames. Use a ref.`,
      { obstacle: 'ambiguous' },
    );
  }

  /** Like `locate`, for a step that is going to send input there. */
  async enter(target: Target | undefined): Promise<Place> {
    const { pending } = this.page.loader;
    if (pending) {
      throw new BrowserError(
        'REQUEST_PENDING',
        `Not sent: the page is leaving for ${this.page.setting.rules.shownUrl(pending.url)}, which has not answered yet. A snapshot waits for it.`,
      );
    }
    const place = await this.locate(target);
    this.places = [place];
    return place;
  }

  /** Whether the person must approve what is done in this document. */
  needsApproval(frame: Frame): boolean {
    return this.page.setting.rules.needsApproval(this.#originsOf(frame));
  }

  approve(what: string, ...frames: Frame[]): Promise<void> {
    const origins = [...frames, this.page.frames.main].flatMap((frame) => this.#originsOf(frame));
    return this.page.setting.rules.confirm(what, origins, this.operation);
  }

  /** The point of no return. `action` says which action on which element this is, for the rule against repeats. */
  beginInput(label: string | undefined, action: string | undefined): void {
    const key = action && createHash('sha1').update(action).digest('base64url').slice(0, 12);
    this.operation.beginInput(key);
    this.sent = { label, at: performance.now() };
    this.page.lastInput = { label, at: Date.now() };
    this.page.inputTaken = false;
    this.page.chooser = undefined;
    this.page.effects.begin(key);
  }

  #originsOf(frame: Frame): string[] {
    return this.page.frames.lineage(frame).flatMap(({ url, world }) => [url, world?.origin ?? '']);
  }
}
