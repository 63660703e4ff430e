import { raise } from 'xstate';
import {
  addCloser,
  admit,
  answerClosers,
  forgetCurrent,
  hold,
  letGo,
  note,
  noteLook,
  permitCurrent,
  refuseCloser,
  refuseQueue,
  retire,
  runNext,
  settleCurrent,
  withdraw,
} from './page-actions.ts';
import { pageSetup } from './page-setup.ts';

const interruptForClose = pageSetup.raise({ type: 'interrupted', by: 'closed' });

/** Whether the tab can be reached. An operation that loses its tab is left to report that itself. */
const link = pageSetup.createStateConfig({
  initial: 'starting',
  on: {
    close: [{ guard: 'mayClose', target: '.closing', actions: addCloser }, { actions: refuseCloser }],
    'link.closed': '.closed',
  },
  states: {
    starting: {
      invoke: {
        src: 'attach',
        input: ({ context }) => ({ pageId: context.pageId }),
        onDone: 'attached',
        onError: { target: 'detached', actions: refuseQueue('unreachable') },
      },
      on: { 'link.detached': 'detached' },
    },
    attached: {
      entry: note({ linked: true, crashed: false }),
      on: { 'link.detached': 'detached', 'link.crashed': 'crashed' },
    },
    detached: {
      entry: [refuseQueue('detached'), note({ linked: false, crashed: false }), raise({ type: 'dialog.closed' })],
      always: { guard: 'hasQueue', target: 'starting' },
    },
    crashed: {
      // Calls queued for the old document are refused, navigations too: only one sent knowingly revives the page.
      entry: [refuseQueue('crashed'), note({ crashed: true }), raise({ type: 'dialog.closed' })],
      on: { 'link.revived': 'attached', 'link.detached': 'detached' },
    },
    closing: {
      entry: [note({ closing: true }), interruptForClose],
      invoke: {
        src: 'release',
        input: ({ context, event }) => ({ pageId: context.pageId, keepTab: event.type === 'close' && event.keepTab }),
        onDone: 'closed',
        onError: { target: 'closed', actions: answerClosers('unreachable') },
      },
      after: { releaseLimit: { target: 'closed', actions: answerClosers('unreachable') } },
      on: { close: { actions: addCloser } },
    },
    closed: {
      entry: note({ closing: true }),
      on: { close: { actions: [addCloser, answerClosers('result'), interruptForClose] }, 'link.closed': {} },
      initial: 'finishing',
      states: {
        finishing: { always: { guard: 'atRest', target: 'gone' }, after: { lastWord: { actions: interruptForClose } } },
        gone: {
          entry: [
            answerClosers('result'),
            { type: 'announceClosed', params: ({ context }) => ({ pageId: context.pageId }) },
          ],
        },
      },
    },
  },
});

const admitNext = { guard: 'hasWork', target: 'running' } as const;

/**
 * One call at a time, in order. A call leaves the queue once and never returns to it. Input is sent only in
 * `running.sent`, and every way out of there but a known result leads to `outcome-unknown`.
 */
const activity = pageSetup.createStateConfig({
  id: 'activity',
  initial: 'idle',
  on: {
    call: { actions: admit },
    'call.aborted': { actions: withdraw },
    'dialog.opened': { actions: note({ dialogOpen: true }) },
    'dialog.closed': { actions: note({ dialogOpen: false }) },
    'write.opened': { actions: hold },
    'write.answered': { actions: letGo },
  },
  states: {
    idle: {
      always: [{ guard: 'dialogOpen', target: 'dialog' }, { guard: 'unread', target: 'outcome-unknown' }, admitNext],
    },
    dialog: {
      always: [{ guard: 'dialogClosed', target: 'idle' }, admitNext],
    },
    'outcome-unknown': {
      always: [{ guard: 'dialogOpen', target: 'dialog' }, admitNext],
    },
    running: {
      entry: runNext,
      initial: 'preparing',
      on: {
        'call.finished': {
          guard: 'isCurrent',
          target: 'idle',
          actions: [noteLook, settleCurrent('result'), forgetCurrent],
        },
      },
      states: {
        preparing: {
          on: {
            'input.sending': [
              { guard: 'personDrives', target: '#activity.draining', actions: settleCurrent('human') },
              { guard: 'repeatsHeldWrite', target: '#activity.draining', actions: settleCurrent('held') },
              { guard: 'isCurrent', target: 'sent', actions: permitCurrent },
            ],
            interrupted: {
              guard: 'stopsCurrent',
              target: '#activity.draining',
              actions: settleCurrent(),
            },
          },
        },
        sent: {
          on: {
            'input.settled': { guard: 'isCurrent', target: 'preparing' },
            'call.finished': {
              guard: 'failed',
              target: '#activity.outcome-unknown',
              actions: [settleCurrent('unknown'), note({ unread: true }), forgetCurrent],
            },
            interrupted: {
              target: '#activity.draining',
              actions: [settleCurrent('unknown'), note({ unread: true })],
            },
          },
        },
      },
    },
    /** The caller has its answer, but the next call waits until the operation has really stopped. */
    draining: {
      exit: forgetCurrent,
      on: { 'call.finished': { guard: 'isCurrent', target: 'idle' } },
      after: {
        drainLimit: {
          target: 'idle',
          actions: [retire, note({ closing: true })],
        },
      },
    },
  },
});

/** Who drives. While it is the person, the agent's calls are refused, not kept for later. */
const control = pageSetup.createStateConfig({
  initial: 'opened',
  states: {
    opened: { always: { guard: 'wasClaimed', target: 'claimed' }, on: { 'human.took': 'human' } },
    claimed: { on: { 'human.took': 'human' } },
    human: {
      entry: [note({ human: true }), raise({ type: 'interrupted', by: 'human' })],
      exit: note({ human: false }),
      on: { 'human.returned': 'opened' },
    },
  },
});

export const pageMachine = pageSetup.createMachine({
  id: 'page',
  type: 'parallel',
  context: ({ input }) => ({
    ...input,
    queue: [],
    current: undefined,
    held: [],
    closers: [],
    linked: false,
    crashed: false,
    closing: false,
    human: false,
    dialogOpen: false,
    unread: false,
  }),
  states: { link, activity, control },
});
