import { ignore, within } from '../../core/async.ts';
import type { CdpSession } from './connection.ts';
import type { CdpPage } from './page.ts';

const ANNOUNCEMENT_MS = 1000;
/** An application opens a guest's popup through its own user interface, which may be busy. */
const GUEST_ANNOUNCEMENT_MS = 5000;
const ARRIVAL_MS = 1500;
const FIRST_REQUEST_MS = 60_000;

/** The tabs that a page opens. */
export class Popups {
  readonly #adopt: (targetId: string) => string | undefined;
  readonly #opened = new Map<
    string,
    { pageId: string; told: boolean; blank: boolean; page: Promise<CdpPage | undefined>; arrived?: CdpPage }
  >();
  #announced: { at: number; orphan: boolean; blank?: boolean } | undefined;

  /** `adopt` gives the tab a page in the opener's session, if it can. */
  constructor(adopt: (targetId: string) => string | undefined) {
    this.#adopt = adopt;
  }

  /** The page has asked for a tab that the browser has not made yet. */
  get expected(): boolean {
    return this.#announced !== undefined && performance.now() - this.#announced.at < ANNOUNCEMENT_MS;
  }

  get expectsGuest(): boolean {
    const asked = this.#announced;
    return this.expected || (asked?.blank === false && performance.now() - asked.at < GUEST_ANNOUNCEMENT_MS);
  }

  get expectsOrphan(): boolean {
    return this.expected && this.#announced?.orphan === true;
  }

  watch(session: CdpSession): void {
    session.on('Page.windowOpen', ({ url }) => {
      this.#announced = { at: performance.now(), orphan: false, blank: !url.startsWith('http') };
    });
    session.on('Page.frameRequestedNavigation', ({ disposition }) => {
      if (disposition === 'newTab' || disposition === 'newWindow')
        this.#announced = { at: performance.now(), orphan: true };
    });
  }

  /** `page` resolves once the tab has been attached. */
  adopt(targetId: string, page: Promise<CdpPage | undefined>): boolean {
    const blank = this.#announced?.blank ?? false;
    this.#announced = undefined;
    const pageId = this.#adopt(targetId);
    if (pageId) this.#opened.set(targetId, { pageId, told: false, blank, page });
    return pageId !== undefined;
  }

  /** Gives new tabs a moment to reach their first document, so that they can be listed and read. */
  async arrived(signal: AbortSignal): Promise<void> {
    const fresh = [...this.#opened.values()].filter(({ told }) => !told);
    const arrivals = fresh.map(async (popup) => {
      const page = await popup.page;
      popup.arrived = page;
      const there = (): unknown =>
        page?.dialog ||
        (popup.blank ? page?.frames.main.world : page?.frames.main.url.startsWith('http') && page.loader.parsed);
      await page?.pulse.until(there, ARRIVAL_MS, signal).catch(ignore);
    });
    if (fresh.length > 0) await within(ARRIVAL_MS, Promise.all(arrivals));
  }

  /**
   * A borrowed browser starts a tab's first request before we can listen. For each tab that still waits for such
   * a request, a promise that resolves when it no longer does.
   */
  unseenRequests(): Promise<unknown>[] {
    return [...this.#opened.values()].flatMap(({ told, blank, arrived: page }) => {
      if (told || blank || !page || page.session.ended || page.network.exchanges.length > 0) return [];
      const answered = (): boolean => page.frames.main.url.startsWith('http');
      return answered() ? [] : page.pulse.until(answered, FIRST_REQUEST_MS, new AbortController().signal).catch(ignore);
    });
  }

  has(targetId: string): boolean {
    return this.#opened.has(targetId);
  }

  discard(targetId: string): void {
    this.#opened.delete(targetId);
  }

  takeOpened(): { pageId: string; url: string }[] {
    const fresh = [...this.#opened.values()].filter(({ told }) => !told);
    for (const popup of fresh) popup.told = true;
    return fresh.map(({ pageId, arrived }) => ({ pageId, url: arrived?.url ?? '' }));
  }
}
