import { raise } from 'xstate';
import {
  admit,
  note,
  noteLostReply,
  permitCurrent,
  runNext,
  settleCurrent,
  taskSetup,
  withdraw,
} from './task-setup.ts';

const MAX_QUEUED_CALLS = 200;

const takeNext = [
  { guard: 'disposed', target: '#task.closing' },
  { guard: 'needsStart', target: '#task.starting', actions: runNext },
  { guard: 'hasWork', target: '#task.running', actions: runNext },
] as const;

const endCall = {
  'call.finished': { guard: 'isCurrent', target: '#task.resting', actions: settleCurrent() },
  interrupted: { target: '#task.draining', actions: settleCurrent() },
} as const;

/**
 * One session's task on a dsb service. Commands run one at a time, in order. An action goes out only in
 * `running.sent`, and every way out of there but a reply leads to `outcome-unknown`, or to `job.lost` for a batch.
 */
export const taskMachine = taskSetup.createMachine({
  id: 'task',
  context: {
    maxQueue: MAX_QUEUED_CALLS,
    queue: [],
    current: undefined,
    opened: 'no',
    job: 'none',
    unread: false,
    disposed: false,
  },
  initial: 'idle',
  on: {
    call: { actions: admit },
    'call.aborted': { actions: withdraw },
    dispose: { actions: [note({ disposed: true }), raise({ type: 'interrupted', by: 'session-closed' })] },
  },
  states: {
    idle: { always: takeNext },
    ready: { always: takeNext },
    'outcome-unknown': { always: takeNext },
    job: {
      initial: 'running',
      always: takeNext,
      states: { running: {}, lost: {} },
    },
    resting: {
      entry: taskSetup.assign({ current: undefined }),
      always: [
        { guard: 'jobIsLost', target: 'job.lost' },
        { guard: 'hasJob', target: 'job.running' },
        { guard: 'unread', target: 'outcome-unknown' },
        { guard: 'opened', target: 'ready' },
        { target: 'idle' },
      ],
    },
    /** The call that needs the task opens it first. */
    starting: {
      on: {
        ...endCall,
        'task.opening': { actions: note({ opened: 'maybe' }) },
        'task.opened': { target: 'running', actions: note({ opened: 'yes' }) },
      },
    },
    running: {
      initial: 'preparing',
      on: {
        ...endCall,
        'state.read': { actions: note({ unread: false }) },
        'outcome.doubted': { actions: note({ unread: true }) },
        'task.lost': {
          actions: note(({ job, unread }) => ({ opened: 'maybe', job: 'none', unread: unread || job !== 'none' })),
        },
        'task.closed': { actions: note({ opened: 'no', job: 'none', unread: false }) },
        'job.running': { actions: note({ job: 'running' }) },
        'job.lost': { actions: note({ job: 'lost' }) },
        'job.ended': { actions: note({ job: 'none' }) },
        'job.vanished': { actions: note({ job: 'none', unread: true }) },
      },
      states: {
        preparing: { on: { 'input.sending': { guard: 'isCurrent', target: 'sent', actions: permitCurrent } } },
        sent: {
          on: {
            'input.settled': { guard: 'isCurrent', target: 'preparing' },
            'call.finished': {
              guard: 'failed',
              target: '#task.resting',
              actions: [settleCurrent('unknown'), noteLostReply],
            },
            interrupted: { target: '#task.draining', actions: [settleCurrent('unknown'), noteLostReply] },
          },
        },
      },
    },
    /** The caller has its answer, but the next call waits until the request has really ended. */
    draining: {
      on: { 'call.finished': { guard: 'isCurrent', target: 'resting' } },
      after: { drainLimit: 'resting' },
    },
    closing: { invoke: { src: 'cleanUp', onDone: 'closed', onError: 'closed' } },
    closed: { type: 'final' },
  },
});
