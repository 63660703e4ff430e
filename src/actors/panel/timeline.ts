import { z } from 'zod';
import type { ErrorCode } from '../../core/errors.ts';
import type { RequestSummary } from '../../core/receipt.ts';
import { clip } from '../../core/text.ts';
import { CdpPage } from '../../drivers/cdp/page.ts';
import { onePer } from '../lifetime.ts';
import type { FinishedCall } from '../runtime.ts';
import type { Session } from '../session.ts';

const MAX_ENTRIES = 100;
const MAX_REQUESTS = 8;
const MAX_TEXT_CHARS = 300;

export interface TimelineEntry {
  id: number;
  tool: string;
  pageId?: string;
  startedAt: number;
  durationMs: number;
  /** `answered`: it was `pending`, and a later result has brought the answers. */
  outcome: 'done' | 'pending' | 'answered' | 'outcome-unknown' | 'failed';
  steps: { action: string; target?: string }[];
  /** Where it led, if it navigated. */
  url?: string;
  requests: RequestSummary[];
  failure?: { code: ErrorCode; message: string };
}

const short = z.string().transform((text) => clip(text, MAX_TEXT_CHARS));

/** The parts of a receipt that are kept. Other tools' values have none of them, or use the names for other things. */
const receiptParts = z.object({
  outcome: z.string().optional().catch(undefined),
  navigated: z.boolean().catch(false),
  url: short.optional().catch(undefined),
  steps: z.array(z.object({ action: z.string(), target: short.optional() })).catch([]),
  requests: z
    .array(
      z.object({
        method: short,
        url: short,
        status: z.number().optional(),
        error: short.optional(),
        late: z.boolean().optional(),
      }),
    )
    .catch([]),
});

const isOpen = ({ status, error }: RequestSummary): boolean => status === undefined && error === undefined;

/** The calls that were queued behind an unknown outcome fail with its code, but the input was not theirs. */
const attributed = new WeakSet<object>();

/** A failure has no receipt, but the page knows where its input went. */
function stepsOfFailure({ session, pageId, tool, startedAt }: FinishedCall): TimelineEntry['steps'] {
  const driver = session.pages.find((page) => page.pageId === pageId)?.driver;
  const input = driver instanceof CdpPage ? driver.lastInput : undefined;
  if (!input?.label || input.at < startedAt || attributed.has(input)) return [];
  attributed.add(input);
  return [{ action: tool, target: clip(session.runtime.rules.secrets.redact(input.label), MAX_TEXT_CHARS) }];
}

/** A session's latest calls, oldest first. It holds no typed text and no snapshot. */
class Timeline {
  readonly entries: TimelineEntry[] = [];
  #lastId = 0;

  add(call: FinishedCall): void {
    const { tool, pageId, startedAt, durationMs, value = {}, error } = call;
    const { outcome, navigated, url, steps, requests } = receiptParts.parse(value);
    const untold = requests.filter((request) => !(request.late && this.#answer(pageId, request)));
    const failed = error?.code === 'OUTCOME_UNKNOWN' ? 'outcome-unknown' : 'failed';
    this.entries.push({
      id: ++this.#lastId,
      tool,
      pageId,
      startedAt,
      durationMs,
      outcome: error ? failed : outcome === 'pending' ? 'pending' : 'done',
      steps: failed === 'outcome-unknown' ? stepsOfFailure(call) : steps,
      url: navigated ? url : undefined,
      // Unanswered ones first, so that the cut never hides what a `pending` waits for.
      requests: outcome ? untold.sort((a, b) => Number(isOpen(b)) - Number(isOpen(a))).slice(0, MAX_REQUESTS) : [],
      failure: error && { code: error.code, message: clip(error.detail, MAX_TEXT_CHARS) },
    });
    if (this.entries.length > MAX_ENTRIES) this.entries.shift();
  }

  /** Writes a late answer into the entries that waited for it, and says whether any did. */
  #answer(pageId: string | undefined, answer: RequestSummary): boolean {
    let awaited = false;
    for (const entry of this.entries.filter((earlier) => earlier.pageId === pageId)) {
      const open = entry.requests.find((one) => isOpen(one) && one.method === answer.method && one.url === answer.url);
      if (!open) continue;
      awaited = true;
      Object.assign(open, answer);
      if (entry.outcome === 'pending' && !entry.requests.some(isOpen)) entry.outcome = 'answered';
    }
    return awaited;
  }
}

export const timelineOf = onePer((_: Session) => new Timeline());
