import { ignore } from '../../core/async.ts';
import type { CdpConnection, CdpSession } from '../cdp/connection.ts';
import type { Tabs } from '../cdp/tabs.ts';
import type { Tab } from '../contract.ts';
import type { TargetInfo } from './targets.ts';

/** Sorts the new tabs of a borrowed browser: those we asked for, the popups of our pages, and the person's. */
export class Newcomers {
  readonly #connection: CdpConnection;
  readonly #tabs: Tabs;
  readonly #opening = new Set<Promise<Tab>>();
  readonly #held = new Map<string, CdpSession>();
  #holds = false;

  constructor(connection: CdpConnection, tabs: Tabs) {
    this.#connection = connection;
    this.#tabs = tabs;
  }

  /**
   * Makes each new tab wait until it is sorted, so that the network policy sees a popup's first request.
   * The browser cannot do this for some tabs only: the person's are let go at once, with nothing enabled.
   */
  async holdNewTabs(): Promise<void> {
    const { root } = this.#connection;
    root.on('Target.attachedToTarget', ({ sessionId, targetInfo, waitingForDebugger }) => {
      if (waitingForDebugger) this.#hold(this.#connection.session(sessionId), targetInfo).catch(ignore);
      else if (!this.#holds) root.send('Target.detachFromTarget', { sessionId }).catch(ignore);
    });
    const filter = [{ type: 'page' }];
    await root.send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter });
    this.#holds = true;
  }

  /** A tab of our own making is announced before the command that made it is answered. */
  expect(opening: Promise<Tab>): Promise<Tab> {
    this.#opening.add(opening);
    return opening.finally(() => this.#opening.delete(opening));
  }

  /** The session of a popup that waits to be set up. */
  takeHeld(targetId: string): CdpSession | undefined {
    const session = this.#held.get(targetId);
    this.#held.delete(targetId);
    return session;
  }

  discovered(target: TargetInfo, isGuest: boolean): void {
    // Desktop answers a popup with a new sidebar tab, which names no opener.
    const [asker, another] = isGuest ? this.#tabs.pages.filter((page) => page.popups.expectsGuest) : [];
    const openerId = target.openerId ?? (another ? undefined : asker?.targetId);
    if (isGuest || !this.#holds) this.#offer(target, openerId).catch(ignore);
  }

  async #hold(session: CdpSession, target: TargetInfo): Promise<void> {
    this.#held.set(target.targetId, session);
    if ((await this.#offer(target, target.openerId)) || !this.takeHeld(target.targetId)) return;
    await session.send('Runtime.runIfWaitingForDebugger');
    await this.#connection.root.send('Target.detachFromTarget', { sessionId: session.id });
  }

  async #offer(target: TargetInfo, openerId: string | undefined): Promise<boolean> {
    if (!openerId && !this.#tabs.pages.some((page) => page.popups.expectsOrphan)) return false;
    const ours = target.openerId ? [] : await Promise.all([...this.#opening].map((tab) => tab.catch(ignore)));
    if (ours.some((tab) => tab?.targetId === target.targetId)) return false;
    return this.#tabs.offerPopup({ ...target, openerId }) === 'adopted';
  }
}
