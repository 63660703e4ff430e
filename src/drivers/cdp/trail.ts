// What an action sets going can outlast its result: a token comes late, or a key is derived, and only then is the write sent.

/** An answer is handled this soon. */
const AFTER_ANSWER_MS = 250;
/** For work that makes no request, such as a captcha, cryptography or a local database. */
const AFTER_SILENCE_MS = 5000;
const LIFETIME_MS = 60_000;
/** A third write to one address is polling. */
const MAX_ALIKE = 2;

export class Trail {
  readonly action: string;
  readonly #writes = new Map<string, number>();
  #endsAt = performance.now() + LIFETIME_MS;
  #showedResult = false;
  #answeredAt = Number.NEGATIVE_INFINITY;
  #settledAt = Number.NEGATIVE_INFINITY;

  constructor(action: string) {
    this.action = action;
  }

  noteSettled(): void {
    this.#settledAt = performance.now();
  }

  /** The page has shown what came of the action, so only a late answer can still lead on. */
  noteResult(): void {
    this.#showedResult = true;
  }

  noteAnswer(): void {
    this.#answeredAt = performance.now();
  }

  noteWrite(signature: string): void {
    this.#writes.set(signature, (this.#writes.get(signature) ?? 0) + 1);
  }

  /** The script that handled the action has gone with its document. */
  close(): void {
    this.#endsAt = Number.NEGATIVE_INFINITY;
  }

  /** Whether a write that starts now goes back to the action. A `doubtful` one does only right after an answer. */
  leadsTo(signature: string, doubtful: boolean): boolean {
    const now = performance.now();
    if (now > this.#endsAt || (this.#writes.get(signature) ?? 0) >= MAX_ALIKE) return false;
    if (now - this.#answeredAt < AFTER_ANSWER_MS) return true;
    return !doubtful && !this.#showedResult && now - Math.max(this.#answeredAt, this.#settledAt) < AFTER_SILENCE_MS;
  }
}
