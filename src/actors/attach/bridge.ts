import { randomUUID } from 'node:crypto';
import type { Actor } from 'xstate';
import type { z } from 'zod';
import { BrowserError, toBrowserError } from '../../core/errors.ts';
import { sessionTag } from '../../core/page-id.ts';
import { inert } from '../../core/text.ts';
import {
  type Answers,
  type Asking,
  answers,
  type ClientFacts,
  type CommandName,
  type Commands,
  type Delivery,
  type DesktopWindow,
  type Outcome,
  type Seat,
} from '../../drivers/attach/sidebar-protocol.ts';
import { bridgeMachine, type PollId } from '../../machines/bridge.ts';
import type { CallId } from '../../machines/protocol.ts';
import { onePer } from '../lifetime.ts';
import type { Runtime } from '../runtime.ts';
import { Serializer } from '../serializer.ts';

const MAX_CLIENTS = 16;
const RELOAD = 'Reload the DSH window, and see browser_status if that does not help.';
const SCHEMAS: { [Name in CommandName]: z.ZodType<Answers[Name]> } = answers;

export type BridgeReport = {
  state: 'never' | 'live' | 'stale';
  pendingRequests: number;
  queuedCommands: number;
  heldPolls: number;
  clients: { clientId: string; seenAgoMs: number; polled: boolean; mounted: string | null }[];
};

interface Request {
  delivery: Delivery;
  delivered: boolean;
  outcome?: Outcome;
}

/** The bridge chart, wired to the polls of DSH's page. */
class Bridge implements DesktopWindow {
  readonly seats = new Map<string, Seat>();
  readonly turn: DesktopWindow['turn'];
  readonly #runtime: Runtime;
  readonly #actor: Actor<typeof bridgeMachine>;
  /** Least recently seen first. */
  readonly #clients = new Map<string, ClientFacts & { seenAt: number; polled: boolean }>();
  readonly #polls = new Map<PollId, (delivery: Delivery | undefined) => void>();
  readonly #requests = new Map<CallId, Request>();
  #lastPoll = 0;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    const logic = bridgeMachine.provide({
      actions: { ...runtime.calls.effects, answerPoll: (_, { poll, id }) => this.#answerPoll(poll, id) },
    });
    this.#actor = runtime.start(logic, 'bridge');
    let keyboard: Serializer | undefined;
    this.turn = (operation, work) => {
      keyboard ??= new Serializer(runtime, 'keyboard');
      return keyboard.turn(operation, work);
    };
    runtime.onDispose(() => {
      for (const id of this.#requests.keys()) this.#actor.send({ type: 'call.aborted', id });
      for (const poll of this.#polls.keys()) this.#answerPoll(poll, undefined);
      this.#actor.stop();
    });
  }

  get isLive(): boolean {
    return this.#actor.getSnapshot().matches('live');
  }

  get report(): BridgeReport {
    const { context, value } = this.#actor.getSnapshot();
    return {
      state: typeof value === 'string' ? value : 'live',
      pendingRequests: context.commands.length,
      queuedCommands: context.commands.filter(({ due }) => due).length,
      heldPolls: context.polls.length,
      clients: [...this.#clients.values()].map(({ clientId, seenAt, polled, mounted }) => ({
        clientId: clientId.slice(0, 8),
        seenAgoMs: Date.now() - seenAt,
        polled,
        mounted: mounted && sessionTag(mounted),
      })),
    };
  }

  isHome(url: string): boolean {
    return [...this.#clients.values()].some(({ home }) => url.startsWith(`${home}/`));
  }

  hello(facts: ClientFacts, polled = this.#clients.get(facts.clientId)?.polled ?? false): void {
    this.#clients.delete(facts.clientId);
    this.#clients.set(facts.clientId, { ...facts, polled, seenAt: Date.now() });
    const [oldest] = this.#clients.keys();
    if (oldest && this.#clients.size > MAX_CLIENTS) this.#clients.delete(oldest);
  }

  /** Resolves to a command, or to nothing once the poll has been held long enough. */
  poll(facts: ClientFacts, left: AbortSignal): Promise<Delivery | undefined> {
    if (left.aborted || this.#actor.getSnapshot().status !== 'active') return Promise.resolve(undefined);
    this.hello(facts, true);
    const id = ++this.#lastPoll;
    return new Promise((resolve) => {
      this.#polls.set(id, resolve);
      left.addEventListener('abort', () => this.#polls.has(id) && this.#actor.send({ type: 'poll.ended', id }));
      this.#actor.send({ type: 'poll', id, client: facts.clientId });
    });
  }

  /** A late or repeated result is dropped. */
  result(deliveryId: string, outcome: Outcome): void {
    const [id, request] = [...this.#requests].find(([, { delivery }]) => delivery.id === deliveryId) ?? [];
    if (id === undefined || !request || request.outcome) return;
    request.outcome = outcome;
    this.#actor.send({ type: 'call.answered', id });
  }

  async ask<Name extends CommandName>(name: Name, input: Commands[Name], asking: Asking): Promise<Answers[Name]> {
    const { calls, config } = this.#runtime;
    // The page may outlive this host, so a counter would repeat an id that it has already run.
    const request: Request = { delivery: { id: randomUUID(), name, input }, delivered: false };
    let callId = 0;
    try {
      await calls.ask({
        caller: { signal: asking.signal ?? new AbortController().signal, workspace: '', readOnly: true },
        timeoutMs: Math.min(asking.timeoutMs ?? config.requestTimeoutMs, config.requestTimeoutMs),
        submit: (id) => {
          callId = id;
          this.#requests.set(id, request);
          this.#actor.send({ type: 'call', id, client: this.#windowShowing(asking.sessionId) });
        },
        holder: () => this.#actor,
        work: () => undefined,
      });
    } catch (error) {
      throw this.#explain(toBrowserError(error), request);
    } finally {
      this.#requests.delete(callId);
    }
    const { outcome = { refusal: 'DSH gave no answer.', offScreen: false } } = request;
    if ('refusal' in outcome)
      throw new BrowserError(outcome.offScreen ? 'PAGE_FOREIGN_SESSION' : 'NOT_ACTIONABLE', inert(outcome.refusal));
    return SCHEMAS[name].parse(outcome.value);
  }

  #windowShowing(sessionId: string | undefined): string | undefined {
    const { polls } = this.#actor.getSnapshot().context;
    const shows = polls.findLast(({ client }) => this.#clients.get(client)?.mounted === sessionId);
    return shows?.client;
  }

  #explain(cause: BrowserError, { delivery, delivered }: Request): BrowserError {
    if (delivered && delivery.name === 'open') {
      return new BrowserError(
        'OUTCOME_UNKNOWN',
        "DSH's window was asked to open the tab, but did not say whether it has. If the tab is there, take it with browser_claim instead of opening another.",
        { cause },
      );
    }
    if (cause.code === 'CANCELLED') return cause;
    const problem = {
      never: "DSH Desktop's window has not connected to this plugin",
      stale: "DSH Desktop's window has stopped answering this plugin",
      live: "DSH Desktop's window did not answer in time",
    }[this.report.state];
    return new BrowserError('BRIDGE_UNAVAILABLE', `${problem}. ${RELOAD}`, { cause });
  }

  #answerPoll(poll: PollId, id: CallId | undefined): void {
    const request = id === undefined ? undefined : this.#requests.get(id);
    if (request) request.delivered = true;
    this.#polls.get(poll)?.(request?.delivery);
    this.#polls.delete(poll);
  }
}

export const bridgeOf = onePer((runtime: Runtime) => new Bridge(runtime));
