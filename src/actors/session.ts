import { EventEmitter } from 'node:events';
import { type Actor, type AnyActorRef, fromPromise } from 'xstate';
import { ignore, within } from '../core/async.ts';
import type { Caller } from '../core/caller.ts';
import { BrowserError, messageOf, toBrowserError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Operation } from '../core/operation.ts';
import { mintPageId, sessionTag } from '../core/page-id.ts';
import type { BrowserConnection, Owner, PageDriver, Tab } from '../drivers/contract.ts';
import { pageMachine } from '../machines/page.ts';
import type { CallKind } from '../machines/page-admission.ts';
import { type CallId, RELEASE_LIMIT_MS } from '../machines/protocol.ts';
import { sessionMachine } from '../machines/session.ts';
import type { Browser } from './browser.ts';
import { chooseBrowser } from './browser-source.ts';
import type { Request } from './calls.ts';
import { type Disposer, disposeAll, ended } from './lifetime.ts';
import { Page, type PageOrigin } from './page.ts';
import { PageRegister } from './page-register.ts';
import type { Runtime } from './runtime.ts';
import { explainVerdict } from './verdicts.ts';

export interface PageRequest {
  pageId: string;
  kind: CallKind;
  caller: Caller;
  timeoutMs?: number;
}

const tabLeftOpen = (): BrowserError =>
  new BrowserError(
    'PAGE_DETACHED',
    'The page is given up, but the browser did not confirm closing its tab. If the tab is still open, the person can close it.',
  );

/** The session chart and its page charts, wired to a browser. */
export class Session {
  readonly runtime: Runtime;
  readonly owner: Owner;
  readonly actor: Actor<typeof sessionMachine>;
  /** `pageClosed` says whether the tab was left open, for a later runtime to find again. */
  readonly events = new EventEmitter<{ page: [Page]; pageClosed: [page: Page, shutdown: boolean] }>();
  readonly #pages = new PageRegister();
  readonly #disposers: Disposer[] = [];
  #browser: Browser | undefined;
  #failure: BrowserError | undefined;
  #closing: { reason: string; done: Promise<void> } | undefined;

