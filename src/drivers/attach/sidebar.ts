import { setTimeout as sleep } from 'node:timers/promises';
import { ignore } from '../../core/async.ts';
import { BrowserError, messageOf } from '../../core/errors.ts';
import type { Operation } from '../../core/operation.ts';
import type { PageRules } from '../../policy/page-rules.ts';
import type { CdpConnection } from '../cdp/connection.ts';
import type { Embedder } from '../cdp/page.ts';
import type { Owner, Tab } from '../contract.ts';
import { Guest } from './guest.ts';
import { withLobby } from './lobby.ts';
import { Seats } from './seats.ts';
import type { DesktopWindow, Seat } from './sidebar-protocol.ts';
import { checkTab, isTab, peek, type TargetInfo } from './targets.ts';

const ARRIVAL_MS = 3000;
const POLL_MS = 30;
const WHERE = `document.readyState === 'loading' ? 'about:' : location.protocol`;

/** DSH Desktop's browser tabs. Only its own page can make one, so everything goes through that page. */
export class Sidebar {
  readonly #connection: CdpConnection;
  readonly #window: DesktopWindow;
  readonly #rules: PageRules;
  readonly #targets: ReadonlyMap<string, TargetInfo>;
  readonly #seats: Seats;
  readonly #lobbies = new Set<string>();

  constructor(
    connection: CdpConnection,
    window: DesktopWindow,
    rules: PageRules,
    targets: ReadonlyMap<string, TargetInfo>,
  ) {
    this.#connection = connection;
    this.#window = window;
    this.#rules = rules;
    this.#targets = targets;
    const guests = (): TargetInfo[] => [...targets.values()].filter((target) => isTab(target) && !this.isShell(target));
    this.#seats = new Seats(connection, window, guests);
  }

  isShell({ url }: TargetInfo): boolean {
    return url.startsWith('dsh-app:') || this.#window.isHome(url);
  }

  see(target: TargetInfo): void {
    this.#seats.see(target);
  }

  forget(targetId: string): void {
    this.#seats.forget(targetId);
  }

  async open(owner: Owner, url: string, operation: Operation): Promise<Tab> {
    if (!url.startsWith('http'))
      throw new BrowserError('INVALID_INPUT', 'The sidebar opens only http and https pages.');
    if (!this.#rules.network.hasLists) {
      await this.#rules.confirm(`go to ${this.#rules.shownUrl(url)}`, [url], operation);
      return this.#openAt(owner, url, operation);
    }
    // DSH loads a new tab before we can attach to it. The origin lists must see every request, so the tab starts empty.
    return withLobby(async (lobby) => {
      this.#lobbies.add(lobby);
      return { ...(await this.#openAt(owner, lobby, operation)), navigated: false };
    });
  }

  /** Whether the tab still shows the empty page that it was opened with. */
  isInLobby({ url }: TargetInfo): boolean {
    return this.#lobbies.has(url);
  }

  async #openAt({ sessionId }: Owner, url: string, operation: Operation): Promise<Tab> {
    const asking = { sessionId, signal: operation.signal };
    const maySwitch = this.#rules.config.backgroundOpen;
    const close = (seat: Seat) => this.#window.ask('close', { seat, maySwitch }, { sessionId }).catch(ignore);
    const { seat, background, flashed } = await this.#window.turn(operation, async () => {
      operation.progress = 'The address may have been requested.';
      // Not cancelled with the call: only the answer names the tab, which nobody would own.
      const opened = await this.#window.ask('open', { sessionId, url, maySwitch }, { sessionId }).finally(() => {
        operation.progress = '';
      });
      if (operation.signal.aborted) await close(opened.seat);
      return opened;
    });
    operation.progress = 'The tab was opened, and its address requested.';
    try {
      const targetId = await this.#seats.targetAt(seat, asking);
      await this.#arrival(targetId, url, operation.signal);
      operation.signal.throwIfAborted();
      return { targetId, navigated: true, background, flashed };
    } catch (error) {
      if (await close(seat)) operation.progress = 'Its tab has been closed again.';
      throw error;
    }
  }

  async claim({ sessionId }: Owner, operation: Operation): Promise<string> {
    const asking = { sessionId, signal: operation.signal };
    const { mounted, visible } = await this.#window.ask('look', {}, asking);
    if (mounted !== sessionId) {
      throw new BrowserError(
        'PAGE_FOREIGN_SESSION',
        'This session is not the one on screen, so the visible page is not its to claim. Ask the person to switch to it.',
      );
    }
    if (visible) return this.#seats.targetAt(visible, asking);
    throw new BrowserError(
      'NOT_FOUND',
      'The sidebar shows no web page. Ask the person to expand it and select the tab, or use browser_open.',
    );
  }

  embedderOf(targetId: string, { sessionId }: Owner): Embedder {
    // The badge needs the seat of a page that was found again after a reload, before any action asks for it.
    if (this.#window.isLive) this.#seats.seatOf(targetId, { sessionId }).catch(ignore);
    return new Guest({ targetId, sessionId, window: this.#window, seats: this.#seats, config: this.#rules.config });
  }

  /** Waits a moment for the first document. A slow server is no failure: the page then reports itself as it is. */
  async #arrival(targetId: string, url: string, signal: AbortSignal): Promise<void> {
    const end = performance.now() + ARRIVAL_MS;
    let protocol: unknown;
    while (performance.now() < end) {
      protocol = await peek(this.#connection, targetId, WHERE, end - performance.now());
      if (protocol !== undefined && protocol !== 'about:') break;
      await sleep(POLL_MS, undefined, { signal });
    }
    if (protocol === 'chrome-error:')
      throw new BrowserError(
        'NAVIGATION_FAILED',
        `${this.#rules.shownUrl(url)} could not be loaded. Check the address and its server.`,
      );
    const target = this.#targets.get(targetId);
    try {
      if (target && !this.isInLobby(target)) checkTab(target, this.#rules.network);
    } catch (cause) {
      throw new BrowserError('BLOCKED', `${this.#rules.shownUrl(url)} led elsewhere. ${messageOf(cause)}`, { cause });
    }
  }
}
