import { abortable } from '../core/async.ts';
import type { Approval } from '../core/caller.ts';
import type { Config } from '../core/config.ts';
import { BrowserError } from '../core/errors.ts';
import type { Operation } from '../core/operation.ts';
import { displayUrl } from './masking.ts';
import { NetworkPolicy } from './network.ts';
import { originMatcher } from './origins.ts';
import { Secrets } from './secrets.ts';

/** Everything that limits what may be done on pages. One per runtime. */
export class PageRules {
  readonly config: Config;
  readonly network: NetworkPolicy;
  readonly secrets: Secrets;
  readonly #needsApproval: (url: string) => boolean;

  constructor(config: Config) {
    this.config = config;
    this.network = new NetworkPolicy(config);
    this.secrets = new Secrets(config.secrets);
    this.#needsApproval = originMatcher(config.confirmOrigins, 'confirmOrigins', 'wide');
  }

  /** Secrets go first: masking by name could take the start of one, and leave the rest unknown. */
  shownUrl(url: string): string {
    return displayUrl(this.secrets.redact(url));
  }

  needsApproval(urls: string[]): boolean {
    return urls.some((url) => this.#needsApproval(url));
  }

  /** Resolves when an action that touches documents at these URLs may go ahead. The question names each origin. */
  async confirm(action: string, urls: string[], operation: Operation): Promise<void> {
    const origins = new Set(urls.filter((url) => this.#needsApproval(url)).map((url) => new URL(url).origin));
    if (origins.size === 0) return;
    const where = [...origins].join(' and ');
    const question = operation.caller.approve?.(`On ${where}: ${this.secrets.redact(action)}`, operation.signal);
    // A question that cannot be put is no approval.
    const asked = question?.catch((): Approval => 'unavailable');
    const answer = asked ? await operation.untimed(abortable(asked, operation.signal)) : 'unavailable';
    if (answer === 'allowed') return;
    throw new BrowserError(
      'BLOCKED',
      answer === 'rejected'
        ? `The person did not approve this action on ${where}, so it was not sent. Ask them how to go on.`
        : `Actions on ${where} need approval (confirmOrigins), and there is no one to ask. This one was not sent.`,
    );
  }
}
