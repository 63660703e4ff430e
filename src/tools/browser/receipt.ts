import { z } from 'zod';
import { type Receipt, type RequestSummary, requestLine } from '../../core/receipt.ts';
import type { Step } from '../../core/steps.ts';
import { clip, plural } from '../../core/text.ts';
import { isWrite } from '../../drivers/cdp/network-log.ts';
import type { News } from '../../drivers/contract.ts';
import { resolveUpload } from '../../files/uploads.ts';
import type { CallKind } from '../../machines/page-admission.ts';
import type { ToolCall } from '../tool.ts';

const SETTLE_ALLOWANCE_MS = 3000;
const MAX_REQUESTS_SHOWN = 6;
const NEVER_ARRIVED = /REFUSED|NOT_RESOLVED|UNREACHABLE|BLOCKED_BY_CLIENT|^blocked|CERT_|Preflight/;

export const newsFields = () => ({
  pageId: z.string(),
  requests: z
    .array(
      z.object({
        method: z.string(),
        url: z.string(),
        status: z.number().optional(),
        error: z.string().optional(),
        late: z.boolean().optional(),
      }),
    )
    .optional(),
  opened: z.array(z.string()).optional(),
  openedUrls: z.array(z.string()).optional(),
  downloads: z.array(z.object({ path: z.string() })).optional(),
  consoleErrors: z.number().optional(),
  notes: z.array(z.string()).optional(),
});

export const receiptSchema = () =>
  z.object({
    ...newsFields(),
    url: z.string(),
    title: z.string(),
    outcome: z.enum(['done', 'pending']),
    changes: z.string(),
    navigated: z.boolean().optional(),
    status: z.number().optional(),
    dialog: z.object({ type: z.string(), message: z.string() }).optional(),
    steps: z.array(z.object({ action: z.string(), target: z.string().optional() })).optional(),
  });

function kindOf(steps: Step[]): CallKind {
  if (steps.every(({ action }) => action === 'wait')) return 'read';
  const first = steps[0]?.action;
  return first === 'dialog' ? 'answer' : first === 'navigate' ? 'navigation' : 'action';
}

function withRealPaths(steps: Step[], workspace: string): Promise<Step[]> {
  const real = (paths: string[]): Promise<string[]> => Promise.all(paths.map((path) => resolveUpload(path, workspace)));
  return Promise.all(
    steps.map(async (step) => (step.action === 'upload' ? { ...step, paths: await real(step.paths) } : step)),
  );
}

/**
 * Runs steps on a page. Nothing is awaited before the call is queued, so calls sent together keep their order.
 * The deadline grows with the steps, so that a long batch is not cut off for being long.
 */
export function act({ session, caller, runtime }: ToolCall, pageId: string, steps: Step[]): Promise<Receipt> {
  const waits = steps.reduce((sum, step) => sum + (step.action === 'wait' ? step.timeoutMs : 0), 0);
  const timeoutMs = runtime.config.timeoutMs + waits + Math.max(0, steps.length - 1) * SETTLE_ALLOWANCE_MS;
  return session.onPage({ pageId, kind: kindOf(steps), caller, timeoutMs }, async (driver, operation) => ({
    pageId,
    ...(await driver.perform(await withRealPaths(steps, caller.workspace), operation)),
  }));
}

function renderRequest({ method, url, status, error, late }: RequestSummary, pageUrl: string): string {
  const origin = /^https?:\/\/[^/]+/.exec(pageUrl)?.[0];
  const where = origin && url.startsWith(`${origin}/`) ? url.slice(origin.length) : url;
  const lead = late ? (error ? 'Failed since: ' : 'Answered since: ') : '';
  const doubt = error && isWrite({ method }) && !NEVER_ARRIVED.test(error) ? ' (the server may have acted on it)' : '';
  return lead + requestLine({ method, url: where, status, error }) + doubt;
}

/** A read that simply succeeded is no news. */
const isNotable = ({ method, status = 999, late }: RequestSummary): boolean =>
  method !== 'GET' || status >= 400 || late === true;

export function renderNews(
  { requests = [], opened = [], openedUrls = [], downloads = [], consoleErrors, notes = [] }: News,
  pageUrl = '',
): string[] {
  const notable = requests.filter(isNotable);
  return [
    ...notable.slice(0, MAX_REQUESTS_SHOWN).map((request) => renderRequest(request, pageUrl)),
    ...(notable.length > MAX_REQUESTS_SHOWN
      ? [`(${notable.length - MAX_REQUESTS_SHOWN} more requests: see browser_network)`]
      : []),
    ...opened.map((pageId, at) => `Opened page ${pageId} ${clip(openedUrls[at] ?? '', 120)}`.trim()),
    ...downloads.map(({ path }) => `Downloaded ${path}`),
    ...(consoleErrors ? [`${plural(consoleErrors, 'new console error')}`] : []),
    ...notes,
  ];
}

export function renderReceipt(receipt: Receipt): string {
  const { outcome, url, title, status, navigated, dialog, changes, requests } = receipt;
  const failed = status !== undefined && status >= 400;
  const others = requests?.filter((request) => !(failed && request.method === 'GET' && request.url === url));
  const lines = [
    ...(navigated ? [`${url}${title ? ` ${JSON.stringify(title)}` : ''}${failed ? ` HTTP ${status}` : ''}`] : []),
    ...renderNews({ ...receipt, requests: others }, url),
    ...(dialog
      ? [`A ${dialog.type} dialog is open: ${JSON.stringify(dialog.message)}. Answer it with browser_dialog.`]
      : []),
    ...(changes ? [changes] : []),
  ];
  if (outcome === 'pending')
    return ['pending: sent, but not answered yet. Do not repeat it; a later result has the answer.', ...lines].join(
      '\n',
    );
  return lines.length > 0 ? ['done', ...lines].join('\n') : 'done, no visible change';
}
