import type { Config } from '../core/config.ts';
import { BrowserError } from '../core/errors.ts';
import type { Operation } from '../core/operation.ts';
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
    this.#needsApproval = originMatcher(config.confirmOrigins, 'confirmOrigins');
  }

  needsApproval(urls: string[]): boolean {
    return urls.some((url) => this.#needsApproval(url));
  }

  /** Resolves when an action that touches documents at these URLs may go ahead. */
  async confirm(action: string, urls: string[], operation: Operation): Promise<void> {
    const url = urls.find((candidate) => this.#needsApproval(candidate));
    if (url === undefined) return;
    const { origin } = new URL(url);
    const question = operation.caller.approve?.(`On ${origin}: ${this.secrets.redact(action)}`, operation.signal);
    const answer = question ? await operation.untimed(question) : 'unavailable';
    if (answer === 'allowed') return;
    throw new BrowserError(
      'BLOCKED',
      answer === 'rejected'
        ? `The person did not approve this action on ${origin}. Nothing was sent. Ask them how to go on.`
        : `Actions on ${origin} need approval (confirmOrigins), and there is no one to ask. Nothing was sent.`,
    );
  }
}
