import { assign, enqueueActions, setup } from 'xstate';
import { type CallEvent, type CallId, callEffects, DRAIN_LIMIT_MS } from './protocol.ts';

export type SerializerEvent = CallEvent | { type: 'call'; id: CallId };

/** Turns at a resource with one global cursor: the playwright-cli daemon, or the keyboard of a Desktop window. */
export const serializerMachine = setup({
  types: {} as { context: { queue: CallId[]; current: CallId | undefined }; events: SerializerEvent },
  actions: callEffects,
  guards: {
    isCurrent: ({ context, event }) => event.id === context.current,
    hasQueue: ({ context }) => context.queue.length > 0,
  },
  delays: { drainLimit: DRAIN_LIMIT_MS },
}).createMachine({
  id: 'serializer',
  context: { queue: [], current: undefined },
  initial: 'idle',
  on: {
    call: { actions: assign({ queue: ({ context, event }) => [...context.queue, event.id] }) },
    'call.aborted': {
      actions: [
        assign({ queue: ({ context, event }) => context.queue.filter((id) => id !== event.id) }),
        { type: 'settle', params: ({ event }) => ({ id: event.id, verdict: 'aborted' }) },
      ],
    },
  },
  states: {
    idle: {
      entry: assign({ current: undefined }),
      always: { guard: 'hasQueue', target: 'running' },
    },
    running: {
      entry: enqueueActions(
        ({
          context: {
            queue: [current, ...queue],
          },
          enqueue,
        }) => {
          enqueue.assign({ current, queue });
          if (current !== undefined) enqueue({ type: 'run', params: { id: current } });
        },
      ),
      on: {
        'call.finished': {
          guard: 'isCurrent',
          target: 'idle',
          actions: { type: 'settle', params: ({ event }) => ({ id: event.id, verdict: 'result' }) },
        },
        'call.aborted': {
          guard: 'isCurrent',
          target: 'draining',
          actions: { type: 'settle', params: ({ event }) => ({ id: event.id, verdict: 'aborted' }) },
        },
      },
    },
    /** The next turn waits until the aborted one has let go of the resource. */
    draining: {
      on: { 'call.finished': { guard: 'isCurrent', target: 'idle' } },
      after: { drainLimit: 'idle' },
    },
  },
});
