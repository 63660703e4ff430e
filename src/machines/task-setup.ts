// The task chart's vocabulary and bookkeeping. The chart itself is in task.ts.
import { fromPromise, setup } from 'xstate';
import {
  type CallEvent,
  type CallId,
  callEffects,
  DRAIN_LIMIT_MS,
  type EffectEvent,
  type Verdict,
} from './protocol.ts';

export type TaskCallKind =
  | 'start'
  | 'close'
  /** Reads the page's state, which is the way out of `outcome-unknown`. */
  | 'look'
  | 'read'
  | 'action'
  /** Submits a batch, which becomes a job. */
  | 'batch'
  /** Asks after a job, cancels it or looks for it. */
  | 'job';

interface TaskCall {
  id: CallId;
  kind: TaskCallKind;
}

interface TaskFacts {
  /** `maybe`: a start went unanswered, or the service has said that it lost the task. */
  opened: 'no' | 'maybe' | 'yes';
  /** `lost`: a batch may be running, and nothing is known of it. */
  job: 'none' | 'running' | 'lost';
  /** An action's outcome is unknown, and nobody has read the state since. */
  unread: boolean;
  disposed: boolean;
}

interface TaskContext extends TaskFacts {
  maxQueue: number;
  queue: TaskCall[];
  current: TaskCall | undefined;
}

export type TaskEvent =
  | EffectEvent
  | CallEvent
  | ({ type: 'call' } & TaskCall)
  | { type: 'task.opening' | 'task.opened' | 'task.lost' | 'task.closed' }
  | { type: 'state.read' | 'outcome.doubted' }
  /** `job.vanished`: it is over, and what it did is not known. */
  | { type: 'job.running' | 'job.lost' | 'job.ended' | 'job.vanished' }
  | { type: 'dispose' }
  /** Raised to stop the running operation. */
  | { type: 'interrupted'; by: Verdict };

/** Why a call may not run. Applied when it arrives, and again to the whole queue whenever a fact changes. */
function refusalOf(kind: TaskCallKind, { disposed, job, unread }: TaskFacts): Verdict | undefined {
  if (disposed) return 'session-closed';
  if (kind === 'job') return undefined;
  if (job === 'running') return 'held';
  if (kind !== 'action' && kind !== 'batch') return undefined;
  if (job === 'lost') return 'held';
  return unread ? 'unread' : undefined;
}

const isCurrent = ({ context, event }: { context: TaskContext; event: TaskEvent }): boolean =>
  'id' in event && event.id === context.current?.id;

export const taskSetup = setup({
  types: {} as { context: TaskContext; events: TaskEvent },
  actors: { cleanUp: fromPromise<void>(async () => {}) },
  actions: callEffects,
  delays: { drainLimit: DRAIN_LIMIT_MS },
  guards: {
    isCurrent,
    failed: (moment) => isCurrent(moment) && moment.event.type === 'call.finished' && !moment.event.ok,
    hasWork: ({ context }) => context.queue.length > 0,
    needsStart: ({ context: { queue, opened } }) =>
      queue
        .slice(0, 1)
        .some(({ kind }) => kind === 'start' || (opened !== 'yes' && kind !== 'close' && kind !== 'job')),
    disposed: ({ context }) => context.disposed,
    hasJob: ({ context }) => context.job !== 'none',
    jobIsLost: ({ context }) => context.job === 'lost',
    unread: ({ context }) => context.unread,
    opened: ({ context }) => context.opened === 'yes',
  },
});

export const admit = taskSetup.enqueueActions(({ context, event, enqueue }) => {
  if (event.type !== 'call') return;
  const { id, kind } = event;
  const verdict = refusalOf(kind, context) ?? (context.queue.length >= context.maxQueue ? 'queue-full' : undefined);
  if (verdict) enqueue({ type: 'settle', params: { id, verdict } });
  else enqueue.assign({ queue: [...context.queue, { id, kind }] });
});

export const withdraw = taskSetup.enqueueActions(({ context, event, enqueue }) => {
  if (event.type !== 'call.aborted') return;
  if (event.id === context.current?.id) return enqueue.raise({ type: 'interrupted', by: 'aborted' });
  if (!context.queue.some(({ id }) => id === event.id)) return;
  enqueue.assign({ queue: context.queue.filter(({ id }) => id !== event.id) });
  enqueue({ type: 'settle', params: { id: event.id, verdict: 'aborted' } });
});

/** Records facts, and refuses the queued calls that they rule out. */
export const note = (facts: Partial<TaskFacts> | ((context: TaskContext) => Partial<TaskFacts>)) =>
  taskSetup.enqueueActions(({ context, enqueue }) => {
    const next = { ...context, ...(typeof facts === 'function' ? facts(context) : facts) };
    const refused = context.queue.flatMap(({ id, kind }) => {
      const verdict = refusalOf(kind, next);
      return verdict ? [{ id, verdict }] : [];
    });
    enqueue.assign({ ...next, queue: context.queue.filter(({ kind }) => !refusalOf(kind, next)) });
    for (const params of refused) enqueue({ type: 'settle', params });
  });

export const noteLostReply = note(({ current }) => (current?.kind === 'batch' ? { job: 'lost' } : { unread: true }));

export const runNext = taskSetup.enqueueActions(({ context, enqueue }) => {
  const [current, ...queue] = context.queue;
  enqueue.assign({ current, queue });
  if (current) enqueue({ type: 'run', params: { id: current.id } });
});

export const permitCurrent = taskSetup.enqueueActions(({ context: { current }, enqueue }) => {
  if (current) enqueue({ type: 'permit', params: { id: current.id } });
});

/** Without a verdict, the call ends as what interrupted it, or else with its result. */
export const settleCurrent = (verdict?: Verdict) =>
  taskSetup.enqueueActions(({ context: { current }, event, enqueue }) => {
    const cause = event.type === 'interrupted' ? event.by : 'result';
    if (current) enqueue({ type: 'settle', params: { id: current.id, verdict: verdict ?? cause, cause } });
  });