  constructor(runtime: Runtime, owner: Owner) {
    this.runtime = runtime;
    this.owner = owner;
    const page = pageMachine.provide({
      actors: {
        attach: fromPromise(async ({ input, signal }) =>
          this.#pages.get(input.pageId)?.attach(this.#browser?.connection, signal),
        ),
        release: fromPromise(async ({ input }) => this.#pages.get(input.pageId)?.release(input.keepTab)),
      },
      actions: {
        ...runtime.calls.effects,
        announceStuck: (_, { pageId }) =>
          this.#pages.get(pageId)?.noteFate('was given up, because a call on it would not stop'),
        announceClosed: (_, { pageId }) => queueMicrotask(() => this.#forget(pageId)),
      },
    });
    const logic = sessionMachine.provide({
      actors: {
        page,
        connect: fromPromise(({ signal }) => this.#connect(signal)),
        release: fromPromise(() => this.#release()),
      },
      actions: {
        ...runtime.calls.effects,
        announcePageFailure: (_, { pageId, error }) => {
          runtime.warn(`The actor ${pageId} failed: ${messageOf(error)}`);
          queueMicrotask(() => void this.#discard(pageId));
        },
      },
    });
    this.actor = runtime.start(logic, `session:${sessionTag(owner.sessionId)}`, this);
  }

  get pages(): Page[] {
    return this.#pages.all;
  }

  get browser(): Browser | undefined {
    return this.#browser;
  }

  /** A call is under way, or one of the pages is in use. */
  get inUse(): boolean {
    const { waiting, active } = this.actor.getSnapshot().context;
    return waiting.length + active.length > 0 || this.pages.some((page) => page.inUse);
  }

  /** One of this session's pages. Ownership is settled here, before any event is sent. */
  page(pageId: string): Page {
    const page = this.#pages.get(pageId);
    if (page) return page;
    throw this.#pages.explainMissing(
      pageId,
      this.runtime.sessions.map((other) => other.#pages),
    );
  }

  /** Runs an operation on a page, when its chart allows. */
  async onPage<T>(
    request: PageRequest,
    work: (driver: PageDriver, operation: Operation) => Promise<T> | T,
  ): Promise<T> {
    const { pageId, kind, caller, timeoutMs = this.runtime.config.timeoutMs } = request;
    const page = this.page(pageId);
    return this.#ask({
      caller,
      timeoutMs,
      submit: (id) => this.actor.send({ type: 'call', call: { id, pageId, kind } }),
      holder: (id) => this.#holderOf(id, page),
      whileQueued: 'It was still waiting for its turn, and did not run.',
      explain: (verdict) => (verdict === 'unreachable' && this.#failure) || page.explain(verdict),
      work: (operation) => (page.driver ? work(page.driver, operation) : Promise.reject(explainVerdict('detached'))),
    });
  }

  /** Runs an operation that needs the browser but no page, starting the browser if need be. */
  async onBrowser<T>(
    caller: Caller,
    work: (connection: BrowserConnection, operation: Operation) => Promise<T> | T,
  ): Promise<T> {
    if (this.#closing) throw explainVerdict('session-closed');
    const { config } = this.runtime;
    return this.#ask({
      caller,
      timeoutMs: config.attachTimeoutMs + config.timeoutMs,
      submit: (id) => this.actor.send({ type: 'call', call: { id } }),
      holder: () => this.actor,
      explain: (verdict) => (verdict === 'unreachable' ? this.#failure : undefined),
      work: (operation) => {
        const connection = this.#browser?.connection;
        return connection ? work(connection, operation) : Promise.reject(explainVerdict('detached'));
      },
    });
  }

  /** Opens a tab and gives it a page actor. Unless `tab.navigated`, the tab is still blank. */
  async openTab(url: string, caller: Caller): Promise<{ page: Page; tab: Tab; notice: string | undefined }> {
    this.#pages.checkRoom();
    return this.onBrowser(caller, async (connection, operation) => {
      const tab = await connection.open(this.owner, url, operation);
      try {
        operation.signal.throwIfAborted();
        const page = this.adopt({ targetId: tab.targetId, source: 'open', control: 'opened' });
        return { page, tab, notice: connection.notice };
      } catch (error) {
        const setting = { owner: this.owner, rules: this.runtime.rules, refs: { nextElement: 1, nextFrame: 1 } };
        await connection
          .attach(tab.targetId, setting)
          .then((driver) => driver.close())
          .catch(ignore);
        throw error;
      }
    });
  }

  /** Gives a tab a page actor in this session. */
  adopt(origin: Omit<PageOrigin, 'pageId'> & { pageId?: string }): Page {
    if (this.#closing) throw explainVerdict('session-closed');
    const known = origin.pageId && this.#pages.get(origin.pageId);
    if (known) return known;
    this.#pages.checkRoom();
    const page = new Page(this, { ...origin, pageId: origin.pageId ?? mintPageId(this.owner.sessionId) });
    this.#pages.add(page);
    this.actor.send({
      type: 'page.added',
      page: { pageId: page.pageId, control: page.control, maxQueue: LIMITS.queuedCalls },
    });
    this.runtime.announce(() => this.events.emit('page', page));
    return page;
  }

  /** A popup of a claimed page is the person's too. Undefined when the session can take no more pages. */
  adoptPopup(targetId: string, control: PageOrigin['control'] = 'opened'): string | undefined {
    if (this.#closing || this.#pages.isFull) return undefined;
    return this.adopt({ targetId, source: 'popup', control }).pageId;
  }

  async closePage(pageId: string, caller: Caller): Promise<void> {
    const page = this.page(pageId);
    const { config } = this.runtime;
    return this.#ask({
      caller,
      timeoutMs: config.attachTimeoutMs + config.timeoutMs,
      submit: (id) => this.actor.send({ type: 'call', call: { id, pageId, kind: 'close' } }),
      holder: (id) => this.#holderOf(id, page),
      explain: (verdict) => (verdict === 'unreachable' ? tabLeftOpen() : page.explain(verdict)),
      work: ignore,
    });
  }

  /** With a `fate` the tabs are gone; without, they can be attached to again. */
  loseBrowser(fate: string | undefined): void {
    this.actor.send({ type: 'browser.lost' });
    for (const page of this.pages) {
      if (fate) page.lose(fate);
      else page.send({ type: 'link.detached' });
    }
  }

  /** Runs first when the session ends, while its pages still work. */
  onClose(disposer: Disposer): void {
    this.#disposers.push(disposer);
  }

  /** Claimed tabs are always left open. At shutdown, so is every tab of a browser that outlives us. */
  close(reason: 'ended' | 'shutdown'): Promise<void> {
    this.#closing ??= { reason, done: this.#end(reason) };
    return this.#closing.done;
  }

  async #end(reason: 'ended' | 'shutdown'): Promise<void> {
    await within(RELEASE_LIMIT_MS, disposeAll(this.#disposers));
    const keepAll = reason === 'shutdown' && (this.#browser?.source.borrowed ?? true);
    const kept = this.pages.filter((page) => keepAll || page.control === 'claimed');
    this.actor.send({ type: 'close', keepTabs: kept.map((page) => page.pageId) });
    await ended(this.actor);
    if (this.actor.getSnapshot().status === 'done') return;
    // An actor that failed has let go of nothing.
    await Promise.all(this.pages.map((page) => this.#discard(page.pageId)));
    await within(RELEASE_LIMIT_MS, this.#release().catch(ignore));
  }

  /** The browser's idle time counts from the end of a call. */
  #ask<T>(request: Request<T>): Promise<T> {
    const used = (): void => {
      if (this.#browser?.connection) this.#browser.actor.send({ type: 'used' });
    };
    if (this.#browser?.actor.getSnapshot().matches({ running: 'unused' })) used();
    // After the reply has gone out, since nothing waits for it.
    return this.runtime.calls.ask(request).finally(() => void setImmediate(used));
  }

  #holderOf(id: CallId, page: Page): AnyActorRef | undefined {
    const { status, context } = this.actor.getSnapshot();
    return status !== 'active' || context.waiting.some((call) => call.id === id) ? this.actor : page.actor;
  }

  /** Does for a page what its chart would have done, had it not failed. */
  async #discard(pageId: string): Promise<void> {
    const page = this.#pages.get(pageId);
    if (!page) return;
    page.lose('was given up after an internal error');
    page.send({ type: 'close', keepTab: true });
    this.#forget(pageId);
    await within(RELEASE_LIMIT_MS, page.release(page.control === 'claimed').catch(ignore));
  }

  async #connect(signal: AbortSignal): Promise<void> {
    try {
      const source = await chooseBrowser(this.runtime, this.owner);
      signal.throwIfAborted();
      this.#browser = this.runtime.browser(source, this);
      await this.#browser.acquire(signal);
      this.#failure = undefined;
    } catch (error) {
      if (!signal.aborted) this.#failure = toBrowserError(error);
      throw error;
    }
  }

  async #release(): Promise<void> {
    if (this.#browser?.source.exclusive) await this.runtime.endBrowser(this.#browser);
    else await this.#browser?.connection?.release(this.owner);
  }

  #forget(pageId: string): void {
    const page = this.#pages.get(pageId);
    if (!page) return;
    this.#pages.remove(page);
    this.runtime.announce(() => this.events.emit('pageClosed', page, this.#closing?.reason === 'shutdown'));
    this.actor.send({ type: 'page.closed', pageId });
    this.runtime.calls.endOrphans();
    void page.dispose();
  }
}
