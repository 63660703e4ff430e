import { onePer } from '../lifetime.ts';
import type { Runtime } from '../runtime.ts';

/** A browser lets a hidden tab's timers run once a minute. */
const PRESENCE_MS = 75_000;
const MAX_WINDOWS = 100;

/** The DSH windows that are open, and so can show a request for help. */
class Audience {
  readonly #seenAt = new Map<string, number>();

  get present(): boolean {
    return [...this.#seenAt.values()].some((at) => performance.now() - at < PRESENCE_MS);
  }

  see(windowId: string): void {
    this.#seenAt.delete(windowId);
    this.#seenAt.set(windowId, performance.now());
    const [oldest] = this.#seenAt.keys();
    if (oldest && this.#seenAt.size > MAX_WINDOWS) this.#seenAt.delete(oldest);
  }

  lose(windowId: string): void {
    this.#seenAt.delete(windowId);
  }
}

export const audienceOf = onePer((_: Runtime) => new Audience());
