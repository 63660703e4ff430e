import { randomInt } from 'node:crypto';
import { type Actor, fromPromise } from 'xstate';
import { ignore } from '../../core/async.ts';
import type { Caller } from '../../core/caller.ts';
import { BrowserError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Operation } from '../../core/operation.ts';
import { sessionTag } from '../../core/page-id.ts';
import { clip } from '../../core/text.ts';
import { NotDelivered, type Service } from '../../drivers/service/contract.ts';
import { dataOf, type Envelope, saysTaskLost, saysUncertain, success } from '../../drivers/service/envelope.ts';
import { isRead } from '../../drivers/service/methods.ts';
import type { Verdict } from '../../machines/protocol.ts';
import { taskMachine } from '../../machines/task.ts';
import type { TaskCallKind } from '../../machines/task-setup.ts';
import { ended, onePer } from '../lifetime.ts';
import type { Session } from '../session.ts';
import { explainVerdict } from '../verdicts.ts';
import { serviceOf } from './services.ts';
import { type JobQuery, TaskJobs } from './task-jobs.ts';

const CLEAN_UP_MS = 10_000;

/** The task chart, wired to a service. */
export class Task {
  /** 48 bits: exact in JavaScript, and a long in Java. */
  readonly id = randomInt(1, 2 ** 48);
  readonly actor: Actor<typeof taskMachine>;
  readonly service: Service;
  readonly #session: Session;
  readonly #jobs = new TaskJobs(this);

  constructor(session: Session) {
    const { runtime, owner } = session;
    this.#session = session;
    this.service = serviceOf(session);
    const logic = taskMachine.provide({
      actions: runtime.calls.effects,
      actors: { cleanUp: fromPromise(() => this.#cleanUp()) },
    });
    this.actor = runtime.start(logic, `task:${sessionTag(owner.sessionId)}`, session);
    session.onClose(async () => {
      this.actor.send({ type: 'dispose' });
      await ended(this.actor);
    });
  }

  start(caller: Caller): Promise<Envelope> {
    return this.#ask('start', caller, async (operation) => this.#open(operation.caller));
  }

  close(caller: Caller): Promise<Envelope> {
    return this.#ask('close', caller, async (operation) => {
      const alreadyClosed = success({ id: this.id, closed: true });
      if (this.actor.getSnapshot().context.opened === 'no') return alreadyClosed;
      const reply = await this.send('close', {}, operation.caller).catch((error: unknown) => {
        if (error instanceof NotDelivered && error.serviceDown) return alreadyClosed;
        throw error;
      });
      if (reply.ok || saysTaskLost(reply)) this.actor.send({ type: 'task.closed' });
      return saysTaskLost(reply) ? alreadyClosed : reply;
    });
  }

  command(method: string, params: JsonObject, caller: Caller): Promise<Envelope> {
    const kind = !isRead(method, params) ? 'action' : method === 'get_browser_state' ? 'look' : 'read';
    return this.#ask(kind, caller, async (operation) => {
      const reply = await this.#deliver(method, params, operation);
      // A crashed page has nothing left to read. Its own chart lets only a navigation through, and then wants a look.
      if (kind === 'look' && (reply.ok || dataOf(reply).reason === 'PAGE_CRASHED'))
        this.actor.send({ type: 'state.read' });
      if (kind === 'action' && saysUncertain(reply)) this.actor.send({ type: 'outcome.doubted' });
      return reply;
    });
  }

  batch(params: JsonObject, caller: Caller): Promise<Envelope> {
    return this.#ask('batch', caller, async (operation) =>
      this.#jobs.submitted(await this.#deliver('commands', { ...params, async: true }, operation)),
    );
  }

  job(query: JobQuery, caller: Caller): Promise<Envelope> {
    return this.#ask('job', caller, (operation) => this.#jobs.answer(query, operation.caller));
  }

  /** Outside the queue, and without waking the service: for the operation that holds the turn. */
  send(method: string, params: JsonObject, caller: Caller): Promise<Envelope> {
    return this.service.send({ id: this.id, method, params }, caller);
  }

  /** The service keeps the deadline of each request, so waiting in the queue or for a backend does not use it up. */
  async #ask(kind: TaskCallKind, caller: Caller, work: (operation: Operation) => Promise<Envelope>): Promise<Envelope> {
    return this.#session.runtime.calls.ask({
      caller,
      timeoutMs: Number.POSITIVE_INFINITY,
      submit: (id) => this.actor.send({ type: 'call', id, kind }),
      holder: () => this.actor,
      explain: (verdict) => this.#explain(verdict),
      work: (operation) => work({ ...operation, caller: { ...caller, signal: operation.signal } }),
    });
  }

  async #deliver(method: string, params: JsonObject, operation: Operation): Promise<Envelope> {
    const { service, id } = this;
    const { caller } = operation;
    await (this.actor.getSnapshot().matches('starting') ? this.#open(caller) : service.wake?.(caller));
    try {
      const command = (await service.vet?.({ id, method, params }, operation)) ?? { id, method, params };
      if (!isRead(method, params)) operation.beginInput();
      const reply = await service.send(command, caller);
      operation.endInput();
      if (!saysTaskLost(reply)) return reply;
      this.actor.send({ type: 'task.lost' });
      return { ...reply, hint: 'The service has lost this task and its tabs. The next call starts it afresh.' };
    } catch (error) {
      if (error instanceof NotDelivered) operation.endInput();
      throw error;
    }
  }

  /** A task that may be open is asked first, since starting a live id fails. */
  async #open(caller: Caller): Promise<Envelope> {
    const { opened } = this.actor.getSnapshot().context;
    const { browser, headless } = this.#session.runtime.config.service;
    await this.service.wake?.(caller);
    const reused = opened !== 'no' && !saysTaskLost(await this.send('get_url', {}, caller));
    caller.signal.throwIfAborted();
    this.actor.send({ type: 'task.opening' });
    const reply = reused ? success({ id: this.id, reused }) : await this.send('start', { browser, headless }, caller);
    caller.signal.throwIfAborted();
    if (!reply.ok) {
      const why = clip(JSON.stringify(reply.msg ?? reply), 1000);
      throw new BrowserError('BROWSER_UNAVAILABLE', `The service could not start a browser: ${why}. See dsb_health.`);
    }
    this.actor.send({ type: 'task.opened' });
    if (reused || opened !== 'yes') return reply;
    return { ...reply, data: { ...dataOf(reply), recoveredFromMissingInstance: true } };
  }

  #explain(verdict: Verdict): BrowserError | undefined {
    if (verdict === 'stopped') return explainVerdict('session-closed');
    if (verdict === 'held') return this.#jobs.refusal();
    if (verdict === 'queue-full')
      return new BrowserError('LIMIT_EXCEEDED', 'Too many dsb calls are waiting. Let them finish first.');
    if (verdict !== 'unread') return undefined;
    return new BrowserError(
      'OUTCOME_UNKNOWN',
      'This action was not sent, because an earlier one may or may not have happened. Call dsb_state to see what it did, or dsb_close to give the task up.',
    );
  }

  async #cleanUp(): Promise<void> {
    const { owner, runtime } = this.#session;
    const { opened, job } = this.actor.getSnapshot().context;
    const briefly = (): Caller => ({
      signal: AbortSignal.timeout(Math.min(CLEAN_UP_MS, runtime.config.service.timeoutMs)),
      workspace: owner.workspace,
      readOnly: true,
    });
    if (job !== 'none') await this.#jobs.drain(briefly()).catch(ignore);
    if (opened !== 'no') await this.send('close', {}, briefly());
  }
}

export const taskOf = onePer((session: Session) => new Task(session));
