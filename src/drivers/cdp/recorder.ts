import { ignore } from '../../core/async.ts';
import { MAX_TIMER_MS } from '../../core/limits.ts';
import { onceActive } from './active-page.ts';
import type { CdpSession } from './connection.ts';

/**
 * A tab that is not on screen gets one frame a second, and its screenshot may wait for ever, unless it is being
 * recorded. One pixel will do. A session has one recording, and the page's own is kept for the live view.
 */
export class Recorder {
  readonly #page: CdpSession;
  readonly #targetId: string;
  #session: Promise<CdpSession> | undefined;
  #end: NodeJS.Timeout | undefined;

  constructor(page: CdpSession, targetId: string) {
    this.#page = page;
    this.#targetId = targetId;
  }

  /** Only for a while, so that a forgotten tab does not go on animating at full speed. */
  recordFor(ms: number): void {
    this.#session ??= this.#attach().catch((error: unknown) => {
      clearTimeout(this.#end);
      this.#session = this.#end = undefined;
      throw error;
    });
    const session = this.#session;
    if (!this.#end) session.then((own) => this.#start(own)).catch(ignore);
    clearTimeout(this.#end);
    this.#end = setTimeout(
      () => {
        this.#end = undefined;
        session.then((own) => own.send('Page.stopScreencast')).catch(ignore);
      },
      Math.min(ms, MAX_TIMER_MS),
    ).unref();
  }

  #start(session: CdpSession): Promise<void> {
    return onceActive(async () => {
      if (this.#end) await session.send('Page.startScreencast', { maxWidth: 1, maxHeight: 1 });
    });
  }

  async #attach(): Promise<CdpSession> {
    const { connection } = this.#page;
    const attached = await connection.root.send('Target.attachToTarget', { targetId: this.#targetId, flatten: true });
    this.#page.onEnd(() => {
      clearTimeout(this.#end);
      connection.root.send('Target.detachFromTarget', attached).catch(ignore);
    });
    return connection.session(attached.sessionId);
  }
}
