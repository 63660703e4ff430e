import { ignore, within } from '../../core/async.ts';
import type { Config } from '../../core/config.ts';
import { BrowserError, toBrowserError } from '../../core/errors.ts';
import type { Operation } from '../../core/operation.ts';
import type { Embedder } from '../cdp/page.ts';
import type { Seats } from './seats.ts';
import type { Answers, Asking, DesktopWindow } from './sidebar-protocol.ts';

const COURTESY_MS = 2000;

interface GuestSetting {
  targetId: string;
  sessionId: string;
  window: DesktopWindow;
  seats: Seats;
  config: Config;
}

function notDrawn(cause: string): BrowserError {
  const detail = `The page is not being drawn, because ${cause}. Use browser_snapshot, which needs no picture.`;
  return new BrowserError('NOT_ACTIONABLE', detail, { obstacle: 'hidden' });
}

function refuseKeys(error: unknown): never {
  const refusal = toBrowserError(error);
  throw refusal.reworded(
    `No key was sent, since it could have gone elsewhere. ${refusal.detail} Click and fill need no keys.`,
  );
}

/** What one sidebar page needs of the window around it. */
export class Guest implements Embedder {
  readonly #setting: GuestSetting;

  constructor(setting: GuestSetting) {
    this.#setting = setting;
  }

  async reveal(operation: Operation): Promise<void> {
    const { window } = this.#setting;
    // Without the bridge a page still works, as far as it needs no window.
    if (window.isLive) await window.turn(operation, () => this.#show(operation, 0).catch(ignore));
  }

  whileShown<T>(operation: Operation, capture: () => Promise<T>): Promise<T> {
    const { window, config } = this.#setting;
    return window.turn(operation, async () => {
      const shown = window.isLive ? await this.#show(operation, config.screenshotSettleMs).catch(ignore) : undefined;
      if (shown?.windowHidden) throw notDrawn("DSH's window is minimised or hidden");
      if (shown?.state === 'background') throw notDrawn('this session is not the one on screen');
      if (shown?.state === 'hidden') throw notDrawn('its tab could not be shown');
      if (shown) return capture();
      const [taken] = (await within(config.screenshotSettleMs + COURTESY_MS, Promise.all([capture()]))) ?? [];
      if (taken === undefined) throw notDrawn("its tab seems hidden, and DSH's window does not answer");
      return taken;
    });
  }

  withKeyboard(operation: Operation, type: () => Promise<void>): Promise<void> {
    return this.#withFocus(operation, true, type);
  }

  /** A click needs no focus, but takes it: from the person's typing, or from another page's. */
  withPointer(operation: Operation, press: () => Promise<void>): Promise<void> {
    return this.#setting.window.isLive ? this.#withFocus(operation, false, press) : press();
  }

  async close(): Promise<void> {
    const { window, seats, targetId, sessionId, config } = this.#setting;
    const asking = { sessionId, timeoutMs: 2 * COURTESY_MS };
    const seat = await seats.seatOf(targetId, asking);
    await window.ask('close', { seat, maySwitch: config.backgroundOpen }, asking);
  }

  #withFocus(operation: Operation, forKeys: boolean, send: () => Promise<void>): Promise<void> {
    const { window, seats, targetId, sessionId } = this.#setting;
    const asking: Asking = { sessionId, signal: operation.signal, timeoutMs: forKeys ? undefined : COURTESY_MS };
    const borrow = async (): Promise<unknown> => {
      const seat = await seats.seatOf(targetId, asking);
      return window.ask('lendFocus', { seat, forKeys, limitMs: operation.remainingMs() }, asking);
    };
    return window.turn(operation, async () => {
      let returned: Answers['returnFocus'] | undefined;
      try {
        await borrow().catch(forKeys ? refuseKeys : ignore);
        await send();
      } finally {
        returned = await window.ask('returnFocus', {}, { sessionId, timeoutMs: COURTESY_MS }).catch(ignore);
      }
      if (forKeys && returned?.kept === false)
        throw new BrowserError(
          'NOT_ACTIONABLE',
          'The focus left the page while keys were sent, so some may be missing.',
        );
    });
  }

  async #show({ signal }: Operation, settleMs: number): Promise<Answers['reveal']> {
    const { window, seats, targetId, sessionId } = this.#setting;
    const asking = { sessionId, signal, timeoutMs: COURTESY_MS + settleMs };
    return window.ask('reveal', { seat: await seats.seatOf(targetId, asking), settleMs }, asking);
  }
}
