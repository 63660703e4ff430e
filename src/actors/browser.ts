import { type Actor, fromPromise, waitFor } from 'xstate';
import { ignore, within } from '../core/async.ts';
import { BrowserError, toBrowserError } from '../core/errors.ts';
import { MAX_TIMER_MS } from '../core/limits.ts';
import type { BrowserConnection, BrowserSource } from '../drivers/contract.ts';
import { browserMachine } from '../machines/browser.ts';
import { RELEASE_LIMIT_MS } from '../machines/protocol.ts';
import { Deadline } from './deadline.ts';
import { ended } from './lifetime.ts';
import type { Runtime } from './runtime.ts';
import type { Session } from './session.ts';
import { explainVerdict } from './verdicts.ts';

/** A source whose time is up gets this long to say what it was waiting for. */
const DIAGNOSIS_MS = 5000;

/** The browser chart, wired to a source. */
export class Browser {
  readonly source: BrowserSource;
  readonly actor: Actor<typeof browserMachine>;
  readonly #runtime: Runtime;
  #connecting: Promise<BrowserConnection> | undefined;
  #connection: BrowserConnection | undefined;
  #failure: BrowserError | undefined;

  constructor(runtime: Runtime, source: BrowserSource, id: string, soleUser: Session | undefined) {
    this.#runtime = runtime;
    this.source = source;
    const logic = browserMachine.provide({
      actors: {
        connect: fromPromise(({ signal }) => this.#connect(signal)),
        disconnect: fromPromise(() => this.#release()),
        isNeeded: fromPromise(() => this.#isNeeded()),
      },
      actions: {
        ...runtime.calls.effects,
        watchConnection: () => this.#watchConnection(),
      },
      delays: {
        idleTimeout: runtime.config.idleTimeoutMs,
        connectLimit: Math.min(runtime.config.attachTimeoutMs + DIAGNOSIS_MS, MAX_TIMER_MS),
      },
    });
    this.actor = runtime.start(logic, id, soleUser);
    this.actor.on('lost', ({ cause }) => this.#announceLoss(cause));
    this.actor.subscribe({
      error: () => {
        this.#announceLoss('exited');
        void runtime.endBrowser(this);
      },
    });
  }

  /** Set while the browser is running. */
  get connection(): BrowserConnection | undefined {
    return this.#connection;
  }

  acquire(signal: AbortSignal): Promise<BrowserConnection> {
    return this.#runtime.calls.ask({
      caller: { signal, workspace: '', readOnly: true },
      timeoutMs: RELEASE_LIMIT_MS + this.#runtime.config.attachTimeoutMs + DIAGNOSIS_MS,
      submit: (id) => this.actor.send({ type: 'call', id }),
      holder: () => this.actor,
      explain: (verdict) => (verdict === 'unreachable' ? this.#failure : undefined),
      work: () => this.#connection ?? Promise.reject(explainVerdict('detached')),
    });
  }

  /** Closes a browser of ours, or detaches from a borrowed one. The next call that needs it connects again. */
  async disconnect(): Promise<void> {
    this.actor.send({ type: 'close' });
    if (this.actor.getSnapshot().status !== 'active') return;
    await waitFor(this.actor, (snapshot) => !snapshot.matches('closing')).catch(ignore);
  }

  async stop(): Promise<void> {
    this.actor.send({ type: 'stop' });
    await ended(this.actor);
    // An actor that failed has let go of nothing.
    if (this.actor.getSnapshot().status === 'error') await within(RELEASE_LIMIT_MS, this.#release().catch(ignore));
  }

  get #users(): Session[] {
    return this.#runtime.sessions.filter((session) => session.browser === this);
  }

  async #connect(left: AbortSignal): Promise<void> {
    const { attachTimeoutMs } = this.#runtime.config;
    const limit = new AbortController();
    const late = new BrowserError(
      'BROWSER_UNAVAILABLE',
      `The browser did not answer within ${attachTimeoutMs} ms. See browser_status.`,
    );
    const deadline = new Deadline(attachTimeoutMs, () => limit.abort(late));
    left.addEventListener('abort', () => limit.abort(left.reason));
    this.#failure = late;
    try {
      this.#connecting = this.source.connect(limit.signal);
      const connection = await this.#connecting;
      if (!left.aborted) this.#connection = connection;
    } catch (error) {
      if (!left.aborted) this.#failure = toBrowserError(error);
      throw error;
    } finally {
      deadline.clear();
    }
  }

  #watchConnection(): void {
    const connection = this.#connection;
    const report = (): void => {
      if (this.#connection === connection) this.actor.send({ type: this.source.borrowed ? 'disconnected' : 'exited' });
    };
    connection?.ended.then(report, report);
  }

  /** A connection that is still being made is closed when it arrives. */
  async #release(): Promise<void> {
    const connecting = this.#connecting;
    this.#connecting = undefined;
    this.#connection = undefined;
    await (await connecting)?.close();
  }

  async #isNeeded(): Promise<boolean> {
    // Staying attached to a borrowed browser costs it nothing, and keeps its popups and dialogs in sight.
    if (this.source.borrowed && !this.source.exclusive) return true;
    if (await this.#connection?.isInUse?.()) return true;
    const pages = this.#users.flatMap((session) => session.pages);
    if ((await Promise.all(pages.map((page) => page.isNeeded()))).includes(true)) return true;
    // Asking the pages takes time, in which a person may have come.
    return this.#users.some((session) => session.inUse);
  }

  #announceLoss(cause: string): void {
    this.#connection = undefined;
    const logins = this.#runtime.config.isolated && !this.source.borrowed ? ', and its isolated logins are gone' : '';
    const fate =
      cause === 'exited' || cause === 'disconnected'
        ? 'was lost when the browser exited'
        : `was closed with its browser${cause === 'close' || cause === 'stop' ? '' : ', which had been idle'}`;
    const tabsSurvive = this.source.borrowed && !this.source.exclusive;
    for (const session of this.#users) session.loseBrowser(tabsSurvive ? undefined : fate + logins);
  }
}
