/** Every code a caller can see. docs/troubleshooting.md has a row for each. */
export type ErrorCode =
  | 'INVALID_INPUT'
  | 'INVALID_CONFIG'
  | 'BROWSER_UNAVAILABLE'
  | 'BRIDGE_UNAVAILABLE'
  | 'SERVICE_UNAVAILABLE'
  | 'SESSION_CLOSED'
  | 'PAGE_NOT_FOUND'
  | 'PAGE_CLOSED'
  | 'PAGE_CRASHED'
  | 'PAGE_DETACHED'
  | 'PAGE_FOREIGN_SESSION'
  | 'STALE_REF'
  | 'NOT_FOUND'
  | 'NOT_ACTIONABLE'
  | 'VALUE_REJECTED'
  | 'NAVIGATION_FAILED'
  | 'DIALOG_OPEN'
  | 'NO_DIALOG'
  | 'REQUEST_PENDING'
  | 'OUTCOME_UNKNOWN'
  | 'JOB_RUNNING'
  | 'HUMAN_IN_CONTROL'
  | 'HANDOFF_DECLINED'
  | 'BLOCKED'
  | 'LIMIT_EXCEEDED'
  | 'SCRIPT_ERROR'
  | 'TIMEOUT'
  | 'CANCELLED'
  | 'UNSUPPORTED'
  | 'CLI_UNAVAILABLE'
  | 'CLI_TIMEOUT'
  | 'CLI_ABORTED'
  | 'CLI_EXIT'
  | 'CLI_FAILURE'
  | 'INTERNAL';

/** Why an element cannot be used, for callers that branch on it. */
export type Obstacle = 'hidden' | 'disabled' | 'read-only' | 'not-editable' | 'covered' | 'moving' | 'ambiguous';

/** A failure that reads `CODE: what happened. What to do next.` DSH programs see only the message, hence the prefix. */
export class BrowserError extends Error {
  override readonly name = 'BrowserError';
  readonly code: ErrorCode;
  readonly detail: string;
  readonly obstacle: Obstacle | undefined;

  constructor(code: ErrorCode, detail: string, options: { cause?: unknown; obstacle?: Obstacle } = {}) {
    super(`${code}: ${detail}`, options);
    this.code = code;
    this.detail = detail;
    this.obstacle = options.obstacle;
  }

  /** The same failure with other words. */
  reworded(detail: string): BrowserError {
    return new BrowserError(this.code, detail, { cause: this.cause, obstacle: this.obstacle });
  }
}

export function messageOf(error: unknown): string {
  if (error instanceof BrowserError) return error.detail;
  return error instanceof Error ? error.message : String(error);
}

export function toBrowserError(error: unknown): BrowserError {
  return error instanceof BrowserError ? error : new BrowserError('INTERNAL', messageOf(error), { cause: error });
}

export function hasCode(error: unknown, code: ErrorCode): boolean {
  return error instanceof BrowserError && error.code === code;
}

/** The code of one of Node's errors, such as `ENOENT`. */
export function codeOf(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined;
}
