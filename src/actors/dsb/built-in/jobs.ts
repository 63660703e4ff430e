import { z } from 'zod';
import type { Caller } from '../../../core/caller.ts';
import { BrowserError } from '../../../core/errors.ts';
import type { JsonObject } from '../../../core/json.ts';
import { dataOf, type Envelope, success } from '../../../drivers/service/envelope.ts';
import { parseBatch, runBatch } from './batch.ts';
import { toFailure } from './failures.ts';
import { count, flag, parseParams } from './method.ts';
import type { ServedTask } from './served-task.ts';

const JOBS_KEPT = 50;

interface Job {
  jobId: string;
  task: ServedTask;
  steps: number;
  startedAt: number;
  cancel: AbortController;
  /** Aborts the step under way too. */
  kill: AbortController;
  ended: Promise<void>;
  result?: { reply: Envelope; finishedAt: number };
}

function describe({ jobId, task, steps, startedAt, cancel, result }: Job): object {
  const ending =
    result && dataOf(result.reply).stopReason === 'cancelled' ? 'cancelled' : result?.reply.ok ? 'done' : 'failed';
  return {
    jobId,
    method: 'commands',
    browserId: `${task.id}`,
    status: result ? ending : 'running',
    startedAt,
    steps,
    cancelRequested: cancel.signal.aborted,
    finishedAt: result?.finishedAt,
    durationMs: result && result.finishedAt - startedAt,
    error: result?.reply.msg,
  };
}

/** The batches that run in the background, one at a time per task. */
export class Jobs {
  readonly #jobs = new Map<string, Job>();
  #made = 0;

  submit(task: ServedTask, params: JsonObject, caller: Caller, whole: boolean): Promise<Envelope> | Envelope {
    const batch = parseBatch(params);
    const all = [...this.#jobs.values()];
    const running = all.find((job) => job.task === task && !job.result);
    if (running)
      throw new BrowserError('JOB_RUNNING', `The job ${running.jobId} of this task is still running. No step ran.`);
    const [cancel, kill] = [new AbortController(), new AbortController()];
    if (!batch.async) return runBatch(task, batch, caller, cancel.signal, whole);
    const startedAt = Date.now();
    // A host can put a question to the person only during a call, and the job outlives the one that submitted it.
    const unattended = { signal: kill.signal, workspace: caller.workspace, readOnly: caller.readOnly };
    const ended = runBatch(task, batch, unattended, cancel.signal, whole)
      .catch((error: unknown) => toFailure(error))
      .then((reply) => {
        job.result = { reply, finishedAt: Date.now() };
      });
    const job: Job = {
      jobId: `job-${startedAt}-${++this.#made}`,
      task,
      steps: batch.steps.length,
      startedAt,
      cancel,
      kill,
      ended,
    };
    this.#jobs.set(job.jobId, job);
    const oldest = all.find(({ result }) => result);
    if (oldest && this.#jobs.size > JOBS_KEPT) this.#jobs.delete(oldest.jobId);
    return success({ jobId: job.jobId, status: 'running', browserId: `${task.id}` });
  }

  get(params: JsonObject): Envelope {
    const job = this.#find(params);
    const { includeResult } = parseParams({ includeResult: flag.default(true) }, params);
    const { ok, msg, data }: JsonObject = (includeResult && job.result?.reply) || {};
    return success({ ...describe(job), ok, msg, data });
  }

  cancel(params: JsonObject): Envelope {
    const job = this.#find(params);
    if (!job.result) job.cancel.abort();
    return success(describe(job));
  }

  list(params: JsonObject): Envelope {
    const { limit } = parseParams({ limit: count.default(20) }, params);
    const jobs = [...this.#jobs.values()].reverse().slice(0, limit).map(describe);
    return success({ count: jobs.length, jobs });
  }

  /** Ends the jobs of one task, or all, wherever they are. */
  async stop(task?: ServedTask): Promise<void> {
    const jobs = [...this.#jobs.values()].filter((job) => !task || job.task === task);
    for (const { kill } of jobs) kill.abort();
    await Promise.all(jobs.map(({ ended }) => ended));
  }

  #find(params: JsonObject): Job {
    const job = this.#jobs.get(parseParams({ jobId: z.string() }, params).jobId);
    if (job) return job;
    throw new BrowserError(
      'INVALID_INPUT',
      `There is no such job. The latest ${JOBS_KEPT} are kept, until the service stops.`,
    );
  }
}
