import { assign, emit, fromPromise, setup } from 'xstate';
import {
  type CallEvent,
  type CallId,
  callEffects,
  type EffectEvent,
  RELEASE_LIMIT_MS,
  type Verdict,
} from './protocol.ts';

export type BrowserEvent =
  | EffectEvent
  | CallEvent
  /** A session asks for a connected browser. */
  | { type: 'call'; id: CallId }
  | { type: 'used' }
  | { type: 'exited' }
  | { type: 'disconnected' }
  | { type: 'close' }
  /** Like `close`, but for good. */
  | { type: 'stop' };

/** Where `closing` leads. */
type Rest = 'idle' | 'crashed' | 'detached' | 'stopped';

const browserSetup = setup({
  types: {} as {
    context: { waiting: CallId[]; rest: Rest };
    events: BrowserEvent;
    emitted: { type: 'lost'; cause: string };
  },
  actors: {
    connect: fromPromise<void>(async () => {}),
    disconnect: fromPromise<void>(async () => {}),
    /** A person drives or watches, a page holds unsent input, or a write is open. */
    isNeeded: fromPromise<boolean>(async () => false),
  },
  actions: { ...callEffects, watchConnection: () => {} },
  guards: {
    asked: ({ context }) => context.waiting.length > 0,
    needed: ({ event }) => 'output' in event && event.output === true,
    stopping: ({ context }) => context.rest === 'stopped',
    hasCrashed: ({ context }) => context.rest === 'crashed',
    wasCut: ({ context }) => context.rest === 'detached',
  },
  delays: {
    idleTimeout: Number.POSITIVE_INFINITY,
    connectLimit: Number.POSITIVE_INFINITY,
    releaseLimit: RELEASE_LIMIT_MS,
  },
});

const answer = (verdict: Verdict) =>
  browserSetup.enqueueActions(({ context, enqueue }) => {
    for (const id of context.waiting) enqueue({ type: 'settle', params: { id, verdict } });
    enqueue.assign({ waiting: [] });
  });

const restIn = (rest: Rest) => browserSetup.assign({ rest });

/** One launched or attached browser. It starts when asked for, and is closed once nothing has needed it for a while. */
export const browserMachine = browserSetup.createMachine({
  id: 'browser',
  context: { waiting: [], rest: 'idle' },
  initial: 'idle',
  on: {
    call: { actions: assign({ waiting: ({ context, event }) => [...context.waiting, event.id] }) },
    'call.aborted': {
      actions: [
        assign({ waiting: ({ context, event }) => context.waiting.filter((id) => id !== event.id) }),
        { type: 'settle', params: ({ event }) => ({ id: event.id, verdict: 'aborted' }) },
      ],
    },
    stop: '.stopped',
  },
  states: {
    idle: { always: { guard: 'asked', target: 'starting' } },
    starting: {
      entry: restIn('idle'),
      invoke: {
        src: 'connect',
        onDone: 'running',
        onError: { target: 'idle', actions: answer('unreachable') },
      },
      after: { connectLimit: { target: 'closing', actions: answer('unreachable') } },
      on: {
        close: { target: 'closing', actions: answer('detached') },
        stop: { target: 'closing', actions: restIn('stopped') },
      },
    },
    running: {
      // Watched from here on, so that a connection which ended while it was being made is not missed.
      entry: 'watchConnection',
      exit: emit(({ event }) => ({ type: 'lost', cause: event.type })),
      always: { guard: 'asked', target: '.recentlyUsed', actions: answer('result') },
      on: {
        used: '.recentlyUsed',
        exited: { target: 'closing', actions: restIn('crashed') },
        disconnected: { target: 'closing', actions: restIn('detached') },
        close: 'closing',
        stop: { target: 'closing', actions: restIn('stopped') },
      },
      initial: 'recentlyUsed',
      states: {
        recentlyUsed: { after: { idleTimeout: 'unused' } },
        unused: {
          invoke: {
            src: 'isNeeded',
            onDone: [{ guard: 'needed', target: 'recentlyUsed' }, { target: '#browser.closing' }],
            onError: 'recentlyUsed',
          },
        },
      },
    },
    /** A lost browser passes through here too: its process holds the profile until it has really exited. */
    closing: {
      invoke: { src: 'disconnect', onDone: 'closed', onError: 'closed' },
      after: { releaseLimit: 'closed' },
      on: { stop: { actions: restIn('stopped') } },
    },
    closed: {
      always: [
        { guard: 'stopping', target: 'stopped' },
        { guard: 'hasCrashed', target: 'crashed' },
        { guard: 'wasCut', target: 'detached' },
        { target: 'idle' },
      ],
    },
    detached: { always: { guard: 'asked', target: 'starting' } },
    crashed: { always: { guard: 'asked', target: 'starting' } },
    stopped: { type: 'final', entry: answer('session-closed') },
  },
});
