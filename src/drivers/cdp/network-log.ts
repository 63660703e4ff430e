import { EventEmitter } from 'node:events';
import type { Protocol } from 'devtools-protocol';
import { LIMITS } from '../../core/limits.ts';
import type { CdpSession } from './connection.ts';

export interface Exchange {
  /** Counts up within a page. A redirect gets a number of its own. */
  readonly id: number;
  readonly requestId: string;
  readonly frameId: string | undefined;
  readonly loaderId: string;
  readonly type: string;
  readonly method: string;
  readonly url: string;
  readonly requestHeaders: Protocol.Network.Headers;
  readonly postData: string | undefined;
  readonly startedAt: number;
  /** Where its body can be asked for. */
  session: CdpSession;
  status?: number;
  mimeType?: string;
  responseHeaders?: Protocol.Network.Headers;
  error?: string;
  /** For a write: how many parts of its answer have come, and when the latest did. */
  heard?: { parts: number; at: number };
  endedAt?: number;
}

export const isWrite = ({ method }: Pick<Exchange, 'method'>): boolean => !/^(GET|HEAD|OPTIONS)$/.test(method);

interface NetworkEvents {
  /** `previous` is the request that was redirected to this one. */
  started: [exchange: Exchange, initiator: Protocol.Network.Initiator, previous: Exchange | undefined];
  /** It has a status, or has ended. */
  progressed: [exchange: Exchange];
  socket: [direction: 'sent' | 'received'];
}

/** Most strings repeat from one request to the next. Holding the earlier one lets the new copy be collected. */
const shared = <Text>(text: Text, earlier: Text | undefined): Text =>
  earlier !== undefined && earlier === text ? earlier : text;

function sharing(headers: Protocol.Network.Headers, earlier: Protocol.Network.Headers = {}): Protocol.Network.Headers {
  for (const [name, value] of Object.entries(headers)) headers[name] = shared(value, earlier[name]);
  return headers;
}

/** The latest requests of a page and its frames. */
export class NetworkLog {
  readonly events = new EventEmitter<NetworkEvents>();
  readonly exchanges: Exchange[] = [];
  readonly #open = new Map<string, Exchange>();
  #lastId = 0;
  #lastResponseHeaders: Protocol.Network.Headers | undefined;

  get open(): Exchange[] {
    return [...this.#open.values()];
  }

  /** The request that a document came from. */
  documentOf(loaderId: string): Exchange | undefined {
    return this.exchanges.findLast((exchange) => exchange.requestId === loaderId);
  }

  watch(session: CdpSession): void {
    session.on('Network.requestWillBeSent', (event) => this.#start(session, event));
    session.on('Network.webSocketFrameSent', () => this.events.emit('socket', 'sent'));
    session.on('Network.webSocketFrameReceived', () => this.events.emit('socket', 'received'));
    // The browser reports no end for the requests of a document that has gone.
    session.on('Page.frameNavigated', ({ frame }) =>
      this.abandon(({ frameId, loaderId, requestId, status }) => {
        const isNextNavigation = frameId === frame.id && requestId === loaderId && status === undefined;
        return (!frame.parentId || frameId === frame.id) && loaderId !== frame.loaderId && !isNextNavigation;
      }),
    );
    session.on(
      'Page.frameDetached',
      ({ frameId, reason }) => reason === 'remove' && this.abandon((open) => open.frameId === frameId),
    );
    this.watchEndings(session);
  }

  /** The script of a worker, like the document of a frame, is requested in one session and arrives in another. */
  watchEndings(session: CdpSession): void {
    session.on('Network.responseReceived', ({ requestId, response }) => {
      const exchange = this.#open.get(requestId);
      if (exchange) this.#respond(exchange, response, session);
    });
    session.on('Network.dataReceived', ({ requestId }) => {
      const exchange = this.#open.get(requestId);
      if (exchange && isWrite(exchange))
        exchange.heard = { parts: (exchange.heard?.parts ?? 0) + 1, at: performance.now() };
    });
    session.on('Network.loadingFinished', ({ requestId }) => this.#end(requestId));
    session.on('Network.loadingFailed', ({ requestId, errorText, blockedReason, corsErrorStatus }) =>
      this.#end(
        requestId,
        corsErrorStatus ? `CORS ${corsErrorStatus.corsError}` : errorText || `blocked: ${blockedReason}`,
      ),
    );
  }

  abandon(test: (exchange: Exchange) => boolean): void {
    for (const { requestId } of this.open.filter(test)) this.#end(requestId, 'the page left before an answer came');
  }

  #start(session: CdpSession, event: Protocol.Network.RequestWillBeSentEvent): void {
    const { requestId, frameId, loaderId, request, redirectResponse, initiator, type = 'Other' } = event;
    if (!request.url.startsWith('http')) return;
    const previous = this.#open.get(requestId);
    const last = this.exchanges.at(-1);
    const exchange: Exchange = {
      id: ++this.#lastId,
      requestId,
      frameId: shared(frameId, last?.frameId),
      loaderId: shared(loaderId, last?.loaderId),
      type,
      method: request.method,
      url: request.url,
      requestHeaders: sharing(request.headers, last?.requestHeaders),
      postData: request.postData,
      startedAt: performance.now(),
      session,
    };
    this.#open.set(requestId, exchange);
    if (this.exchanges.push(exchange) > LIMITS.logEntries) this.exchanges.shift();
    const [oldest] = this.#open.keys();
    if (oldest && this.#open.size > LIMITS.logEntries * 5) this.#open.delete(oldest);
    this.events.emit('started', exchange, initiator, previous);
    if (previous && redirectResponse) {
      previous.endedAt = performance.now();
      this.#respond(previous, redirectResponse, session);
    }
  }

  #respond(exchange: Exchange, { status, mimeType, headers }: Protocol.Network.Response, session: CdpSession): void {
    this.#lastResponseHeaders = sharing(headers, this.#lastResponseHeaders);
    Object.assign(exchange, { status, mimeType, responseHeaders: this.#lastResponseHeaders, session });
    this.events.emit('progressed', exchange);
  }

  #end(requestId: string, error?: string): void {
    const exchange = this.#open.get(requestId);
    if (!exchange) return;
    this.#open.delete(requestId);
    exchange.endedAt = performance.now();
    if (error && exchange.status === undefined) exchange.error = error;
    this.events.emit('progressed', exchange);
  }
}
