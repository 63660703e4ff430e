// The tools that manage the task, its jobs and the service.
import { z } from 'zod';
import { BrowserError, toBrowserError } from '../../core/errors.ts';
import { dataOf, type Envelope, failure, objectsOf, success, toJsonObject } from '../../drivers/service/envelope.ts';
import { MANAGING, MAX_BATCH_STEPS, toWireSteps } from '../../drivers/service/methods.ts';
import { flag, optional, word } from '../browser/common.ts';
import type { ToolCall } from '../tool.ts';
import { anyObject, dsbTool, pageMethod, select, taskFor, textual } from './common.ts';

const BACKEND_ACTIONS = ['status', 'inspect', 'prepare', 'start', 'update', 'restart'] as const;

async function manageBackend(
  action: (typeof BACKEND_ACTIONS)[number],
  { runtime, caller }: ToolCall,
): Promise<Envelope> {
  const { config } = runtime;
  const checks = action === 'prepare' || action === 'update';
  const { backendOf, browserFor } = await import('../../actors/dsb/backend.ts');
  const backend = config.baseUrl ? backendOf(runtime) : undefined;
  const facts = (): object =>
    backend?.report ?? { state: 'built-in', hint: 'Without baseUrl the service is built in, and has no process.' };
  try {
    if (action === 'start') await backend?.bringUp('start', caller);
    if (action === 'restart') await backend?.restart(caller);
    if (action === 'inspect') await backend?.probe(caller.signal);
    const result = checks ? { command: backend?.command, browser: browserFor(config) } : undefined;
    return success({ action, status: action === 'status' ? (backend?.status ?? 'idle') : 'done', result, ...facts() });
  } catch (thrown) {
    caller.signal.throwIfAborted();
    const { message } = toBrowserError(thrown);
    return failure(message, { action, status: 'failed', ...facts(), error: message });
  }
}

export const taskTools = [
  dsbTool('health', {
    description: 'Whether the browser service answers. Starts nothing.',
    effect: 'read',
    input: {},
    async run(_, call) {
      const { service, id, actor } = await taskFor(call);
      const health = await service.info('health', call.caller);
      const tasks = await service
        .info('tasks', call.caller)
        .then(dataOf, (error: unknown) => toJsonObject({ probeError: toBrowserError(error).message }));
      const { count, launching, browser, probeError } = tasks;
      // Other sessions' addresses and titles are theirs.
      const own = objectsOf(tasks.tasks).filter((task) => task.id === id || task.id === `${id}`);
      const task = { id, state: actor.getSnapshot().value };
      const data = {
        ...dataOf(health),
        health: health.data,
        task,
        tasks: own,
        taskCount: count,
        launching,
        browser,
        probeErrors: probeError && [probeError],
      };
      return { ...health, data: toJsonObject(data) };
    },
  }),
  dsbTool('backend', {
    description: 'Manage the local service at baseUrl. prepare and update only check that it can run.',
    effect: 'action',
    input: { action: word(BACKEND_ACTIONS) },
    run: ({ action }, call) => manageBackend(action, call),
  }),
  dsbTool('methods', {
    description: 'The methods that the service has for dsb_command and dsb_batch, or those whose name holds filter.',
    effect: 'read',
    input: { filter: optional(z.string()) },
    async run({ filter = '' }, call) {
      const { service } = await taskFor(call);
      await service.wake?.(call.caller);
      const reply = await service.info('methods', call.caller);
      const listed = dataOf(reply).methods;
      if (!Array.isArray(listed)) return reply;
      const methods = listed.filter(
        (name) => typeof name === 'string' && !MANAGING.has(name) && name.includes(filter.trim().toLowerCase()),
      );
      return success({ count: methods.length, methods });
    },
  }),
  dsbTool('start', {
    description: "Start or reuse this session's browser task. Any other dsb tool does so too.",
    effect: 'action',
    input: {},
    run: async (_, call) => (await taskFor(call)).start(call.caller),
  }),
  dsbTool('close', {
    description: "Close this session's task and its tabs.",
    effect: 'action',
    input: {},
    run: async (_, call) => (await taskFor(call)).close(call.caller),
  }),
  dsbTool('batch', {
    description:
      'Run commands in order, as a job; follow it with dsb_job. expect is checked after its step: {js, and one of equals, notEquals, min, max, contains, truthy}.',
    effect: 'action',
    input: {
      commands: z
        .array(z.strictObject({ method: z.string(), params: optional(anyObject), expect: optional(anyObject) }))
        .min(1)
        .max(MAX_BATCH_STEPS),
      stopOnError: optional(flag),
    },
    async run({ commands, stopOnError = true }, call) {
      const steps = commands.map(({ method, params = {}, expect }) => ({
        method: pageMethod(method),
        params: toJsonObject(params),
        expect: expect && toJsonObject(expect),
      }));
      const stops = { stopOnError, ...(steps.some(({ expect }) => expect) && { stopOnExpectFailure: stopOnError }) };
      return (await taskFor(call)).batch({ commands: toWireSteps(steps), ...stops }, call.caller);
    },
  }),
  dsbTool('job', {
    description:
      "A job's status, with includeResult its steps, or cancel it. Other dsb tools are refused until this has seen it end. Without jobId: list this task's jobs, and find a lost batch.",
    effect: 'action',
    input: {
      jobId: optional(z.string().trim().min(1)),
      cancel: optional(flag),
      includeResult: optional(flag),
      browserId: optional(textual(z.string().trim())),
      clearUnknown: optional(flag),
      select,
    },
    async run({ jobId, cancel, includeResult, browserId, clearUnknown, select }, call) {
      if (jobId ? browserId || clearUnknown : cancel) {
        throw new BrowserError(
          'INVALID_INPUT',
          'cancel goes with jobId; browserId and clearUnknown go without it. Nothing was done.',
        );
      }
      const query = jobId
        ? { jobId, cancel, includeResult: includeResult ?? Boolean(select) }
        : { browserId, clearUnknown };
      return (await taskFor(call)).job(query, call.caller);
    },
  }),
];
