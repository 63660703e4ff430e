import type { Actor } from 'xstate';
import type { Operation } from '../core/operation.ts';
import { serializerMachine } from '../machines/serializer.ts';
import type { Runtime } from './runtime.ts';

/** Gives operations of any page or session their turn at one shared resource. */
export class Serializer {
  readonly #runtime: Runtime;
  readonly #actor: Actor<typeof serializerMachine>;

  constructor(runtime: Runtime, name: string) {
    this.#runtime = runtime;
    this.#actor = runtime.start(serializerMachine.provide({ actions: runtime.calls.effects }), `serializer:${name}`);
    runtime.onDispose(() => void this.#actor.stop());
  }

  /** The turn ends with the outer operation, which keeps the deadline and announces any input. */
  turn<T>({ caller, signal }: Pick<Operation, 'caller' | 'signal'>, work: () => Promise<T>): Promise<T> {
    return this.#runtime.calls.ask({
      caller: { ...caller, signal },
      timeoutMs: Number.POSITIVE_INFINITY,
      submit: (id) => this.#actor.send({ type: 'call', id }),
      holder: () => this.#actor,
      work,
    });
  }
}
