// Aborts or mocks requests, on a CDP session of its own. The network guard intercepts on other sessions, and the
// browser asks every one of them before a request leaves, so nothing here can let a refused request through.
import type { Protocol } from 'devtools-protocol';
import { ignore } from '../../../core/async.ts';
import { matchesUrl } from '../../../core/urls.ts';
import type { CdpSession } from '../../../drivers/cdp/connection.ts';
import type { CdpPage } from '../../../drivers/cdp/page.ts';

export interface Route {
  /** Without it the request is aborted. */
  mock?: { status: number; contentType: string; body: string };
}

export class Routes {
  /** By URL pattern. The latest that matches counts. */
  readonly byPattern = new Map<string, Route>();
  readonly #intercepted = new WeakSet<CdpPage>();

  async intercept(page: CdpPage): Promise<void> {
    if (this.#intercepted.has(page)) return;
    this.#intercepted.add(page);
    const { connection } = page.session;
    const { sessionId } = await connection.root.send('Target.attachToTarget', {
      targetId: page.targetId,
      flatten: true,
    });
    const session = connection.session(sessionId);
    page.session.onEnd(() => void connection.root.send('Target.detachFromTarget', { sessionId }).catch(ignore));
    session.on('Fetch.requestPaused', (event) => void this.#answer(session, event).catch(ignore));
    await session.send('Fetch.enable', {});
  }

  #answer(session: CdpSession, { requestId, request }: Protocol.Fetch.RequestPausedEvent): Promise<void> {
    const route = [...this.byPattern].findLast(([pattern]) => matchesUrl(request.url, pattern))?.[1];
    if (!route) return session.send('Fetch.continueRequest', { requestId });
    if (!route.mock) return session.send('Fetch.failRequest', { requestId, errorReason: 'Failed' });
    const { status, contentType, body } = route.mock;
    return session.send('Fetch.fulfillRequest', {
      requestId,
      responseCode: status,
      responseHeaders: [
        { name: 'content-type', value: contentType },
        { name: 'access-control-allow-origin', value: '*' },
      ],
      body: Buffer.from(body).toString('base64'),
    });
  }
}
