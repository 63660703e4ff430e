import type { IncomingMessage, ServerResponse } from 'node:http';
import type { z } from 'zod';
import { BrowserError, type ErrorCode, toBrowserError } from '../../../core/errors.ts';
import { readBody } from '../../../core/http.ts';
import { type Gate, rejectionOf } from './admission.ts';

export const ROUTE_PREFIX = '/dsh-browser-actors';
/** Room for the longest paste, at three bytes a character. */
const MAX_BODY_BYTES = 4 * 1024 * 1024;

const STATUSES: Partial<Record<ErrorCode, number>> = {
  INVALID_INPUT: 400,
  INVALID_CONFIG: 400,
  BLOCKED: 403,
  PAGE_FOREIGN_SESSION: 403,
  NOT_FOUND: 404,
  PAGE_NOT_FOUND: 404,
  LIMIT_EXCEEDED: 413,
  INTERNAL: 500,
};

export interface Exchange {
  /** Aborts when the client goes away, or the routes are unmounted. */
  signal: AbortSignal;
  /** For a route that streams. Once it has written a head, its return value is ignored. */
  response: ServerResponse;
  /** The caller is logged in or, in a DSH without a login, uses a loopback address. DSH asks this for its settings. */
  privileged: boolean;
}

/** Takes the JSON body of a POST, and gives the JSON reply. */
export type Route = (body: unknown, exchange: Exchange) => unknown;
/** By path under the prefix, such as `status` or `bridge/poll`. */
export type Routes = Record<string, Route>;

export function route<Input extends z.ZodType>(
  input: Input,
  handle: (input: z.output<Input>, exchange: Exchange) => unknown,
): Route {
  return (body, exchange) => {
    const parsed = input.safeParse(body);
    if (parsed.success) return handle(parsed.data, exchange);
    const faults = parsed.error.issues
      .slice(0, 3)
      .map(({ path, message }) => `${path.join('.') || 'body'}: ${message}.`);
    throw new BrowserError('INVALID_INPUT', faults.join(' '));
  };
}

async function readJson(request: IncomingMessage): Promise<unknown> {
  const body = await readBody(request.iterator({ destroyOnReturn: false }), MAX_BODY_BYTES);
  if (!body) throw new BrowserError('LIMIT_EXCEEDED', `A request may have ${MAX_BODY_BYTES} bytes.`);
  try {
    return JSON.parse(body.toString() || '{}');
  } catch (cause) {
    throw new BrowserError('INVALID_INPUT', 'The request body is not JSON.', { cause });
  }
}

function reply(response: ServerResponse, status: number, value: unknown): void {
  if (response.headersSent) return void response.end();
  response
    .writeHead(status, {
      'content-type': 'application/json; charset=utf-8',
      'cache-control': 'no-store',
      'x-content-type-options': 'nosniff',
      // A refused body is left unread.
      ...(!response.req.complete && { connection: 'close' }),
    })
    .end(JSON.stringify(value ?? {}));
}

export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

export interface RouterOptions {
  /** Called for each admitted request, so that the routes' code can be loaded by the first. */
  routes(): Routes | Promise<Routes>;
  gate?: Gate;
  /** Ends the requests under way. */
  unmounted?: AbortSignal;
}

/** A `node:http` handler that never rejects. A failure is answered as `{code, message}`. */
export function createRouter({ routes, gate = {}, unmounted }: RouterOptions): Handler {
  return async (request, response) => {
    const gone = new AbortController();
    const abort = (): void => gone.abort(new BrowserError('CANCELLED', 'The request has ended.'));
    response.once('close', abort);
    unmounted?.addEventListener('abort', abort);
    try {
      const rejection = rejectionOf(request, gate);
      if (rejection)
        return reply(response, rejection, { code: 'BLOCKED', message: 'DSH does not admit this request.' });
      if (request.method !== 'POST') return reply(response, 405, { code: 'INVALID_INPUT', message: 'Use POST.' });
      const name = (request.url ?? '').replace(/\?.*/s, '').slice(ROUTE_PREFIX.length + 1);
      const handle = new Map(Object.entries(await routes())).get(name);
      if (!handle) throw new BrowserError('NOT_FOUND', 'There is no such route.');
      const privileged = gate.requestRejection !== undefined || rejectionOf(request, {}) === undefined;
      reply(response, 200, await handle(await readJson(request), { signal: gone.signal, response, privileged }));
    } catch (thrown) {
      const { code, detail } = toBrowserError(thrown);
      reply(response, STATUSES[code] ?? 409, { code, message: detail });
    } finally {
      unmounted?.removeEventListener('abort', abort);
    }
  };
}
