import { EventEmitter } from 'node:events';
import { type Actor, type AnyActorLogic, createActor } from 'xstate';
import type { Config } from '../core/config.ts';
import { BrowserError, messageOf } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import type { BrowserSource, Owner } from '../drivers/contract.ts';
import { Artifacts } from '../files/artifacts.ts';
import { dataFolder } from '../files/folders.ts';
import { PageRules } from '../policy/page-rules.ts';
import { Browser } from './browser.ts';
import { Calls } from './calls.ts';
import { Inspection } from './inspection.ts';
import { type Disposer, disposeAll, ended } from './lifetime.ts';
import { Session } from './session.ts';

export interface FinishedCall {
  session: Session;
  tool: string;
  pageId?: string;
  startedAt: number;
  durationMs: number;
  /** Secrets are already redacted from both. */
  value?: JsonObject;
  error?: BrowserError;
}

/** All actors of one host. Making one starts nothing. */
export class Runtime {
  readonly config: Config;
  readonly rules: PageRules;
  readonly artifacts: Artifacts;
  readonly calls = new Calls();
  readonly inspection = new Inspection();
  readonly events = new EventEmitter<{ call: [FinishedCall]; session: [Session] }>();
  readonly #sessions = new Map<object, Session>();
  readonly #browsers = new Map<string, Browser>();
  readonly #disposers: Disposer[] = [];
  #disposal: Promise<void> | undefined;
  #browsersMade = 0;

  constructor(config: Config) {
    this.config = config;
    this.rules = new PageRules(config);
    this.rules.secrets.spare(dataFolder(config));
    this.artifacts = new Artifacts(config);
  }

  get sessions(): Session[] {
    return [...this.#sessions.values()];
  }

  get browsers(): Browser[] {
    return [...this.#browsers.values()];
  }

  /** `identity` is the live DSH Agent, or the connection: another object with the same id is another session. */
  session(identity: object, owner: Owner): Session {
    const known = this.#sessions.get(identity);
    if (known) return known;
    this.#checkRunning();
    const session = new Session(this, owner);
    this.#sessions.set(identity, session);
    // A session whose actor has failed makes way for a new one.
    session.actor.subscribe({ error: () => void this.endSession(identity) });
    this.announce(() => this.events.emit('session', session));
    return session;
  }

  async endSession(identity: object, reason: 'ended' | 'shutdown' = 'ended'): Promise<void> {
    const session = this.#sessions.get(identity);
    await session?.close(reason);
    if (this.#sessions.get(identity) === session) this.#sessions.delete(identity);
  }

  browser(source: BrowserSource, session?: Session): Browser {
    this.#checkRunning();
    const browser =
      this.#browsers.get(source.key) ??
      new Browser(this, source, `browser:${++this.#browsersMade}`, source.exclusive ? session : undefined);
    this.#browsers.set(source.key, browser);
    return browser;
  }

  async endBrowser(browser: Browser): Promise<void> {
    if (this.#browsers.get(browser.source.key) === browser) this.#browsers.delete(browser.source.key);
    await browser.stop();
  }

  /**
   * Starts a root actor. With a `session`, no other session's inspector shows it. Its error is logged: left
   * unobserved, XState would throw it at the host.
   */
  start<Logic extends AnyActorLogic>(logic: Logic, id: string, session?: Session): Actor<Logic>;
  start(logic: AnyActorLogic, id: string, session?: Session): Actor<AnyActorLogic> {
    const actor = createActor(logic, { id, inspect: this.inspection.observe });
    this.inspection.track(actor, session);
    actor.subscribe({ error: (error) => this.warn(`The actor ${id} failed: ${messageOf(error)}`) });
    void ended(actor).then(() => this.calls.endOrphans());
    return actor.start();
  }

  /** Runs listeners, whose errors must reach neither an actor nor the host. */
  announce(emit: () => void): void {
    try {
      emit();
    } catch (error) {
      this.warn(`A listener failed: ${messageOf(error)}`);
    }
  }

  warn(message: string): void {
    console.error(`[dsh-browser-actors] ${this.rules.secrets.redact(message)}`);
  }

  debug(message: string): void {
    if (this.config.debug) this.warn(message);
  }

  /** Runs after every session and browser has closed, newest first. */
  onDispose(disposer: Disposer): void {
    this.#disposers.push(disposer);
  }

  dispose(): Promise<void> {
    this.#disposal ??= (async () => {
      await Promise.all([...this.#sessions.keys()].map((identity) => this.endSession(identity, 'shutdown')));
      await Promise.all(this.browsers.map((browser) => this.endBrowser(browser)));
      await disposeAll(this.#disposers);
    })();
    return this.#disposal;
  }

  /** Whatever was made after disposal began would never be closed. */
  #checkRunning(): void {
    if (this.#disposal) throw new BrowserError('SESSION_CLOSED', 'The browser tools are shutting down.');
  }
}
