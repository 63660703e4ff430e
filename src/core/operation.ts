import type { Caller } from './caller.ts';

/** The work of one call, while its actor lets it run. */
export interface Operation {
  readonly caller: Caller;
  /** Aborts on cancel, deadline, takeover, crash or close. Every wait races it. */
  readonly signal: AbortSignal;
  /** Milliseconds until the deadline. */
  remainingMs(): number;
  /** Stops the deadline's clock while a person thinks. */
  untimed<T>(wait: Promise<T>): Promise<T>;
  /**
   * Asks the chart for leave to send input, and throws if it is refused. From here until `endInput`, any failure
   * is OUTCOME_UNKNOWN. `action` is an opaque key for "this action on this element".
   */
  beginInput(action?: string): void;
  /** What came of the input is known, be it a success or a failure. */
  endInput(): void;
  /** Added to the message of any failure: what has been done so far, or what is being waited for. */
  progress: string;
}
