import type { Config } from '../core/config.ts';
import { BrowserError } from '../core/errors.ts';

/** Which addresses pages may reach. */
export class NetworkPolicy {
  readonly #forbidden = new Map<string, string>();

  constructor(_config: Config) {}

  /** Refuses a server of this machine under every one of its names: DSH's own, or a debugging port. */
  forbid(url: string, what: string): void {
    this.#forbidden.set(new URL(url).origin, what);
  }

  /** Throws BLOCKED unless a page may be sent to this URL. */
  checkNavigation(url: string): void {
    const { protocol, username, password, origin } = new URL(url);
    const refused = (!/^https?:$/.test(protocol) && url !== 'about:blank') || username || password;
    if (refused || this.#forbidden.has(origin)) throw new BrowserError('BLOCKED', 'This address is refused.');
  }
}
