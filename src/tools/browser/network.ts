import { z } from 'zod';
import { BrowserError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { clip } from '../../core/text.ts';
import { matchesUrl } from '../../core/urls.ts';
import { type Body, requestBody, responseBody } from '../../drivers/cdp/network-details.ts';
import type { Exchange } from '../../drivers/cdp/network-log.ts';
import { type CdpPage, requireCdp } from '../../drivers/cdp/page.ts';
import { maskBody, maskHeaders } from '../../policy/masking.ts';
import { defineTool } from '../tool.ts';
import { number, optional, pageId } from './common.ts';

const DEFAULT_REQUESTS = 30;
const LISTED_URL_CHARS = 300;
const HEADER_CHARS = 300;
/** Read past the cut, so that a credential that straddles it is still known for one. */
const OVERLAP_CHARS = 20_000;

const requestSchema = () =>
  z.object({
    requestId: z.number(),
    method: z.string(),
    url: z.string(),
    type: z.string(),
    status: z.number().optional(),
    error: z.string().optional(),
    ms: z.number().optional(),
    requestHeaders: z.record(z.string(), z.string()).optional(),
    requestBody: z.string().optional(),
    responseHeaders: z.record(z.string(), z.string()).optional(),
    responseBody: z.string().optional(),
  });
type Request = z.infer<ReturnType<typeof requestSchema>>;

function summarize({ id, method, url, type, status, error, startedAt, endedAt }: Exchange, page: CdpPage): Request {
  const shown = page.setting.rules.shownUrl(url);
  const ms = endedAt === undefined ? undefined : Math.round(endedAt - startedAt);
  return { requestId: id, method, url: shown, type: type.toLowerCase(), status, error, ms };
}

function lineOf({ requestId, method, url, type, status, error, ms }: Request): string {
  const ending = `${status ?? (error ? `failed (${error})` : 'unanswered')} ${type}${ms === undefined ? '' : ` ${ms}ms`}`;
  return `#${requestId} ${method} ${url} ${ending}`;
}

/** Each word of the filter must be in the request's line. It is matched as shown, so it cannot probe what is masked. */
function list(page: CdpPage, filter: string, limit: number): { requests: Request[]; earlier?: number } {
  const words = filter.toLowerCase().split(/\s+/);
  const all = page.network.exchanges
    .map((exchange) => summarize(exchange, page))
    .filter((request) => words.every((word) => matchesUrl(lineOf({ ...request, ms: undefined }).toLowerCase(), word)));
  let room = page.setting.rules.config.maxTextChars;
  const requests = all
    .slice(-limit)
    .reverse()
    .map((request) => ({ ...request, url: clip(request.url, LISTED_URL_CHARS) }))
    .filter((request) => {
      room -= lineOf(request).length + 1;
      return room >= 0;
    })
    .reverse();
  return { requests, earlier: all.length - requests.length || undefined };
}

async function detail(page: CdpPage, id: number): Promise<Request> {
  const { secrets, config } = page.setting.rules;
  const exchange = page.network.exchanges.find((candidate) => candidate.id === id);
  if (!exchange) {
    throw new BrowserError(
      'NOT_FOUND',
      `Request ${id} is not among this page's latest ${LIMITS.logEntries}. List them without requestId.`,
    );
  }
  const headers = (given: Record<string, string> = {}): Record<string, string> => {
    let room = config.maxTextChars / 8;
    const entries = Object.entries(maskHeaders(secrets.redactJson(given))).flatMap(([name, value]) => {
      const shown = clip(value, HEADER_CHARS);
      room -= name.length + shown.length;
      return room >= 0 ? [[name, shown]] : [];
    });
    return Object.fromEntries(entries);
  };
  const bounded = (body: Body | undefined, maxChars: number): string | undefined => {
    if (!body || 'missing' in body) return body && `(${body.missing})`;
    const masked = maskBody(secrets.redact(body.text.slice(0, maxChars + OVERLAP_CHARS)));
    const whole = masked.length <= maxChars && body.text.length <= maxChars + OVERLAP_CHARS;
    return whole ? masked : `${clip(masked, maxChars)} (${body.text.length} characters in all)`;
  };
  const [sent, received] = await Promise.all([requestBody(exchange), responseBody(exchange, page.network)]);
  return {
    ...summarize(exchange, page),
    requestHeaders: headers(exchange.requestHeaders),
    requestBody: bounded(sent, Math.floor(config.maxTextChars / 8)),
    responseHeaders: exchange.responseHeaders && headers(exchange.responseHeaders),
    responseBody: bounded(received, Math.floor(config.maxTextChars / 2)),
  };
}

function renderRequest(request: Request): string[] {
  const section = (title: string, headers?: Record<string, string>, body?: string): string[] =>
    headers
      ? [title, ...Object.entries(headers).map(([name, value]) => `  ${name}: ${value}`), ...(body ? [body] : [])]
      : [];
  return [
    lineOf(request),
    ...section('Request', request.requestHeaders, request.requestBody),
    ...section('Response', request.responseHeaders, request.responseBody),
  ];
}

const requestNumber = z.preprocess(
  (value) => (typeof value === 'string' ? value.replace(/^\s*#/, '') : value),
  number(z.int()),
);

export const networkTool = defineTool({
  name: 'browser_network',
  description: 'The latest requests. filter: words in method, url, status or type. requestId: headers and bodies.',
  effect: 'read',
  input: z.strictObject({
    pageId,
    filter: optional(z.string()),
    limit: optional(number(z.int().min(1).max(LIMITS.logEntries))),
    requestId: optional(requestNumber),
  }),
  output: () => z.object({ pageId: z.string(), requests: z.array(requestSchema()), earlier: z.number().optional() }),
  run: ({ pageId, filter = '', limit = DEFAULT_REQUESTS, requestId }, { session, caller }) =>
    session.onPage({ pageId, kind: 'log', caller }, async (driver) => {
      const page = requireCdp(driver, 'browser_network');
      // News is left for the next result: its late answers would have no place beside this list.
      return { pageId, ...(requestId ? { requests: [await detail(page, requestId)] } : list(page, filter, limit)) };
    }),
  render: ({ requests, earlier }) =>
    [...(earlier ? [`(${earlier} earlier requests are left out)`] : []), ...requests.flatMap(renderRequest)].join(
      '\n',
    ) || 'No requests.',
});
