import type { BrowserError } from '../../core/errors.ts';

/** Lets an operation wait for a page's state without polling: each event that may matter beats it. */
export class Pulse {
  /** Why no wait can succeed at present: the page has closed or crashed. */
  failure: BrowserError | undefined;
  readonly #checks = new Set<() => void>();

  readonly beat = (): void => {
    for (const check of this.#checks) check();
  };

  /** Resolves to true as soon as `holds`, or to false after `ms`. */
  until(holds: () => unknown, ms: number, signal: AbortSignal): Promise<boolean> {
    return new Promise((resolve, reject) => {
      let timer: NodeJS.Timeout | undefined;
      const finish = (): void => {
        clearTimeout(timer);
        this.#checks.delete(check);
        signal.removeEventListener('abort', check);
      };
      const check = (): void => {
        if (signal.aborted) reject(signal.reason);
        else if (holds()) resolve(true);
        else if (this.failure) reject(this.failure);
        else return;
        finish();
      };
      if (Number.isFinite(ms)) {
        timer = setTimeout(
          () => {
            finish();
            resolve(false);
          },
          Math.max(0, ms),
        );
      }
      this.#checks.add(check);
      signal.addEventListener('abort', check);
      check();
    });
  }

  /** The work's value, or undefined if `stop` holds or `ms` pass first. The work itself goes on. */
  async race<T>(
    work: Promise<T>,
    stop: () => unknown,
    ms: number,
    signal: AbortSignal,
  ): Promise<{ value: T } | undefined> {
    let settled = false;
    const mark = (): void => {
      settled = true;
      this.beat();
    };
    work.then(mark, mark);
    await this.until(() => settled || stop(), ms, signal);
    return settled ? { value: await work } : undefined;
  }
}
