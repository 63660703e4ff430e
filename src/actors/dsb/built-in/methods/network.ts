import { z } from 'zod';
import { BrowserError } from '../../../../core/errors.ts';
import { clip } from '../../../../core/text.ts';
import { matchesUrl } from '../../../../core/urls.ts';
import { responseBody } from '../../../../drivers/cdp/network-details.ts';
import type { Exchange } from '../../../../drivers/cdp/network-log.ts';
import type { CdpPage } from '../../../../drivers/cdp/page.ts';
import { maskBody } from '../../../../policy/masking.ts';
import { bounded, count, filled, method, number, seconds, text, timeoutSeconds } from '../method.ts';

const MAX_REQUESTS = 200;
const MAX_POST_CHARS = 2000;
const maxChars = count.default(20_000);

interface Query {
  filter?: string;
  resourceType?: string;
  limit?: number;
  /** Milliseconds since the epoch. */
  since?: number;
}

function matching({ network, setting }: CdpPage, { filter = '', resourceType, since = 0 }: Query): Exchange[] {
  return network.exchanges.filter(
    ({ url, type, startedAt }) =>
      matchesUrl(setting.rules.shownUrl(url), filter) &&
      (!resourceType || type.toLowerCase() === resourceType.toLowerCase()) &&
      performance.timeOrigin + startedAt >= since,
  );
}

function summaryOf({ id, method, url, type, status, error }: Exchange, page: CdpPage): object {
  return {
    requestId: `${id}`,
    method,
    url: page.setting.rules.shownUrl(url),
    resourceType: type.toLowerCase(),
    status,
    failure: error,
  };
}

export function requestsOf(
  page: CdpPage,
  query: Query,
): { count: number; total: number; inflight: number; requests: object[] } {
  const all = matching(page, query);
  const requests = all.slice(-Math.min(query.limit || MAX_REQUESTS, MAX_REQUESTS)).map((exchange) => ({
    ...summaryOf(exchange, page),
    postData: exchange.postData && clip(maskBody(page.setting.rules.secrets.redact(exchange.postData)), MAX_POST_CHARS),
  }));
  return { count: requests.length, total: all.length, inflight: page.network.open.length, requests };
}

async function withBody(page: CdpPage, exchange: Exchange, limit: number): Promise<object> {
  const body = await responseBody(exchange, page.network);
  const whole = body && 'text' in body ? body.text : undefined;
  const { text, length, truncated } = bounded(maskBody(page.setting.rules.secrets.redact(whole ?? '')), limit);
  const ageMs = Math.round(performance.now() - (exchange.endedAt ?? exchange.startedAt));
  return {
    ...summaryOf(exchange, page),
    bodyAvailable: whole !== undefined,
    bodyMissing: body && 'missing' in body ? body.missing : undefined,
    body: text,
    bodyLength: length,
    truncated,
    ageMs,
  };
}

export const networkMethods = {
  get_requests: method(
    { filter: text.optional(), resourceType: text.optional(), limit: count.optional(), since: count.optional() },
    (query, turn) => turn.visit(({ page }) => requestsOf(page, query), { kind: 'log' }),
  ),
  get_response_body: method(
    { filter: text.optional(), index: number(z.int()).default(-1), requestId: text.optional(), maxChars },
    (params, turn) =>
      turn.read(({ page }) => {
        const answered = matching(page, params).filter(({ status }) => status !== undefined);
        const exchange = params.requestId
          ? answered.find(({ id }) => `${id}` === params.requestId)
          : answered.at(params.index);
        if (!exchange)
          throw new BrowserError('INVALID_INPUT', 'No such response is on record. get_requests lists them.');
        return withBody(page, exchange, params.maxChars);
      }),
  ),
  wait_for_response: method(
    { urlPattern: filled, lookBackSeconds: seconds.default(10_000), maxChars, timeoutSeconds },
    (params, turn) => {
      const began = performance.now();
      return turn.poll(
        params.timeoutSeconds,
        `no response matches ${JSON.stringify(params.urlPattern)}`,
        async ({ page }) => {
          // While a newer request is open, an older answer is not the one that is meant.
          const latest = matching(page, { filter: params.urlPattern }).at(-1);
          if (latest?.endedAt === undefined || latest.endedAt < began - params.lookBackSeconds) return undefined;
          return { ...(await withBody(page, latest, params.maxChars)), fromLookBack: latest.endedAt < began };
        },
      );
    },
  ),
  route: method(
    {
      urlPattern: filled,
      action: z.enum(['abort', 'mock']).optional(),
      body: text.optional(),
      status: number(z.int().min(200).max(599)).default(200),
      contentType: z
        .string()
        .regex(/^[ -~]+$/)
        .default('application/json'),
    },
    async ({ urlPattern, body, action = body === undefined ? 'abort' : 'mock', status, contentType }, turn) => {
      const { task, config } = turn;
      // A mocked script would run in any page of the task, unasked.
      if (action === 'mock' && config.confirmOrigins.length > 0) {
        throw new BrowserError('BLOCKED', 'With confirmOrigins, a request may be aborted but not mocked.');
      }
      task.routes.byPattern.delete(urlPattern);
      task.routes.byPattern.set(
        urlPattern,
        action === 'mock' ? { mock: { status, contentType, body: body ?? '' } } : {},
      );
      await turn.applyToTask('routes', (page) => task.routes.intercept(page));
      return { urlPattern, action };
    },
  ),
  unroute: method({ urlPattern: text.optional() }, ({ urlPattern }, { task: { routes } }) => {
    const removed = [...routes.byPattern.keys()].filter((pattern) => !urlPattern || pattern === urlPattern);
    for (const pattern of removed) routes.byPattern.delete(pattern);
    return { removed: removed.length };
  }),
};
