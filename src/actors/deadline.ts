/** A time limit whose clock can be stopped. */
export class Deadline {
  readonly #expire: () => void;
  #timer: NodeJS.Timeout | undefined;
  #dueAt = 0;

  constructor(ms: number, expire: () => void) {
    this.#expire = expire;
    this.#start(ms);
  }

  remainingMs(): number {
    return this.#dueAt - performance.now();
  }

  async pausedFor<T>(wait: Promise<T>): Promise<T> {
    const left = this.remainingMs();
    clearTimeout(this.#timer);
    try {
      return await wait;
    } finally {
      if (this.#timer) this.#start(left);
    }
  }

  clear(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #start(ms: number): void {
    this.#dueAt = performance.now() + ms;
    this.#timer = setTimeout(this.#expire, Math.min(ms, 2 ** 31 - 1));
  }
}
