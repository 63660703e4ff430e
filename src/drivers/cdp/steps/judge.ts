// What came of a step's input, once the page has settled.
import { unescape as percentDecoded } from 'node:querystring';
import { BrowserError } from '../../../core/errors.ts';
import { requestLine } from '../../../core/receipt.ts';
import { essence } from '../../../injected/essence.ts';
import type { Delivery } from '../../../injected/guard.ts';
import { isUnanswered, REPORTED } from '../effects.ts';
import type { Exchange } from '../network-log.ts';
import type { Settled } from '../settling.ts';
import type { Visit } from '../visit.ts';

const MAX_EVIDENCE_CHARS = 600;
const MAX_REQUESTS_NAMED = 3;

export interface Judged {
  /** A request of the step is still unanswered. */
  pending: boolean;
  /** Why the Enter of a fill that submits must not follow. */
  noEnter?: string;
}

/** For a failure after which the page has had input all the same. */
function withEvidence({ page }: Visit, failure: string): string {
  const { rules } = page.setting;
  const requests = page.effects.own
    .filter(({ type }) => REPORTED.test(type))
    .slice(-MAX_REQUESTS_NAMED)
    .map((request) => requestLine({ ...request, url: rules.shownUrl(request.url) }));
  const changes = page.reader.changes.take(MAX_EVIDENCE_CHARS).replace(/\n */g, ' ');
  const sentences = [
    failure,
    requests.length > 0 && `Requests: ${requests.join(', ')}.`,
    changes && `Changes: ${changes}`,
  ];
  return sentences.filter(Boolean).join(' ');
}

function checkDelivery(visit: Visit, delivery: Delivery | undefined): void {
  const label = visit.sent?.label ?? 'the target';
  // Left unsettled, this failure is OUTCOME_UNKNOWN: the input went somewhere, and not where it was aimed.
  if (delivery?.state === 'unseen') throw new BrowserError('NOT_ACTIONABLE', `${label} did not see the input.`);
  visit.operation.endInput();
  if (delivery?.state === 'withheld') {
    throw new BrowserError(
      'NOT_ACTIONABLE',
      `The page changed as the input arrived, and it would have gone to ${delivery.instead} instead of ${label}. It was withheld from the page. Look again, then retry.`,
      { obstacle: 'covered' },
    );
  }
  if (delivery?.state === 'slipped') {
    throw new BrowserError(
      'NOT_ACTIONABLE',
      withEvidence(
        visit,
        `${label} was pressed, but the page moved or redrew it before the release, so it got no click. Look again, and click it if the press alone did not do what you meant.`,
      ),
      { obstacle: 'moving' },
    );
  }
}

/** A write whose body cannot be read, or that is still unanswered, is given the benefit of the doubt. */
function mayCarry(exchange: Exchange, text: string): boolean {
  const { method, url, postData } = exchange;
  if (method !== 'GET' && (!postData || isUnanswered(exchange))) return true;
  const { pathname, search } = new URL(url);
  const sent = `${pathname}${search} ${postData ?? ''}`;
  return [sent, percentDecoded(sent)].some((form) => essence(form).includes(essence(text)));
}

export function judge(visit: Visit, { delivery, unmet, pending }: Settled): Judged {
  const { page, sent } = visit;
  checkDelivery(visit, delivery);
  if (!unmet) return { pending };
  if (unmet.kind === 'state' && pending) {
    page.tell(`For now, ${unmet.reason}.`);
    return { pending, noEnter: 'the field does not hold the value yet' };
  }
  const caused = page.effects.own.filter(({ startedAt }) => sent && startedAt >= sent.at);
  const taken =
    unmet.kind === 'tagged' || (unmet.kind === 'emptied' && caused.some((request) => mayCarry(request, unmet.text)));
  if (!taken)
    throw new BrowserError(
      'VALUE_REJECTED',
      withEvidence(visit, `The input was delivered, but ${unmet.reason}. Check what the page expects.`),
    );
  page.tell(`The page took the text and emptied ${sent?.label}.`);
  return { pending, noEnter: 'the field is empty' };
}
