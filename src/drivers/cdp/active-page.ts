import { setTimeout as delay } from 'node:timers/promises';
import type { Protocol } from 'devtools-protocol';
import { type CdpSession, ProtocolError } from './connection.ts';

const RETRY_MS = 25;
const MAX_TRIES = 400;

/**
 * While one document takes over from another, Chromium refuses pictures, recordings and the history of the tab.
 * `ask` is repeated until that is over, so it must not be an action.
 */
export async function onceActive<T>(ask: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await ask();
    } catch (error) {
      const inBetween = error instanceof ProtocolError && error.message === 'Not attached to an active page';
      if (!inBetween || tries === MAX_TRIES) throw error;
      await delay(RETRY_MS, undefined, { ref: false });
    }
  }
}

export function historyOf(session: CdpSession): Promise<Protocol.Page.GetNavigationHistoryResponse> {
  return onceActive(() => session.send('Page.getNavigationHistory'));
}
