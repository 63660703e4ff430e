// A task's side of its jobs: which ones are its own, and what the service's answers mean for the chart.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Caller } from '../../core/caller.ts';
import { BrowserError, hasCode, messageOf } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { NotDelivered } from '../../drivers/service/contract.ts';
import { dataOf, type Envelope, objectsOf, saysUncertain, success } from '../../drivers/service/envelope.ts';
import type { Task } from './task.ts';

const POLL_MS = 100;
/** A service keeps no more than this. */
const JOBS_LISTED = 50;
const FINAL = ['done', 'failed', 'cancelled'];

export type JobQuery =
  | { jobId: string; cancel?: boolean; includeResult?: boolean }
  | { jobId?: undefined; browserId?: string; clearUnknown?: boolean };

const isOver = ({ status }: JsonObject): boolean => FINAL.some((final) => final === status);

export class TaskJobs {
  readonly #task: Task;
  readonly #own = new Set<string>();
  /** The job that the chart's `job` state is about. Unset while a submission is lost. */
  #latest: string | undefined;

  constructor(task: Task) {
    this.#task = task;
  }

  get #state(): 'none' | 'running' | 'lost' {
    return this.#task.actor.getSnapshot().context.job;
  }

  refusal(): BrowserError {
    if (this.#state === 'lost') {
      return new BrowserError(
        'OUTCOME_UNKNOWN',
        'Not sent: a batch may be running, and nothing is known of it. Call dsb_job without arguments to look for it.',
      );
    }
    return new BrowserError(
      'JOB_RUNNING',
      `Not sent: the job ${this.#latest} has the browser. Call dsb_job with that jobId until it has ended, or cancel it there.`,
    );
  }

  submitted(reply: Envelope): Envelope {
    const { jobId } = dataOf(reply);
    if (typeof jobId === 'string' && jobId) this.#follow(jobId);
    else if (reply.ok || saysUncertain(reply)) {
      this.#task.actor.send({ type: 'job.lost' });
      return { ...reply, hint: 'The batch may be running. Call dsb_job without arguments to look for it.' };
    }
    return reply;
  }

  async answer(query: JobQuery, caller: Caller): Promise<Envelope> {
    try {
      return await (query.jobId === undefined ? this.#recover(query, caller) : this.#observe(query, caller));
    } catch (error) {
      if (!(error instanceof NotDelivered && error.serviceDown) || this.#state === 'none') throw error;
      this.#end('job.vanished');
      throw error.reworded(`${error.detail} The batch ended with the service, and some of its steps may have run.`);
    }
  }

  /** Cancels the running job, and waits until its last step has ended. */
  async drain(caller: Caller): Promise<void> {
    const jobId = this.#latest ?? this.#strayAmong((await this.#list(caller)).jobs);
    if (!jobId) return;
    let reply = await this.#task.send('cancel_job', { jobId }, caller);
    while (reply.ok && !isOver(dataOf(reply))) {
      await sleep(POLL_MS, undefined, { signal: caller.signal });
      reply = await this.#task.send('get_job', { jobId, includeResult: false }, caller);
    }
  }

  #follow(jobId: string): void {
    this.#own.add(jobId);
    this.#latest = jobId;
    this.#task.actor.send({ type: 'job.running' });
  }

  #end(type: 'job.ended' | 'job.vanished'): void {
    this.#latest = undefined;
    this.#task.actor.send({ type });
  }

  async #observe({ jobId, cancel, includeResult }: JobQuery & { jobId: string }, caller: Caller): Promise<Envelope> {
    if (!this.#own.has(jobId)) {
      throw new BrowserError(
        'NOT_FOUND',
        "That job is not this session's. dsb_job without arguments lists those that are.",
      );
    }
    const cancelled = cancel ? await this.#task.send('cancel_job', { jobId }, caller) : undefined;
    if (cancelled?.ok && !isOver(dataOf(cancelled))) return cancelled;
    // The result is always fetched, since a step whose outcome is unknown must hold back the next action.
    // One that is too large to fetch must not hide that the job has ended.
    const reply: Envelope = await this.#task
      .send('get_job', { jobId, includeResult: true }, caller)
      .catch(async (error: unknown) => {
        const unusable = hasCode(error, 'SERVICE_UNAVAILABLE');
        if (!unusable || error instanceof NotDelivered) throw error;
        return {
          ...(await this.#task.send('get_job', { jobId, includeResult: false }, caller)),
          resultError: messageOf(error),
        };
      });
    caller.signal.throwIfAborted();
    const { data: _steps, ...summary } = dataOf(reply);
    const shown = includeResult || !reply.ok ? reply : { ...reply, data: summary };
    if (jobId !== this.#latest || (reply.ok && !isOver(summary))) return shown;
    const result = dataOf(dataOf(reply));
    const known = reply.ok && Array.isArray(result.results) && !objectsOf(result.results).some(saysUncertain);
    this.#end(known ? 'job.ended' : 'job.vanished');
    return known ? shown : { ...shown, hint: 'What the batch did is not fully known. Call dsb_state before acting.' };
  }

  async #list(caller: Caller): Promise<{ reply: Envelope; jobs: JsonObject[] }> {
    const reply = await this.#task.send('list_jobs', { limit: JOBS_LISTED }, caller);
    const id = this.#task.id;
    return {
      reply,
      jobs: objectsOf(dataOf(reply).jobs).filter(({ browserId }) => browserId === id || browserId === `${id}`),
    };
  }

  /** The newest job, if it is one whose submission went unanswered. */
  #strayAmong([newest]: JsonObject[]): string | undefined {
    const jobId = newest?.jobId;
    return typeof jobId === 'string' && !this.#own.has(jobId) ? jobId : undefined;
  }

  async #recover({ browserId, clearUnknown }: JobQuery & { jobId?: undefined }, caller: Caller): Promise<Envelope> {
    const { id } = this.#task;
    if (browserId !== undefined && browserId !== `${id}`) {
      throw new BrowserError(
        'INVALID_INPUT',
        `This session's task is ${id}, and it sees no other's jobs. Leave out browserId.`,
      );
    }
    const { reply, jobs } = await this.#list(caller);
    caller.signal.throwIfAborted();
    const listing = { browserId: id, count: jobs.length, jobs };
    const stray = this.#strayAmong(jobs);
    if (stray) {
      this.#follow(stray);
      return success({ ...listing, adopted: stray, hint: 'Call dsb_job with that jobId for its result.' });
    }
    if (this.#state !== 'lost') return reply.ok ? success(listing) : reply;
    if (clearUnknown) {
      this.#end('job.vanished');
      return success({ ...listing, cleared: true, hint: 'Call dsb_state before acting.' });
    }
    const hint = 'The batch is not among the jobs of the service. To go on without it, pass clearUnknown: true.';
    return reply.ok ? success({ ...listing, hint }) : { ...reply, hint };
  }
}
