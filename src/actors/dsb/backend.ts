import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Actor, fromPromise, waitFor } from 'xstate';
import { ignore, within } from '../../core/async.ts';
import type { Caller } from '../../core/caller.ts';
import type { Config } from '../../core/config.ts';
import { BrowserError, messageOf } from '../../core/errors.ts';
import { findBrowser } from '../../drivers/cdp/find-browser.ts';
import { NotDelivered } from '../../drivers/service/contract.ts';
import { dataOf } from '../../drivers/service/envelope.ts';
import { HttpClient } from '../../drivers/service/http-client.ts';
import { backendMachine } from '../../machines/backend.ts';
import { ended, onePer } from '../lifetime.ts';
import type { Runtime } from '../runtime.ts';
import { explainVerdict } from '../verdicts.ts';
import { BackendProcess, commandOf, runsOwnService } from './backend-process.ts';
import { SERVICE_NAME } from './built-in/service.ts';

const PROBE_MS = 5000;
const POLL_MS = 100;

/** The browser that a local service would launch. Throws when there is none. */
export function browserFor(config: Config): string | undefined {
  const attaches = config.target === 'attach' || config.cdpUrl || config.webdriverUrl;
  return attaches || config.browser === 'firefox' ? undefined : findBrowser(config);
}

/** The backend chart, wired to the service at `baseUrl` and to a process. */
export class Backend {
  readonly actor: Actor<typeof backendMachine>;
  readonly #runtime: Runtime;
  #client: HttpClient;
  #process: BackendProcess | undefined;
  #failure: string | undefined;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#client = this.#clientFor(runtime.config);
    const logic = backendMachine.provide({
      actors: {
        probe: fromPromise(({ signal }) => this.probe(signal)),
        launch: fromPromise(({ signal }) => this.#launch(signal)),
        halt: fromPromise(async () => this.#process?.stop()),
      },
    });
    this.actor = runtime.start(logic, 'backend');
    runtime.onDispose(async () => {
      this.actor.send({ type: 'dispose' });
      await ended(this.actor);
    });
  }

  get client(): HttpClient {
    return this.#client;
  }

  get report(): { state: string; owned: boolean; pid?: number; logTail?: string; error?: string } {
    const { value: state } = this.actor.getSnapshot();
    const owned = state === 'running';
    const error = state === 'failed' ? this.#failure : undefined;
    return { state, owned, pid: owned ? this.#process?.pid : undefined, logTail: this.#process?.logTail, error };
  }

  /** In the protocol's words. */
  get status(): 'idle' | 'running' | 'done' | 'failed' {
    const snapshot = this.actor.getSnapshot();
    if (snapshot.hasTag('busy')) return 'running';
    return snapshot.hasTag('up') ? 'done' : snapshot.matches('failed') ? 'failed' : 'idle';
  }

  /** Throws when the program is not there. */
  get command(): string[] {
    return commandOf(this.#runtime.config, this.#client.baseUrl);
  }

  async probe(signal: AbortSignal): Promise<void> {
    const reply = await this.#client.info('health', signal, PROBE_MS);
    if (reply.ok && dataOf(reply).name === SERVICE_NAME) return;
    throw new BrowserError('SERVICE_UNAVAILABLE', `What answers at ${this.#client.baseUrl} is not a dsb service.`);
  }

  /** Callers share one start. One that gives up leaves it running for the others. */
  async bringUp(type: 'needed' | 'start' | 'restart', { signal }: Caller): Promise<void> {
    this.actor.send({ type });
    const settled = await waitFor(this.actor, (snapshot) => !snapshot.hasTag('busy'), { signal }).catch(ignore);
    if (signal.aborted) throw explainVerdict('aborted');
    if (settled?.hasTag('up')) return;
    throw new BrowserError(
      'SERVICE_UNAVAILABLE',
      `The service did not start, so nothing was sent. ${this.#failure ?? 'It was stopped.'} Call dsb_backend with action start to try again.`,
    );
  }

  async restart(caller: Caller): Promise<void> {
    if (!this.report.owned) {
      throw new BrowserError(
        'BLOCKED',
        'Only a service that was started here is restarted. Use action start, or restart it yourself.',
      );
    }
    const tasks = await this.#client.info('tasks', caller.signal, PROBE_MS).catch(ignore);
    const count = Number(tasks && dataOf(tasks).count);
    if (count > 0)
      throw new BrowserError('BLOCKED', `The service has open tasks (${count}). Close them first, with dsb_close.`);
    await this.bringUp('restart', caller);
  }

  #clientFor({ baseUrl = '', token, service, maxResponseBytes }: Config): HttpClient {
    return new HttpClient({ baseUrl, token, timeoutMs: service.timeoutMs, maxResponseBytes });
  }

  async #launch(signal: AbortSignal): Promise<void> {
    const { config: given, rules } = this.#runtime;
    let child: BackendProcess | undefined;
    try {
      const occupant = await this.probe(signal).then(ignore, (error: unknown) => error ?? true);
      if (!occupant) throw new Error('Another process has just started a service at that address.');
      if (!(occupant instanceof NotDelivered && occupant.serviceDown)) throw occupant;
      const token = given.token || (runsOwnService(given) ? randomBytes(24).toString('base64url') : undefined);
      // Its browser must not reach what ours may not: DSH's own page, or a debugging port.
      const config = { ...given, token, blockedOrigins: [...given.blockedOrigins, ...rules.network.localServers] };
      signal.throwIfAborted();
      this.#client = this.#clientFor(config);
      child = new BackendProcess(config, this.#client.baseUrl, rules.secrets.withoutSecrets(process.env));
      this.#process = child;
      void child.exited.then(() => this.actor.send({ type: 'process.exited' }));
      await this.#awaitHealth(child, signal);
    } catch (error) {
      const output = child?.logTail.trim().slice(-1000);
      this.#failure = `${messageOf(error)}${output ? ` Its output ends: ${JSON.stringify(output)}.` : ''}`;
      throw error;
    } finally {
      child?.forgetSettings();
    }
  }

  async #awaitHealth(child: BackendProcess, signal: AbortSignal): Promise<void> {
    const { backendStartupTimeoutMs } = this.#runtime.config;
    const end = performance.now() + backendStartupTimeoutMs;
    while (performance.now() < end) {
      const healthy = this.probe(signal).then(() => true, ignore);
      if (await within(end - performance.now(), healthy)) return;
      const fate = await Promise.race([child.exited, sleep(POLL_MS, undefined, { signal })]);
      if (fate) throw new Error(`Its process ${fate}.`);
    }
    throw new Error(`It was not healthy within backendStartupTimeoutMs (${backendStartupTimeoutMs}).`);
  }
}

export const backendOf = onePer((runtime: Runtime) => new Backend(runtime));
