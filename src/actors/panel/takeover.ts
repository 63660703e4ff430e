// Taking a page over and handing it back. Who drives is the page chart's `control` region, and nothing here.
import { BrowserError } from '../../core/errors.ts';
import { forgetSentBodies } from '../../drivers/cdp/live/privacy.ts';
import { CdpPage } from '../../drivers/cdp/page.ts';
import { onePer } from '../lifetime.ts';
import type { Page } from '../page.ts';
import type { Session } from '../session.ts';

/** The agent's open request for help with a page. */
export interface HelpRequest {
  readonly reason: string;
  readonly expiresAt: number;
  /** The person has taken it up, so the page stays theirs even if the agent stops waiting. */
  accepted: boolean;
  declined: boolean;
}

export const isDrivenByPerson = (page: Page): boolean => page.actor?.getSnapshot().context.human ?? false;

class Takeovers {
  readonly requests = new WeakMap<Page, HelpRequest>();
  readonly #session: Session;
  /** A popup that opened under the person's hands, such as a sign-in window, and the page that they first took. */
  readonly #origins = new WeakMap<Page, Page>();
  readonly #takenAt = new WeakMap<Page, number>();

  constructor(session: Session) {
    this.#session = session;
    // The opener learns of its popup just after the session does.
    session.events.on('page', (page) => queueMicrotask(() => this.#followOpener(page)));
  }

  requestFor(page: Page): HelpRequest | undefined {
    return this.requests.get(this.#originOf(page));
  }

  take(page: Page): void {
    const request = this.requestFor(page);
    if (request) request.accepted = true;
    this.lockOut(page);
  }

  /** Gives the page to the person, who may not have noticed yet. */
  lockOut(page: Page): void {
    if (isDrivenByPerson(page)) return;
    this.#takenAt.set(page, performance.now());
    page.send({ type: 'human.took' });
  }

  /** The page goes back together with its popups, or with its opener. */
  handBack(page: Page): void {
    const origin = this.#originOf(page);
    for (const member of this.#session.pages.filter((other) => this.#originOf(other) === origin)) {
      this.#origins.delete(member);
      if (isDrivenByPerson(member) && member.driver instanceof CdpPage)
        forgetSentBodies(member.driver, this.#takenAt.get(member) ?? 0);
      member.send({ type: 'human.returned' });
    }
  }

  decline(page: Page): void {
    const request = this.requestFor(page);
    if (!request) throw new BrowserError('NOT_FOUND', 'The agent is no longer waiting for help with this page.');
    request.declined = true;
    this.handBack(page);
  }

  #originOf(page: Page): Page {
    return this.#origins.get(page) ?? page;
  }

  #followOpener(popup: Page): void {
    const opener = this.#session.pages.find(
      ({ driver }) => driver instanceof CdpPage && driver.popups.has(popup.targetId),
    );
    if (!opener || !isDrivenByPerson(opener)) return;
    this.#origins.set(popup, this.#originOf(opener));
    this.lockOut(popup);
  }
}

export const takeoversOf = onePer((session: Session) => new Takeovers(session));
