import type { ActorRefFrom, StateValue } from 'xstate';
import { ignore } from '../core/async.ts';
import { BrowserError, toBrowserError } from '../core/errors.ts';
import type { BrowserConnection, PageDriver, PageSetting } from '../drivers/contract.ts';
import { dialogOpenError } from '../drivers/failures.ts';
import type { pageMachine } from '../machines/page.ts';
import type { PageEvent } from '../machines/page-setup.ts';
import type { Verdict } from '../machines/protocol.ts';
import { type Disposer, disposeAll } from './lifetime.ts';
import type { Session } from './session.ts';

export interface PageOrigin {
  pageId: string;
  targetId: string;
  source: 'open' | 'claim' | 'popup' | 'discovered';
  /** A claimed page is the person's: it is never closed on our own. */
  control: 'opened' | 'claimed';
  refs?: PageSetting['refs'];
}

/** What a page actor must not carry: the driver, the address, the reasons. */
export class Page {
  readonly session: Session;
  readonly pageId: string;
  readonly targetId: string;
  readonly source: PageOrigin['source'];
  readonly control: PageOrigin['control'];
  readonly refs: PageSetting['refs'];
  readonly #disposers: Disposer[] = [];
  readonly #watchers = new Set<object>();
  #driver: PageDriver | undefined;
  #link: { connection: BrowserConnection; driver: Promise<PageDriver> } | undefined;
  #failure: BrowserError | undefined;
  #fate = 'was closed';

  constructor(session: Session, origin: PageOrigin) {
    this.session = session;
    this.pageId = origin.pageId;
    this.targetId = origin.targetId;
    this.source = origin.source;
    this.control = origin.control;
    this.refs = origin.refs ?? { nextElement: 1, nextFrame: 1 };
  }

  /** The latest driver. It is dead while the page is detached. */
  get driver(): PageDriver | undefined {
    return this.#driver;
  }

  get url(): string {
    return this.#driver?.url ?? '';
  }

  get title(): string {
    return this.#driver?.title ?? '';
  }

  get actor(): ActorRefFrom<typeof pageMachine> | undefined {
    return this.session.actor.system.get(this.pageId);
  }

  get state(): StateValue {
    return this.actor?.getSnapshot().value ?? 'closed';
  }

  send(event: PageEvent): void {
    this.actor?.send(event);
  }

  onClose(disposer: Disposer): void {
    this.#disposers.push(disposer);
  }

  /** Keeps the browser from being closed as idle, until the returned function is called. */
  watch(): () => void {
    const watcher = {};
    this.#watchers.add(watcher);
    return () => void this.#watchers.delete(watcher);
  }

  /** A person drives or watches, a call is under way, or a write is open. */
  get inUse(): boolean {
    const facts = this.actor?.getSnapshot().context;
    return (
      this.#watchers.size > 0 || Boolean(facts?.human || facts?.current || facts?.queue.length || facts?.held.length)
    );
  }

  async isNeeded(): Promise<boolean> {
    return this.inUse || ((await this.#driver?.holdsWork()) ?? false);
  }

  /** `fate` completes "The page …", for whoever asks for it once it has closed. */
  noteFate(fate: string): void {
    this.#fate = fate;
  }

  lose(fate: string): void {
    this.noteFate(fate);
    this.send({ type: 'link.closed' });
  }

  /** Gives the tab up without closing it. */
  abandon(fate: string): void {
    this.noteFate(fate);
    this.send({ type: 'close', keepTab: true });
  }

  explain(verdict: Verdict): BrowserError | undefined {
    const dialog = this.#driver?.dialog;
    if (verdict === 'unreachable') return this.#failure;
    if (verdict === 'dialog-open' && dialog) return dialogOpenError(dialog);
    return verdict === 'closed' || verdict === 'stopped' ? new BrowserError('PAGE_CLOSED', this.obituary) : undefined;
  }

  /** What became of a page that has closed. */
  get ending(): string {
    return `The page ${this.#fate}.${this.url ? ` It was at ${this.url}.` : ''}`;
  }

  /** What a call is told once the page has closed. */
  get obituary(): string {
    return `${this.ending} Open a new one with browser_open.`;
  }

  /** `left` aborts when the chart no longer waits for this attempt. */
  async attach(connection: BrowserConnection | undefined, left: AbortSignal): Promise<void> {
    try {
      const driver = await this.#attachTo(connection);
      if (!left.aborted) this.#listen(driver);
    } catch (error) {
      if (left.aborted) return;
      this.#failure = toBrowserError(error);
      if (this.#failure.code === 'PAGE_CLOSED') this.lose('no longer exists');
      throw this.#failure;
    }
  }

  /** Rejects when a tab that should be closed may still be open. */
  async release(keepTab: boolean): Promise<void> {
    const { browser } = this.session;
    const attached =
      this.#link?.connection === browser?.connection ? await this.#link?.driver.catch(ignore) : undefined;
    if (keepTab) return attached?.detach();
    try {
      await (attached ?? (await this.#attachTo(browser?.connection))).close();
    } catch (error) {
      const { code } = toBrowserError(error);
      const wentWithBrowser = code === 'PAGE_DETACHED' && !browser?.source.borrowed;
      if (code !== 'PAGE_CLOSED' && !wentWithBrowser) throw error;
    }
  }

  dispose(): Promise<void> {
    return disposeAll(this.#disposers);
  }

  #attachTo(connection: BrowserConnection | undefined): Promise<PageDriver> {
    if (!connection)
      throw new BrowserError('PAGE_DETACHED', 'The browser is not connected. The next call connects again.');
    const { owner, runtime } = this.session;
    this.#link = {
      connection,
      driver: connection.attach(this.targetId, {
        owner,
        rules: runtime.rules,
        refs: this.refs,
        isPopup: this.source === 'popup',
      }),
    };
    return this.#link.driver;
  }

  #listen(driver: PageDriver): void {
    this.#driver?.events.removeAllListeners();
    this.#driver = driver;
    if (driver.dialog) this.send({ type: 'dialog.opened' });
    driver.events
      .on('closed', () => this.send({ type: 'link.closed' }))
      .on('crashed', () => this.send({ type: 'link.crashed' }))
      .on('revived', () => this.send({ type: 'link.revived' }))
      .on('dialog', (open) => this.send({ type: open ? 'dialog.opened' : 'dialog.closed' }))
      .on('write', (action, open) => this.send({ type: open ? 'write.opened' : 'write.answered', action }))
      .on('popup', (targetId, adopted) => adopted(this.session.adoptPopup(targetId, this.control)));
  }
}
