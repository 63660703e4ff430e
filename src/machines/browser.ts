import { assign, fromPromise, setup } from 'xstate';
import { type CallEvent, type CallId, callEffects, type EffectEvent, type Verdict } from './protocol.ts';

export type BrowserEvent =
  | EffectEvent
  | CallEvent
  /** A session asks for a connected browser. */
  | { type: 'call'; id: CallId }
  | { type: 'used' }
  | { type: 'exited' }
  | { type: 'disconnected' }
  | { type: 'close' };

const browserSetup = setup({
  types: {} as { context: { waiting: CallId[] }; events: BrowserEvent },
  actors: {
    connect: fromPromise<void>(async () => {}),
    disconnect: fromPromise<void>(async () => {}),
    /** A person drives or watches, a page holds unsent input, or a write is open. */
    isNeeded: fromPromise<boolean>(async () => false),
  },
  actions: { ...callEffects, announceLoss: () => {} },
  guards: { asked: ({ context }) => context.waiting.length > 0 },
  delays: { idleTimeout: Number.POSITIVE_INFINITY },
});

const answer = (verdict: Verdict) =>
  browserSetup.enqueueActions(({ context, enqueue }) => {
    for (const id of context.waiting) enqueue({ type: 'settle', params: { id, verdict } });
    enqueue.assign({ waiting: [] });
  });

/** One launched or attached browser. It starts when asked for, and is closed once nothing has needed it for a while. */
export const browserMachine = browserSetup.createMachine({
  id: 'browser',
  context: { waiting: [] },
  initial: 'idle',
  on: {
    call: { actions: assign({ waiting: ({ context, event }) => [...context.waiting, event.id] }) },
    'call.aborted': {
      actions: [
        assign({ waiting: ({ context, event }) => context.waiting.filter((id) => id !== event.id) }),
        { type: 'settle', params: ({ event }) => ({ id: event.id, verdict: 'aborted' }) },
      ],
    },
  },
  states: {
    idle: { always: { guard: 'asked', target: 'starting' } },
    starting: {
      invoke: {
        src: 'connect',
        onDone: 'running',
        onError: { target: 'idle', actions: answer('unreachable') },
      },
      on: { close: { target: 'closing', actions: answer('detached') } },
    },
    running: {
      exit: 'announceLoss',
      always: { guard: 'asked', target: '.recentlyUsed', actions: answer('result') },
      on: { used: '.recentlyUsed', exited: 'crashed', disconnected: 'detached', close: 'closing' },
      initial: 'recentlyUsed',
      states: {
        recentlyUsed: { after: { idleTimeout: 'unused' } },
        unused: {
          invoke: {
            src: 'isNeeded',
            onDone: [{ guard: ({ event }) => event.output, target: 'recentlyUsed' }, { target: '#browser.closing' }],
            onError: 'recentlyUsed',
          },
        },
      },
    },
    detached: { always: { guard: 'asked', target: 'starting' } },
    crashed: { always: { guard: 'asked', target: 'starting' } },
    closing: { invoke: { src: 'disconnect', onDone: 'idle', onError: 'idle' } },
  },
});
