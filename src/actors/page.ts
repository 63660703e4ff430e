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
  #driver: PageDriver | undefined;
  #attaching: Promise<PageDriver> | undefined;
  #failure: BrowserError | undefined;
  #fate = 'was closed';
  #watchers = 0;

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
    this.#watchers++;
    return () => void this.#watchers--;
  }

  async isNeeded(): Promise<boolean> {
    const facts = this.actor?.getSnapshot().context;
    if (this.#watchers > 0 || facts?.human || facts?.current || facts?.held.length) return true;
    return (await this.#driver?.holdsWork()) ?? false;
  }

  /** `fate` completes "The page …". */
  lose(fate: string): void {
    this.#fate = fate;
    this.send({ type: 'link.closed' });
  }

  /** Gives the tab up without closing it. */
  abandon(fate: string): void {
    this.#fate = fate;
    this.send({ type: 'close', keepTab: true });
  }

  explain(verdict: Verdict): BrowserError | undefined {
    const dialog = this.#driver?.dialog;
    if (verdict === 'unreachable') return this.#failure;
    if (verdict === 'dialog-open' && dialog) return dialogOpenError(dialog);
    if (verdict !== 'closed') return undefined;
    const where = this.url ? ` It was at ${this.url}.` : '';
    return new BrowserError('PAGE_CLOSED', `The page ${this.#fate}.${where} Open a new one with browser_open.`);
  }

  async attach(connection: BrowserConnection | undefined): Promise<void> {
    try {
      if (!connection)
        throw new BrowserError('PAGE_DETACHED', 'The browser is not connected. The next call connects again.');
      const { owner, runtime } = this.session;
      this.#attaching = connection.attach(this.targetId, { owner, rules: runtime.rules, refs: this.refs });
      this.#listen(await this.#attaching);
    } catch (error) {
      this.#failure = toBrowserError(error);
      if (this.#failure.code === 'PAGE_CLOSED') this.lose('no longer exists');
      throw this.#failure;
    }
  }

  async release(keepTab: boolean): Promise<void> {
    const driver = await this.#attaching?.catch(ignore);
    await (keepTab ? driver?.detach() : driver?.close());
  }

  dispose(): Promise<void> {
    return disposeAll(this.#disposers);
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
      .on('popup', (targetId, adopted) => adopted(this.session.adoptPopup(targetId)));
  }
}
