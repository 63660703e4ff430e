// The host's commands, carried out on DSH's right sidebar.
import type { Answers, Commands, Seat } from '../../src/drivers/attach/sidebar-protocol.ts';
import { comesToRest, eventually, guestAt, guests, isOnScreen } from './guests.ts';

const SWITCH_MS = 3000;
const GUEST_MS = 6000;
const SHOW_MS = 1000;
const MARK_LIFE_MS = 10_000;

/** `ctx.sidebarRight`. The optional members are outside its public interface. */
export interface SidebarRight {
  mounted: { getSnapshot(): string | undefined; subscribe(listener: () => void): () => void };
  openTab(kind: string, options: { params: { url: string } }): void;
  close(tabId: string): void;
  focus(tabId: string): void;
  active(): { id: string } | undefined;
  isExpanded(): boolean;
  toggleExpanded(): void;
  tabsIn?(sessionId: string): { id: string }[];
  closeIn?(sessionId: string, tabId: string): void;
}

export interface Workspace {
  openSession(sessionId: string): unknown;
}

export class Sidebar {
  readonly #service: SidebarRight;
  readonly #workspace: () => Workspace | undefined;

  constructor(service: SidebarRight, workspace: () => Workspace | undefined) {
    this.#service = service;
    this.#workspace = workspace;
  }

  get mounted(): string | null {
    return this.#service.mounted.getSnapshot() ?? null;
  }

  look(): Answers['look'] {
    const all = guests();
    const shown = all.filter(({ element, seat }) => seat.sessionId === this.mounted && isOnScreen(element));
    // Two panes can show a page each.
    const visible =
      shown.find(({ seat }) => seat.tabId === this.#service.active()?.id) ?? (shown[1] ? undefined : shown[0]);
    return { mounted: this.mounted, seats: all.map(({ seat }) => seat), visible: visible?.seat ?? null };
  }

  async open({ sessionId, url, maySwitch }: Commands['open']): Promise<Answers['open']> {
    const background = this.mounted !== sessionId;
    const seat = await this.#onScreen(sessionId, maySwitch, () => this.#openHere(sessionId, url));
    return { seat, background, flashed: background };
  }

  /** Electron runs the script only once the page has loaded, so nothing waits for it. */
  mark({ property, marks }: Commands['mark']): Answers['mark'] {
    const name = JSON.stringify(property);
    for (const { seat, nonce } of marks) {
      const code = `Object.defineProperty(window, ${name}, { value: ${JSON.stringify(nonce)}, configurable: true });
        void setTimeout(() => delete window[${name}], ${MARK_LIFE_MS})`;
      // It throws until the guest is ready, and the host asks again.
      Promise.resolve()
        .then(() => guestAt(seat)?.element.executeJavaScript(code))
        .catch(() => {});
    }
    return {};
  }

  async reveal({ seat, settleMs }: Commands['reveal']): Promise<Answers['reveal']> {
    return { state: await this.#show(seat, settleMs), windowHidden: document.hidden };
  }

  async close({ seat, maySwitch }: Commands['close']): Promise<Answers['close']> {
    const { sessionId, tabId } = seat;
    const isGone = (): boolean => guestAt(seat) === undefined;
    if (isGone()) return {};
    if (this.mounted !== sessionId && this.#service.closeIn) {
      // It does nothing, and says nothing, for a session whose sidebar has been put away.
      this.#service.closeIn(sessionId, tabId);
      if (await eventually(SHOW_MS, isGone)) return {};
    }
    await this.#onScreen(sessionId, maySwitch, async () => {
      this.#service.close(tabId);
      if (!(await eventually(SHOW_MS, isGone))) throw new Error('DSH did not close the tab.');
    });
    return {};
  }

  async #show(seat: Seat, settleMs: number): Promise<Answers['reveal']['state']> {
    const element = guestAt(seat)?.element;
    if (seat.sessionId !== this.mounted) return 'background';
    if (!element) return 'hidden';
    if (isOnScreen(element)) return 'visible';
    return keepingFocus(async () => {
      if (!this.#service.isExpanded()) this.#service.toggleExpanded();
      this.#service.focus(seat.tabId);
      if (!(await eventually(SHOW_MS, () => isOnScreen(element)))) return 'hidden';
      await comesToRest(element, document.hidden ? 0 : settleMs);
      return 'visible';
    });
  }

  /** `openTab` returns nothing, so the new tab is the one that was not there before. */
  async #openHere(sessionId: string, url: string): Promise<Seat> {
    const tabIds = (): string[] => [
      ...(this.#service.tabsIn?.(sessionId) ?? []).map(({ id }) => id),
      ...guests().flatMap(({ seat }) => (seat.sessionId === sessionId ? seat.tabId : [])),
      ...[this.#service.active()?.id ?? []].flat(),
    ];
    const before = new Set(tabIds());
    this.#service.openTab('browser', { params: { url } });
    const tabId = await eventually(SWITCH_MS, () => tabIds().find((id) => !before.has(id)));
    const guest = await eventually(tabId ? GUEST_MS : 0, () =>
      guests().find(({ seat }) => seat.sessionId === sessionId && seat.tabId === tabId),
    );
    if (guest) return guest.seat;
    if (tabId && this.mounted === sessionId) this.#service.close(tabId);
    throw new Error('DSH made no page for the new tab. Check that its built-in browser is switched on.');
  }

  /** A tab gets its page only while its session is on screen. */
  async #onScreen<T>(sessionId: string, maySwitch: boolean, work: () => Promise<T>): Promise<T> {
    const previous = this.mounted;
    if (previous === sessionId) return keepingFocus(work);
    const workspace = this.#workspace();
    if (!maySwitch || !workspace || previous === null) {
      const other = maySwitch ? '' : ', or set backgroundOpen to let the window switch to it for a moment';
      throw new OffScreen(`This session is not the one on screen. Ask the person to show it${other}.`);
    }
    try {
      await workspace.openSession(sessionId);
      if (await eventually(SWITCH_MS, () => this.mounted === sessionId)) return await work();
      throw new OffScreen('DSH could not show this session, so it has no sidebar. A subagent never has one.');
    } finally {
      // Unless the person has gone elsewhere meanwhile.
      if (this.mounted === sessionId || this.mounted === null) await workspace.openSession(previous);
    }
  }
}

export class OffScreen extends Error {}

/** Expanding the sidebar takes the focus, and with it whatever the person is typing. */
async function keepingFocus<T>(work: () => Promise<T>): Promise<T> {
  const focused = document.activeElement;
  try {
    return await work();
  } finally {
    if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
  }
}
