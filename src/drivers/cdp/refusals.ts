import { clip } from '../../core/text.ts';
import type { NetworkPolicy } from '../../policy/network.ts';
import type { CdpSession } from './connection.ts';
import type { NetworkLog } from './network-log.ts';

const MAX_NAMED = 5;
const MAX_REMEMBERED = 200;

/** What the policy has kept from a page. To the page and its console, that looks like a broken network. */
export class Refusals {
  readonly #policy: NetworkPolicy;
  readonly #known = new Set<string>();
  readonly #untold: string[] = [];

  constructor(network: NetworkLog, policy: NetworkPolicy) {
    this.#policy = policy;
    network.events.on('progressed', ({ url, error }) => error && this.#note(url));
  }

  watch(session: CdpSession): void {
    session.on('Network.webSocketCreated', ({ url }) => this.#note(url));
  }

  /** Each host is told of once. */
  take(): string | undefined {
    const hosts = this.#untold.splice(0);
    if (hosts.length === 0) return undefined;
    const more = hosts.length > MAX_NAMED ? ` and ${hosts.length - MAX_NAMED} more` : '';
    return `The network policy refused requests to ${hosts.slice(0, MAX_NAMED).join(', ')}${more}.`;
  }

  #note(url: string): void {
    if (this.#known.size >= MAX_REMEMBERED || !this.#policy.refusalOf(url)) return;
    const host = clip(new URL(url).host, 100);
    if (!this.#known.has(host)) this.#untold.push(host);
    this.#known.add(host);
  }
}
