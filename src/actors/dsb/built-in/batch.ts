import { z } from 'zod';
import type { Caller } from '../../../core/caller.ts';
import { BrowserError, toBrowserError } from '../../../core/errors.ts';
import type { JsonObject } from '../../../core/json.ts';
import {
  dataOf,
  type Envelope,
  failure,
  saysUncertain,
  success,
  toJsonObject,
} from '../../../drivers/service/envelope.ts';
import { type BatchStep, fromWireSteps, isRead, MAX_BATCH_STEPS } from '../../../drivers/service/methods.ts';
import { methodNamed, runCommand } from './commands.ts';
import { parseExpect } from './expect.ts';
import { count, flag, parseParams } from './method.ts';
import type { ServedTask } from './served-task.ts';
import { Turn } from './turn.ts';

const shape = {
  commands: z
    .array(z.record(z.string(), z.record(z.string(), z.unknown()).nullable()))
    .min(1)
    .max(MAX_BATCH_STEPS),
  stopOnError: flag.default(true),
  stopOnExpectFailure: flag.default(false),
  maxDurationMs: count.optional(),
  async: flag.default(false),
};

export interface Batch extends Omit<z.output<z.ZodObject<typeof shape>>, 'commands'> {
  steps: (BatchStep & { check: ReturnType<typeof parseExpect> | undefined })[];
}

/** A batch whose methods and assertions have all been checked before its first step runs. */
export function parseBatch(params: JsonObject): Batch {
  const { commands: _, ...options } = parseParams(shape, params);
  const steps = fromWireSteps(params).map((step, index) => {
    try {
      if (!step.method) throw new BrowserError('INVALID_INPUT', 'It must name exactly one method.');
      methodNamed(step.method);
      return { ...step, check: step.expect && parseExpect(step.expect) };
    } catch (thrown) {
      const error = toBrowserError(thrown);
      throw error.reworded(`Step ${index}: ${error.detail} No step ran.`);
    }
  });
  return { ...options, steps };
}

/** `cancelled` acts between steps. It cuts a read short, such as a wait, but never an action. */
export async function runBatch(
  task: ServedTask,
  batch: Batch,
  caller: Caller,
  cancelled: AbortSignal,
  whole: boolean,
): Promise<Envelope> {
  const end = performance.now() + (batch.maxDurationMs || Number.POSITIVE_INFINITY);
  const reader = { ...caller, signal: AbortSignal.any([caller.signal, cancelled]) };
  const results: JsonObject[] = [];
  let expectFailed = 0;
  let stopReason: string | undefined;
  for (const [index, step] of batch.steps.entries()) {
    if (reader.signal.aborted) stopReason = 'cancelled';
    else if (performance.now() >= end) stopReason = 'maxDurationMs';
    if (stopReason) break;
    const reads = isRead(step.method, step.params);
    const reply = await runCommand(task, step, reads ? reader : caller, whole);
    if (reads && !reply.ok && reader.signal.aborted) {
      stopReason = 'cancelled';
      break;
    }
    const { ok, msg } = reply;
    const data = dataOf(reply);
    const expectResult = ok ? await step.check?.(new Turn(task, caller, whole)) : undefined;
    const error = ok
      ? undefined
      : { code: data.errorCode, message: msg, retryable: data.retryable, retryAfterMs: data.retryAfterMs };
    results.push(toJsonObject({ index, command: step.method, ok, data, msg, error, expectResult }));
    if (expectResult?.passed === false) expectFailed++;
    // Whatever stopOnError says: a later step could read the state and so unlock a repeat that nobody has looked at.
    if (saysUncertain(reply) || expectResult?.outcomeUnknown) stopReason = 'outcomeUnknown';
    else if (!ok && batch.stopOnError) stopReason = 'error';
    else if (expectResult?.passed === false && batch.stopOnExpectFailure) stopReason = 'expectFailed';
    else if (data.actionStatus === 'pending' && !isRead(batch.steps[index + 1]?.method ?? 'wait'))
      stopReason = 'pending';
    if (stopReason) break;
  }
  const failed = results.filter(({ ok }) => !ok).length;
  const summary = {
    count: results.length,
    succeeded: results.length - failed,
    failed,
    expectFailed,
    stopped: stopReason !== undefined,
    stopReason,
    outcomeUnknown: stopReason === 'outcomeUnknown' || undefined,
    results,
  };
  if (failed + expectFailed === 0 && (!stopReason || stopReason === 'cancelled')) return success(summary);
  const why =
    stopReason === 'pending' ? ' The last one is still unanswered: wait for its result, then send the rest.' : '';
  return failure(
    `${results.length} of ${batch.steps.length} steps ran. Failed: ${failed}. Unmet expectations: ${expectFailed}.${why}`,
    summary,
  );
}
