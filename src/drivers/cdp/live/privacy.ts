import type { Exchange } from '../network-log.ts';
import type { CdpPage } from '../page.ts';

/** A login form may send only after a check of its own, when the person has already handed back. */
const AFTERMATH_MS = 5000;
const WITHHELD = '(sent by the person, and not kept)';

/**
 * Takes what the person has sent out of the page's request log, as they hand it back. Masking by name is not enough:
 * a password, a one-time code or a card number can go by any name.
 */
export function forgetSentBodies(page: CdpPage, since: number): void {
  const { network, effects } = page;
  const withhold = (exchange: Exchange): void => {
    if (!/^(GET|HEAD|OPTIONS)$/.test(exchange.method) && !effects.own.includes(exchange))
      Object.assign(exchange, { postData: WITHHELD });
  };
  for (const exchange of network.exchanges) if (exchange.startedAt >= since) withhold(exchange);
  network.events.on('started', withhold);
  setTimeout(() => network.events.off('started', withhold), AFTERMATH_MS).unref();
}
