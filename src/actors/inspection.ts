// Only names leave this file: of actors, states and event types. No payload, context, input, output or error does.
import {
  type AnyActorRef,
  type AnyMachineSnapshot,
  type InspectionEvent,
  isMachineSnapshot,
  type StateValue,
} from 'xstate';

const TRANSITIONS_KEPT = 30;

/** One chart actor and the chart actors below it, as JSON. */
export type ActorView = {
  /** Unique in the process, which `id` need not be. */
  key: string;
  id: string;
  chart: string;
  /** It serves every session. */
  shared: boolean;
  /** A dotted path for each region, such as `activity.running.sent`. */
  states: string[];
  /** Oldest first. */
  transitions: { at: number; event: string; states: string[] }[];
  children: ActorView[];
};

/** What a listener is told. */
export interface Change {
  key: string;
  id: string;
  parentKey: string | undefined;
  /** The chart as it stands in the source. */
  definition: object;
  event: string;
  value: StateValue;
  status: AnyMachineSnapshot['status'];
}

interface Transition {
  at: number;
  event: string;
  value: StateValue;
}

function statePaths(value: StateValue | undefined): string[] {
  if (typeof value !== 'object') return value ? [value] : [];
  return Object.entries(value).flatMap(([name, inner]) => {
    const below = statePaths(inner);
    return below.length > 0 ? below.map((path) => `${name}.${path}`) : [name];
  });
}

function chartsBelow(actor: AnyActorRef): AnyActorRef[] {
  const snapshot: AnyMachineSnapshot = actor.getSnapshot();
  return Object.values<AnyActorRef | undefined>(snapshot.children).filter(
    (child): child is AnyActorRef =>
      isMachineSnapshot(child?.getSnapshot()) && child?.getSnapshot().status === 'active',
  );
}

function changeOf(actor: { sessionId: string } & Partial<AnyActorRef>, snapshot: AnyMachineSnapshot, event: string) {
  const { value, status, machine } = snapshot;
  const { sessionId: key, id = key, _parent } = actor;
  return { key, id, parentKey: _parent?.sessionId, definition: machine.config, event, value, status } satisfies Change;
}

/** Watches every actor of a runtime. The tree is read from the live actors, so a stopped one leaves nothing behind. */
export class Inspection {
  /** Each root actor, with the session that it serves alone. */
  readonly #roots = new Map<AnyActorRef, object | undefined>();
  readonly #histories = new WeakMap<object, Transition[]>();
  readonly #listeners = new Set<(change: Change) => void>();

  /** For XState's `inspect` option. */
  readonly observe = (inspected: InspectionEvent): void => {
    if (inspected.type !== '@xstate.snapshot') return;
    const { actorRef, snapshot, event } = inspected;
    if (!isMachineSnapshot(snapshot)) return;
    const history = this.#histories.get(actorRef) ?? [];
    const last = history.at(-1);
    if (!last) this.#histories.set(actorRef, history);
    else if (last.event === event.type && snapshot.matches(last.value)) return;
    if (history.push({ at: Date.now(), event: event.type, value: snapshot.value }) > TRANSITIONS_KEPT) history.shift();
    for (const listener of this.#listeners) {
      // Outside the actor's step, so that a listener can neither fail the actor nor send to it mid-step.
      Promise.resolve(changeOf(actorRef, snapshot, event.type))
        .then(listener)
        .catch(() => this.#listeners.delete(listener));
    }
  };

  /** Lists a root actor until it stops. */
  track(actor: AnyActorRef, session: object | undefined): void {
    const forget = (): void => void this.#roots.delete(actor);
    this.#roots.set(actor, session);
    actor.subscribe({ complete: forget, error: forget });
  }

  /** The live actors: all of them, or those of one session together with the shared ones. */
  view(session?: object): ActorView[] {
    return [...this.#roots]
      .filter(([actor, owner]) => isMachineSnapshot(actor.getSnapshot()) && (!session || !owner || owner === session))
      .map(([actor, owner]) => this.#describe(actor, !owner));
  }

  /** Tells of every live actor at once, parents first, and then of each change. Returns the way to stop. */
  subscribe(listener: (change: Change) => void): () => void {
    const introduce = (actor: AnyActorRef): void => {
      if (!isMachineSnapshot(actor.getSnapshot())) return;
      listener(changeOf(actor, actor.getSnapshot(), this.#histories.get(actor)?.at(-1)?.event ?? 'xstate.init'));
      chartsBelow(actor).forEach(introduce);
    };
    for (const root of this.#roots.keys()) introduce(root);
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  #describe(actor: AnyActorRef, shared: boolean): ActorView {
    const snapshot: AnyMachineSnapshot = actor.getSnapshot();
    const history = this.#histories.get(actor) ?? [];
    return {
      key: actor.sessionId,
      id: actor.id,
      chart: snapshot.machine.id,
      shared,
      states: statePaths(snapshot.value),
      transitions: history.map(({ at, event, value }) => ({ at, event, states: statePaths(value) })),
      children: chartsBelow(actor).map((child) => this.#describe(child, shared)),
    };
  }
}
