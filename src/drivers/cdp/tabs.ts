import type { Protocol } from 'devtools-protocol';
import { ignore } from '../../core/async.ts';
import { BrowserError } from '../../core/errors.ts';
import type { PageSetting } from '../contract.ts';
import { type CdpConnection, type CdpSession, ProtocolError } from './connection.ts';
import { CdpPage, type Habitat } from './page.ts';

/** The tabs of one connection that we drive, whoever's browser it is. */
export class Tabs {
  readonly #connection: CdpConnection;
  readonly #pages = new Map<string, CdpPage>();
  readonly #awaited = new Map<string, (page: CdpPage) => void>();

  constructor(connection: CdpConnection) {
    this.#connection = connection;
    connection.root.on('Target.targetInfoChanged', ({ targetInfo }) =>
      this.#pages.get(targetInfo.targetId)?.noteTitle(targetInfo),
    );
  }

  get pages(): CdpPage[] {
    return [...this.#pages.values()];
  }

  /** `session` is given for a tab that is attached already. */
  async attach(targetId: string, setting: PageSetting, habitat: Habitat, session?: CdpSession): Promise<CdpPage> {
    const page = new CdpPage(session ?? (await this.#attachTo(targetId)), targetId, setting, habitat);
    this.#pages.set(targetId, page);
    this.#awaited.get(targetId)?.(page);
    this.#awaited.delete(targetId);
    page.session.onEnd(() => this.#pages.get(targetId) === page && this.#pages.delete(targetId));
    try {
      await page.start();
    } catch (error) {
      await page.detach().catch(ignore);
      throw error;
    }
    return page;
  }

  /**
   * Hands a new tab to the session of the page that opened it. One opened with a modifier key has no opener,
   * and is matched by its announcement.
   */
  offerPopup({ targetId, openerId }: Protocol.Target.TargetInfo): 'adopted' | 'refused' | 'not-ours' {
    const opener = openerId ? this.#pages.get(openerId) : this.pages.find((page) => page.popups.expectsOrphan);
    if (!opener) return 'not-ours';
    const arrival = new Promise<CdpPage>((resolve) =>
      this.#awaited.set(targetId, (popup) => {
        popup.place = opener.place;
        opener.effects.followInto(popup.network, (listener) => popup.session.onEnd(listener));
        resolve(popup);
      }),
    );
    if (opener.popups.adopt(targetId, arrival)) return 'adopted';
    this.#awaited.delete(targetId);
    return 'refused';
  }

  async #attachTo(targetId: string): Promise<CdpSession> {
    try {
      const { sessionId } = await this.#connection.root.send('Target.attachToTarget', { targetId, flatten: true });
      return this.#connection.session(sessionId);
    } catch (cause) {
      throw cause instanceof ProtocolError
        ? new BrowserError('PAGE_CLOSED', 'The tab no longer exists.', { cause })
        : cause;
    }
  }
}
