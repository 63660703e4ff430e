import { BrowserError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Page } from './page.ts';

const IDS_IN_HINT = 10;

/** A session's open pages, and what became of the latest ones that have closed. */
export class PageRegister {
  readonly #open = new Map<string, Page>();
  /** Text, since an error's stack would keep the page and its logs in memory. */
  readonly #obituaries = new Map<string, string>();

  get all(): Page[] {
    return [...this.#open.values()];
  }

  get isFull(): boolean {
    return this.#open.size >= LIMITS.pagesPerSession;
  }

  get(pageId: string): Page | undefined {
    return this.#open.get(pageId);
  }

  checkRoom(): void {
    if (!this.isFull) return;
    throw new BrowserError('LIMIT_EXCEEDED', `A session may have ${LIMITS.pagesPerSession} pages. Close some first.`);
  }

  add(page: Page): void {
    this.#open.set(page.pageId, page);
  }

  remove(page: Page): void {
    this.#open.delete(page.pageId);
    this.#obituaries.set(page.pageId, page.obituary);
    const [oldest] = this.#obituaries.keys();
    if (oldest && this.#obituaries.size > LIMITS.closedPagesRemembered) this.#obituaries.delete(oldest);
  }

  /** Why there is no open page with that id here. */
  explainMissing(pageId: string, others: PageRegister[]): BrowserError {
    const obituary = this.#obituaries.get(pageId);
    if (obituary) return new BrowserError('PAGE_CLOSED', obituary);
    if (others.some((other) => other.get(pageId))) {
      return new BrowserError(
        'PAGE_FOREIGN_SESSION',
        'That page belongs to another session. Open your own with browser_open.',
      );
    }
    const own = [...this.#open.keys()].slice(0, IDS_IN_HINT);
    const hint = own.length > 0 ? `Yours: ${own.join(', ')}.` : 'Open one with browser_open.';
    return new BrowserError('PAGE_NOT_FOUND', `No page has that id. ${hint}`);
  }
}
