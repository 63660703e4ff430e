import { BrowserError, type ErrorCode } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Verdict } from '../machines/protocol.ts';

const EXPLANATIONS: Record<Verdict, [ErrorCode, string]> = {
  result: ['INTERNAL', 'The call ended without a result.'],
  aborted: ['CANCELLED', 'The call was cancelled.'],
  unknown: ['OUTCOME_UNKNOWN', 'The input may have been delivered.'],
  unread: [
    'OUTCOME_UNKNOWN',
    'This action was not sent, because an earlier one may or may not have happened. Take a snapshot to see what it did, then go on.',
  ],
  held: [
    'REQUEST_PENDING',
    'Not sent: the same action started a request that is still unanswered, and a repeat could do it twice. Wait for its result with a wait step or a snapshot.',
  ],
  'queue-full': ['LIMIT_EXCEEDED', `${LIMITS.queuedCalls} calls already wait for this page. Let them finish first.`],
  'dialog-open': ['DIALOG_OPEN', 'A dialog blocks the page. Answer it with browser_dialog.'],
  'no-dialog': ['NO_DIALOG', 'No dialog is open on this page. One that the page draws itself is in the snapshot.'],
  human: ['HUMAN_IN_CONTROL', 'The person is driving this page. Call browser_handoff to wait until they hand it back.'],
  crashed: ['PAGE_CRASHED', 'The page has crashed. Load it again with browser_navigate, or close it.'],
  detached: [
    'PAGE_DETACHED',
    'The connection to the browser ended before this call ran. The next call connects again.',
  ],
  closed: ['PAGE_CLOSED', 'The page was closed. Open another with browser_open.'],
  'session-closed': ['SESSION_CLOSED', 'This session has ended.'],
  stopped: ['SESSION_CLOSED', 'What served this call has stopped. If the session goes on, open a new page.'],
  unreachable: ['BROWSER_UNAVAILABLE', 'The browser could not be reached. See browser_status.'],
};

export function explainVerdict(verdict: Verdict): BrowserError {
  return new BrowserError(...EXPLANATIONS[verdict]);
}

export function explainUnknown(cause: BrowserError): BrowserError {
  return new BrowserError(
    'OUTCOME_UNKNOWN',
    `The input may have been delivered, but its result was not seen (${cause.code}: ${cause.detail}) Do not repeat it blindly: read the page first.`,
    { cause },
  );
}
