import { MAX_TIMER_MS } from '../core/limits.ts';

/** A time limit whose clock can be stopped. */
export class Deadline {
  readonly #expire: () => void;
  #timer: NodeJS.Timeout | undefined;
  #dueAt = 0;
  #pauses = 0;
  #pausedAt = 0;

  constructor(ms: number, expire: () => void) {
    this.#expire = expire;
    this.#start(ms);
  }

  remainingMs(): number {
    return this.#dueAt - (this.#pauses > 0 ? this.#pausedAt : performance.now());
  }

  async pausedFor<T>(wait: Promise<T>): Promise<T> {
    if (this.#pauses++ === 0) this.#pausedAt = performance.now();
    clearTimeout(this.#timer);
    try {
      return await wait;
    } finally {
      if (--this.#pauses === 0 && this.#timer) this.#start(this.#dueAt - this.#pausedAt);
    }
  }

  clear(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #start(ms: number): void {
    this.#dueAt = performance.now() + ms;
    this.#timer = setTimeout(this.#expire, Math.min(Math.max(0, ms), MAX_TIMER_MS));
  }
}
