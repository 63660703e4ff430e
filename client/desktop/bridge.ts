// The page's end of the bridge: it polls for commands, runs each once, and posts what came of it.
import { messageOf } from '../../src/core/errors.ts';
import type {
  Answers,
  ClientFacts,
  CommandName,
  Commands,
  Delivery,
  Outcome,
  Replies,
} from '../../src/drivers/attach/sidebar-protocol.ts';
import { post } from '../api.ts';
import { pause } from './guests.ts';
import { OffScreen } from './sidebar.ts';

/** An empty poll takes at least this long, should something on the way answer it at once. */
const MIN_POLL_MS = 120;
const RETRY_MS = 1000;
const REMEMBERED = 500;

export type Handlers = { [Name in CommandName]: (input: Commands[Name]) => Answers[Name] | Promise<Answers[Name]> };

async function carryOut<Name extends CommandName>(
  handlers: Handlers,
  { name, input }: Delivery<Name>,
): Promise<Outcome> {
  try {
    return { value: await handlers[name](input) };
  } catch (error) {
    return { refusal: messageOf(error).slice(0, 1000), offScreen: error instanceof OffScreen };
  }
}

export async function serveBridge(handlers: Handlers, facts: () => ClientFacts, signal: AbortSignal): Promise<void> {
  const outcomes = new Map<string, Promise<Outcome>>();

  async function answer(command: Delivery): Promise<void> {
    const outcome = outcomes.get(command.id) ?? carryOut(handlers, command);
    outcomes.set(command.id, outcome);
    const [oldest] = outcomes.keys();
    if (oldest && outcomes.size > REMEMBERED) outcomes.delete(oldest);
    // If this is lost, the host delivers the command again, and gets the same outcome.
    await post('bridge/result', { id: command.id, outcome: await outcome }, signal);
  }

  while (!signal.aborted) {
    const began = performance.now();
    try {
      const { command } = await post<Replies['poll']>('bridge/poll', facts(), signal);
      if (command) answer(command).catch(() => {});
      else if (performance.now() - began < MIN_POLL_MS) await pause(MIN_POLL_MS);
    } catch {
      // A host that has gone cannot ask for the focus back.
      void handlers.returnFocus({});
      await pause(RETRY_MS);
    }
  }
}
