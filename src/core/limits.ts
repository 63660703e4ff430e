/** Sizes past which a call is refused or a log drops its oldest entries. docs/reliability.md lists them. */
export const LIMITS = {
  pagesPerSession: 100,
  queuedCalls: 200,
  steps: 50,
  urlChars: 16_384,
  selectorChars: 2_000,
  textChars: 1_000_000,
  typedChars: 10_000,
  codeChars: 100_000,
  waitMs: 300_000,
  domDepth: 1_000,
  elements: 500_000,
  logEntries: 1_000,
  logEntryChars: 2_000,
  closedPagesRemembered: 200,
} as const;

/** A longer timer would fire at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;
