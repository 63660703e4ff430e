import { unescape as unescapeText } from 'node:querystring';
import { ignore } from '../../core/async.ts';
import { BrowserError } from '../../core/errors.ts';
import type { Json } from '../../core/json.ts';

const MAX_REPLY_BYTES = 4 * 1024 * 1024;

/** An endpoint as it is written, with or without a scheme. The message leaves it out, since it may hold a token. */
export function parseEndpoint(written: string, key: 'cdpUrl' | 'webdriverUrl'): URL {
  const text = written.trim().replace(/^\d+$/, '127.0.0.1:$&');
  const url = URL.parse(text.includes('://') ? text : `http://${text}`);
  if (url && (key === 'cdpUrl' ? /^(http|ws)s?:$/ : /^https?:$/).test(url.protocol)) return url;
  const example = key === 'cdpUrl' ? 'http://127.0.0.1:9222' : 'http://127.0.0.1:4444';
  throw new BrowserError('INVALID_CONFIG', `${key} is not an endpoint's address. Give one such as ${example}.`);
}

/** Without the credentials, path and query, any of which may grant control of the browser. */
export const shownEndpoint = (url: URL): string => url.origin;

export function below(base: URL, path: string): URL {
  const url = new URL(base);
  url.pathname = `${url.pathname.replace(/\/+$/, '')}/${path}`;
  return url;
}

/** Credentials in an endpoint's address travel as a header. */
export function withoutCredentials(given: URL): { url: URL; headers: Record<string, string> } {
  const url = new URL(given);
  url.username = url.password = '';
  if (!given.username && !given.password) return { url, headers: {} };
  const pair = Buffer.from(unescapeText(`${given.username}:${given.password}`));
  return { url, headers: { authorization: `Basic ${pair.toString('base64')}` } };
}

/** One request on a connection of its own, so that it passes no proxy and leaves nothing open. */
export async function requestJson(
  method: 'GET' | 'POST' | 'DELETE',
  address: URL,
  signal: AbortSignal,
  body?: Json,
): Promise<unknown> {
  const { Client } = await import('undici');
  const { url, headers } = withoutCredentials(address);
  // The signal is the only time limit: a Grid may queue a request for longer than undici's five minutes.
  const client = new Client(url.origin, { maxResponseSize: MAX_REPLY_BYTES, headersTimeout: 0 });
  // An abort does not reach a request that is still connecting.
  const stop = (): void => client.destroy(null, ignore);
  signal.addEventListener('abort', stop);
  try {
    const reply = await client.request({
      method,
      path: url.pathname + url.search,
      headers: body ? { ...headers, 'content-type': 'application/json' } : headers,
      body: body ? JSON.stringify(body) : undefined,
      signal,
    });
    return await reply.body.json().catch(() => Promise.reject(new Error(`HTTP ${reply.statusCode}, and no JSON`)));
  } finally {
    signal.removeEventListener('abort', stop);
    await client.destroy();
  }
}
