import { type Actor, fromPromise, waitFor } from 'xstate';
import { ignore } from '../core/async.ts';
import { type BrowserError, toBrowserError } from '../core/errors.ts';
import type { BrowserConnection, BrowserSource } from '../drivers/contract.ts';
import { browserMachine } from '../machines/browser.ts';
import type { Runtime } from './runtime.ts';
import type { Session } from './session.ts';
import { explainVerdict } from './verdicts.ts';

/** The browser chart, wired to a source. */
export class Browser {
  readonly source: BrowserSource;
  readonly actor: Actor<typeof browserMachine>;
  readonly #runtime: Runtime;
  #connecting: Promise<BrowserConnection> | undefined;
  #connection: BrowserConnection | undefined;
  #failure: BrowserError | undefined;

  constructor(runtime: Runtime, source: BrowserSource, id: string) {
    this.#runtime = runtime;
    this.source = source;
    const logic = browserMachine.provide({
      actors: {
        connect: fromPromise(({ signal }) => this.#connect(signal)),
        disconnect: fromPromise(async () => (await this.#connecting)?.close()),
        isNeeded: fromPromise(() => this.#isNeeded()),
      },
      actions: { ...runtime.calls.effects, announceLoss: ({ event }) => this.#announceLoss(event.type) },
      delays: { idleTimeout: runtime.config.idleTimeoutMs },
    });
    this.actor = runtime.start(logic, id);
  }

  /** Set while the browser is running. */
  get connection(): BrowserConnection | undefined {
    return this.#connection;
  }

  acquire(signal: AbortSignal): Promise<BrowserConnection> {
    return this.#runtime.calls.ask({
      caller: { signal, workspace: '', readOnly: true },
      timeoutMs: this.#runtime.config.attachTimeoutMs,
      submit: (id) => this.actor.send({ type: 'call', id }),
      holder: () => this.actor,
      explain: (verdict) => (verdict === 'unreachable' ? this.#failure : undefined),
      work: () => this.#connection ?? Promise.reject(explainVerdict('detached')),
    });
  }

  /** Closes a browser of ours, or detaches from a borrowed one. The next call that needs it connects again. */
  async disconnect(): Promise<void> {
    this.actor.send({ type: 'close' });
    await waitFor(this.actor, (snapshot) => !snapshot.matches('closing')).catch(ignore);
  }

  async stop(): Promise<void> {
    await this.disconnect();
    this.actor.stop();
  }

  get #users(): Session[] {
    return this.#runtime.sessions.filter((session) => session.browser === this);
  }

  async #connect(left: AbortSignal): Promise<void> {
    const limit = AbortSignal.timeout(this.#runtime.config.attachTimeoutMs);
    try {
      this.#connecting = this.source.connect(AbortSignal.any([left, limit]));
      const connection = await this.#connecting;
      if (left.aborted) return;
      this.#connection = connection;
      void connection.ended.then(() => {
        if (this.#connection === connection)
          this.actor.send({ type: this.source.borrowed ? 'disconnected' : 'exited' });
      });
    } catch (error) {
      this.#failure = toBrowserError(error);
      throw this.#failure;
    }
  }

  async #isNeeded(): Promise<boolean> {
    // Staying attached to a borrowed browser costs it nothing, and keeps its popups and dialogs in sight.
    if (this.source.borrowed && !this.source.exclusive) return true;
    const pages = this.#users.flatMap((session) => session.pages);
    return (await Promise.all(pages.map((page) => page.isNeeded()))).includes(true);
  }

  #announceLoss(cause: string): void {
    this.#connection = undefined;
    const fate =
      cause === 'exited' || cause === 'disconnected'
        ? 'was lost when the browser exited'
        : `was closed with its browser${cause === 'close' ? '' : ', which had been idle'}`;
    const tabsSurvive = this.source.borrowed && !this.source.exclusive;
    for (const session of this.#users) session.loseBrowser(tabsSurvive ? undefined : fate);
  }
}
