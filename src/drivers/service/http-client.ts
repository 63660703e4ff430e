import { Client, type Dispatcher } from 'undici';
import { abortable, ignore } from '../../core/async.ts';
import { BrowserError, codeOf, messageOf } from '../../core/errors.ts';
import { readBody } from '../../core/http.ts';
import { LIMITS, MAX_TIMER_MS } from '../../core/limits.ts';
import { parseBaseUrl } from './base-url.ts';
import { type Command, type InfoRoute, NotDelivered, READ_ONLY_HEADER } from './contract.ts';
import { type Envelope, parseEnvelope } from './envelope.ts';
import { waitAskedMs } from './methods.ts';

const BAD_TOKEN = 'Set token to the one that the service requires.';
const BAD_ADDRESS = 'Check baseUrl, and its path prefix.';
/** Statuses with which a server turns a request away unread. */
const TURNED_AWAY = new Map([
  [401, BAD_TOKEN],
  [403, BAD_TOKEN],
  [404, BAD_ADDRESS],
  [405, BAD_ADDRESS],
  [413, 'The request is too large for it.'],
]);

export interface HttpOptions {
  baseUrl: string;
  token: string | undefined;
  timeoutMs: number;
  maxResponseBytes: number;
}

/** Speaks the dsb protocol. It follows no redirect and never sends a request again. */
export class HttpClient {
  readonly baseUrl: string;
  readonly #options: HttpOptions;

  constructor(options: HttpOptions) {
    this.baseUrl = parseBaseUrl(options.baseUrl);
    this.#options = options;
  }

  send({ id, method, params }: Command, signal: AbortSignal, readOnly = false): Promise<Envelope> {
    const body = JSON.stringify({ id, method, params, responseMode: 'compact' });
    const timeoutMs = this.#options.timeoutMs + Math.min(waitAskedMs(params), LIMITS.waitMs);
    return this.#request('command', body, signal, Math.min(timeoutMs, MAX_TIMER_MS), readOnly);
  }

  info(route: InfoRoute, signal: AbortSignal, timeoutMs: number = this.#options.timeoutMs): Promise<Envelope> {
    return this.#request(route, undefined, signal, timeoutMs);
  }

  /** Each request has its own connection: on a kept one, a server's idle close cannot be told from a lost reply. */
  async #request(
    route: string,
    body: string | undefined,
    signal: AbortSignal,
    timeoutMs: number,
    readOnly = false,
  ): Promise<Envelope> {
    signal.throwIfAborted();
    const { token } = this.#options;
    const { origin, pathname } = new URL(`${this.baseUrl}/playwright/${route}`);
    const client = new Client(origin, { pipelining: 0, headersTimeout: 0, bodyTimeout: 0 });
    let connected = false;
    client.once('connect', () => {
      connected = true;
    });
    const deadline = AbortSignal.timeout(timeoutMs);
    const headers = {
      accept: 'application/json',
      ...(body !== undefined && { 'content-type': 'application/json' }),
      ...(readOnly && { [READ_ONLY_HEADER]: 'true' }),
      ...(token && { authorization: `Bearer ${token}` }),
    };
    try {
      const reply = client
        .request({ path: pathname, method: body === undefined ? 'GET' : 'POST', headers, body, idempotent: false })
        .then((response) => this.#read(response));
      return await abortable(abortable(reply, deadline), signal);
    } catch (cause) {
      if (signal.aborted || cause instanceof BrowserError) throw cause;
      const code = codeOf(cause);
      const why = deadline.aborted ? `no answer within ${timeoutMs} ms` : messageOf(cause) || code;
      if (connected) {
        const detail = `The reply of ${this.baseUrl} was lost: ${why}.`;
        throw new BrowserError(deadline.aborted ? 'TIMEOUT' : 'SERVICE_UNAVAILABLE', detail, { cause });
      }
      throw new NotDelivered(
        `${this.baseUrl} could not be reached (${why}), so nothing was sent. Start the service, or leave out baseUrl to use the built-in one.`,
        code === 'ECONNREFUSED',
      );
    } finally {
      client.destroy().catch(ignore);
    }
  }

  async #read({ statusCode, body }: Dispatcher.ResponseData): Promise<Envelope> {
    // Closing the connection fails a body that has not been read to its end.
    body.on('error', ignore);
    const unusable = (problem: string): BrowserError =>
      new BrowserError('SERVICE_UNAVAILABLE', `The reply of ${this.baseUrl} ${problem}.`);
    const advice = TURNED_AWAY.get(statusCode);
    if (advice)
      throw new NotDelivered(`${this.baseUrl} answered HTTP ${statusCode}, and ran nothing. ${advice}`, false);
    if (statusCode >= 300 && statusCode < 400)
      throw unusable(`is a redirect (HTTP ${statusCode}), which is not followed`);
    if (statusCode > 400) throw unusable(`is HTTP ${statusCode}`);
    const { maxResponseBytes } = this.#options;
    const bytes = await readBody(body, maxResponseBytes);
    if (!bytes) throw unusable(`is over maxResponseBytes (${maxResponseBytes})`);
    const envelope = parseEnvelope(bytes);
    if (typeof envelope === 'string') throw unusable(`(HTTP ${statusCode}) ${envelope}`);
    if (statusCode === 400 && envelope.ok) throw unusable('is HTTP 400, yet claims success');
    return envelope;
  }
}
