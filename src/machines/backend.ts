import { fromPromise, setup } from 'xstate';

export type BackendEvent =
  /** A command needs the service. Unlike `start`, it does not try again after a failed start. */
  { type: 'needed' } | { type: 'start' | 'restart' | 'process.exited' | 'dispose' };

/** A dsb service on this machine. `halt` ends only the process that `launch` started. */
export const backendMachine = setup({
  types: {} as { events: BackendEvent },
  actors: {
    /** Rejects unless a healthy service answers. */
    probe: fromPromise<void>(async () => {}),
    /** Resolves once the new process is healthy. */
    launch: fromPromise<void>(async () => {}),
    halt: fromPromise<void>(async () => {}),
  },
}).createMachine({
  id: 'backend',
  initial: 'idle',
  on: { dispose: '.closing' },
  states: {
    idle: { on: { needed: 'probing', start: 'probing' } },
    probing: { tags: 'busy', invoke: { src: 'probe', onDone: 'reused', onError: 'starting' } },
    /** Somebody else's process, whose end we would not hear of. */
    reused: { tags: 'up', on: { needed: 'probing', start: 'probing' } },
    starting: { tags: 'busy', invoke: { src: 'launch', onDone: 'running', onError: 'abandoning' } },
    running: { tags: 'up', on: { 'process.exited': 'idle', restart: 'restarting' } },
    restarting: { tags: 'busy', invoke: { src: 'halt', onDone: 'starting', onError: 'failed' } },
    abandoning: { tags: 'busy', invoke: { src: 'halt', onDone: 'failed', onError: 'failed' } },
    failed: { on: { needed: 'rechecking', start: 'probing' } },
    /** The person may have started the service by hand since. */
    rechecking: { tags: 'busy', invoke: { src: 'probe', onDone: 'reused', onError: 'failed' } },
    closing: { invoke: { src: 'halt', onDone: 'closed', onError: 'closed' }, on: { dispose: {} } },
    closed: { type: 'final' },
  },
});
