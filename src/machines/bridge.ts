import { assign, setup } from 'xstate';
import { type CallEvent, type CallId, callEffects } from './protocol.ts';

export type PollId = number;

interface Command {
  id: CallId;
  /** The window that is to run it. Once it has been delivered, no other window ever gets it. */
  client: string | undefined;
  due: boolean;
}

interface BridgeContext {
  /** Oldest first. */
  polls: { id: PollId; client: string }[];
  commands: Command[];
}

export type BridgeEvent =
  | CallEvent
  | { type: 'call'; id: CallId; client: string | undefined }
  | { type: 'call.answered' | 'call.overdue'; id: CallId }
  | { type: 'poll'; id: PollId; client: string }
  /** It has been held long enough, or its connection has closed. */
  | { type: 'poll.ended'; id: PollId };

/** The newest poll wins, since an old one may be left by a page that has been reloaded. */
function nextDelivery({ polls, commands }: BridgeContext): { id: CallId; poll: PollId; client: string } | undefined {
  for (const { id, client, due } of commands) {
    const poll = due ? polls.findLast((held) => (client ?? held.client) === held.client) : undefined;
    if (poll) return { id, poll: poll.id, client: poll.client };
  }
  return undefined;
}

const bridgeSetup = setup({
  types: {} as { context: BridgeContext; events: BridgeEvent },
  actions: {
    ...callEffects,
    /** Answers a poll, with a command or with nothing. */
    answerPoll: (_, _params: { poll: PollId; id?: CallId }) => {},
  },
  guards: {
    canDeliver: ({ context }) => nextDelivery(context) !== undefined,
    unpolled: ({ context }) => context.polls.length === 0,
  },
  delays: { pollLimit: 15_000, answerLimit: 4000, silenceLimit: 5000 },
});

const holdPoll = bridgeSetup.enqueueActions(({ context, event, enqueue }) => {
  if (event.type !== 'poll') return;
  enqueue.assign({ polls: [...context.polls, { id: event.id, client: event.client }] });
  enqueue.raise({ type: 'poll.ended', id: event.id }, { delay: 'pollLimit', id: `poll:${event.id}` });
});

const endPoll = bridgeSetup.enqueueActions(({ context, event, enqueue }) => {
  enqueue.cancel(`poll:${event.id}`);
  enqueue.assign({ polls: context.polls.filter(({ id }) => id !== event.id) });
  enqueue({ type: 'answerPoll', params: { poll: event.id } });
});

const deliver = bridgeSetup.enqueueActions(({ context, enqueue }) => {
  const next = nextDelivery(context);
  if (!next) return;
  const { id, poll, client } = next;
  enqueue.assign({
    polls: context.polls.filter((held) => held.id !== poll),
    commands: context.commands.map((command) => (command.id === id ? { id, client, due: false } : command)),
  });
  enqueue.cancel(`poll:${poll}`);
  enqueue({ type: 'answerPoll', params: { poll, id } });
  enqueue.raise({ type: 'call.overdue', id }, { delay: 'answerLimit', id: `call:${id}` });
});

const end = (verdict: 'result' | 'aborted' | 'unreachable') =>
  bridgeSetup.enqueueActions(({ context, event, enqueue }) => {
    enqueue.cancel(`call:${event.id}`);
    enqueue.assign({ commands: context.commands.filter(({ id }) => id !== event.id) });
    enqueue({ type: 'settle', params: { id: event.id, verdict } });
  });

const refuseAll = bridgeSetup.enqueueActions(({ context, enqueue }) => {
  for (const { id } of context.commands) {
    enqueue.cancel(`call:${id}`);
    enqueue({ type: 'settle', params: { id, verdict: 'unreachable' } });
  }
  enqueue.assign({ commands: [] });
});

/**
 * The way from the host to DSH's page, which can only poll. An unanswered command is delivered again to the
 * same page, which runs each id once.
 */
export const bridgeMachine = bridgeSetup.createMachine({
  id: 'bridge',
  context: { polls: [], commands: [] },
  initial: 'never',
  on: {
    poll: { target: '.live', actions: holdPoll },
    'poll.ended': { actions: endPoll },
    call: { actions: end('unreachable') },
    'call.answered': { actions: end('result') },
    'call.aborted': { actions: end('aborted') },
  },
  states: {
    never: {},
    live: {
      always: { guard: 'canDeliver', actions: deliver },
      on: {
        call: {
          actions: assign({
            commands: ({ context, event }) => [...context.commands, { id: event.id, client: event.client, due: true }],
          }),
        },
        'call.overdue': {
          actions: assign({
            commands: ({ context, event }) =>
              context.commands.map((command) => (command.id === event.id ? { ...command, due: true } : command)),
          }),
        },
      },
      initial: 'polled',
      states: {
        polled: { always: { guard: 'unpolled', target: 'between-polls' } },
        'between-polls': { after: { silenceLimit: '#bridge.stale' } },
      },
    },
    stale: { entry: refuseAll },
  },
});
