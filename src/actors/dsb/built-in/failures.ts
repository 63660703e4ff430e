// Our errors and notes, in the protocol's codes and in the words of the dsb tools.
import { type BrowserError, type ErrorCode, type Obstacle, toBrowserError } from '../../../core/errors.ts';
import { type Envelope, failure } from '../../../drivers/service/envelope.ts';
import type { Tab } from './tab.ts';

const BY_OBSTACLE: Record<Obstacle, string> = {
  hidden: 'ELEMENT_HIDDEN',
  disabled: 'ELEMENT_DISABLED',
  'read-only': 'ELEMENT_READ_ONLY',
  'not-editable': 'ELEMENT_NOT_EDITABLE',
  covered: 'ELEMENT_OBSCURED',
  moving: 'ACTION_TIMEOUT',
  ambiguous: 'AMBIGUOUS_LOCATOR',
};

const BY_CODE: Partial<Record<ErrorCode, string>> = {
  NOT_FOUND: 'ELEMENT_NOT_FOUND',
  STALE_REF: 'STALE_ELEMENT',
  TIMEOUT: 'ACTION_TIMEOUT',
  NAVIGATION_FAILED: 'NETWORK_ERROR',
  OUTCOME_UNKNOWN: 'ACTION_UNCERTAIN',
};

const RETRY_AFTER_MS: Record<string, number> = {
  STALE_ELEMENT: 300,
  ACTION_TIMEOUT: 1500,
  PAGE_NAVIGATING: 1000,
  NETWORK_ERROR: 5000,
};

const WORDS: [RegExp, string][] = [
  [/Take a (snapshot and use a ref|ref from a snapshot)/g, 'Read the state and use an index'],
  [/Take a snapshot for fresh refs/g, 'Read the state for fresh indices'],
  [/Take a snapshot/g, 'Read the state'],
  [/take a snapshot|browser_snapshot has the rest/g, 'read the state'],
  [/Use (one|a) ref\./g, 'Use an index, nth or frame.'],
  [/Use that ref/g, 'Use that element'],
  [/is neither a ref such as e5 nor a/g, 'is not a'],
  [/^(f\d+)?e\d+ was /, 'That index was '],
  [/^(f\d+)?e\d+ is not/, 'That element is not'],
  [/with a wait step or a snapshot/g, 'with wait_for_text or get_browser_state'],
  [/A snapshot waits/g, 'get_browser_state waits'],
  [/Use fill with/g, 'Use select_dropdown_option with'],
  [/Use click, or a check step/g, 'Click it'],
  [/an upload step/g, 'upload_file'],
  [/Answer it with browser_dialog/g, 'The next command answers it. If dialogs keep coming, close the tab'],
  [/there is no one to ask/g, 'there is no one to ask (a job never can: send the action by itself)'],
  [/browser_navigate/g, 'go_to_url'],
  [/browser_open/g, 'new_tab'],
  [/browser_status/g, 'dsb_health'],
  [/Call browser_handoff to wait/g, 'Wait'],
];

export function inProtocolWords(text: string, tab: Tab | undefined): string {
  const reworded = WORDS.reduce((result, [ours, theirs]) => result.replace(ours, theirs), text);
  return tab?.withIndices(reworded) ?? reworded;
}

function codeOf({ code, obstacle, detail }: BrowserError, netError: string | undefined): string {
  if (obstacle) return BY_OBSTACLE[obstacle];
  if (code === 'REQUEST_PENDING' && detail.includes('the page is leaving')) return 'PAGE_NAVIGATING';
  return (code === 'NAVIGATION_FAILED' && !netError ? undefined : BY_CODE[code]) ?? 'ACTION_FAILED';
}

/** `reason` is our own code, which is often more exact than the protocol's. */
export function toFailure(thrown: unknown, tab?: Tab, method?: string): Envelope {
  const error = toBrowserError(thrown);
  const unknown = error.code === 'OUTCOME_UNKNOWN';
  const netError = /net::ERR_\w+/.exec(error.detail)?.[0];
  const timedOut = unknown && method === 'execute_js' && toBrowserError(error.cause).code === 'TIMEOUT';
  const errorCode = timedOut ? 'EVAL_TIMEOUT' : codeOf(error, netError);
  return failure(inProtocolWords(error.detail, tab), {
    errorCode,
    reason: error.code,
    retryable: errorCode in RETRY_AFTER_MS,
    retryAfterMs: RETRY_AFTER_MS[errorCode],
    outcomeUnknown: unknown || undefined,
    invalidArgument: (error.code === 'INVALID_INPUT' && !error.obstacle) || undefined,
    netError,
    url: tab?.page.url,
  });
}
