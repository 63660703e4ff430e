import type { Caller } from '../core/caller.ts';
import { BrowserError, toBrowserError } from '../core/errors.ts';
import type { Operation } from '../core/operation.ts';
import type { CallEvent, CallId, Verdict } from '../machines/protocol.ts';
import { Deadline } from './deadline.ts';
import { explainUnknown, explainVerdict } from './verdicts.ts';

interface Receiver {
  send(event: CallEvent): void;
  getSnapshot(): { status: string };
}

const isActive = (actor: Receiver | undefined): boolean => actor?.getSnapshot().status === 'active';

export interface Request<T> {
  caller: Caller;
  timeoutMs: number;
  /** Sends the event that stands for this call. */
  submit(id: CallId): void;
  /** The actor that holds the call at this moment, to be told of a cancel or the deadline. None, once it has gone. */
  holder(id: CallId): Receiver | undefined;
  /** Added to the message of a cancel or a time-out that comes before the operation has started. */
  whileQueued?: string;
  /** The operation. It starts when a chart says `run`, or else when one says that the call has its `result`. */
  work(operation: Operation): Promise<T> | T;
  /** A better account of a refusal than the standard one. */
  explain?(verdict: Verdict): BrowserError | undefined;
}

interface OpenCall {
  run(actor: Receiver): void;
  permit(): void;
  /** Settles the call if the actor that owes the answer has stopped or failed. */
  endIfOrphaned(): void;
  settle(verdict: Verdict, cause?: Verdict): void;
}

/** The calls under way. Their arguments and results stay here, out of the actors and out of an inspector's sight. */
export class Calls {
  readonly #open = new Map<CallId, OpenCall>();
  #lastId = 0;

  /** What a chart's `callEffects` do. */
  readonly effects = {
    run: ({ self }: { self: Receiver }, { id }: { id: CallId }): void => {
      // Operations start outside the actor's own step, so that each event they send is answered at once.
      queueMicrotask(() => {
        const call = this.#open.get(id);
        if (call) call.run(self);
        else self.send({ type: 'call.finished', id, ok: false });
      });
    },
    permit: (_: unknown, { id }: { id: CallId }): void => this.#open.get(id)?.permit(),
    settle: (_: unknown, { id, verdict, cause }: { id: CallId; verdict: Verdict; cause?: Verdict }): void =>
      this.#open.get(id)?.settle(verdict, cause),
  };

  get size(): number {
    return this.#open.size;
  }

  /** To be called when an actor has stopped or failed, since it will answer none of its calls. */
  endOrphans(): void {
    for (const call of this.#open.values()) call.endIfOrphaned();
  }

  /** Turns a call into an event, and settles exactly once: on reply, refusal, cancel, deadline or stop. */
  ask<T>(request: Request<T>): Promise<T> {
    const { caller, timeoutMs } = request;
    if (caller.signal.aborted) return Promise.reject(explainVerdict('aborted'));
    const id = ++this.#lastId;
    const stop = new AbortController();
    let runner: Receiver | undefined;
    let outcome: { value: T } | { error: BrowserError } | undefined;
    let permitted = false;
    let abortReason: BrowserError | undefined;

    const abort = (reason: BrowserError): void => {
      abortReason ??=
        runner || !request.whileQueued ? reason : reason.reworded(`${reason.detail} ${request.whileQueued}`);
      (runner ?? request.holder(id))?.send({ type: 'call.aborted', id });
      // The caller is answered even by a chart that ignores the event in its present state.
      queueMicrotask(() => this.#open.get(id)?.settle(permitted ? 'unknown' : 'aborted', 'aborted'));
    };
    const cancel = (): void => abort(explainVerdict('aborted'));
    const deadline = new Deadline(timeoutMs, () =>
      abort(new BrowserError('TIMEOUT', `There was no answer within ${timeoutMs} ms.`)),
    );
    caller.signal.addEventListener('abort', cancel);

    const operation: Operation = {
      caller,
      signal: stop.signal,
      progress: '',
      remainingMs: () => deadline.remainingMs(),
      untimed: (wait) => deadline.pausedFor(wait),
      beginInput(action) {
        stop.signal.throwIfAborted();
        runner?.send({ type: 'input.sending', id, action });
        stop.signal.throwIfAborted();
        if (!permitted) throw new BrowserError('INTERNAL', 'This call may not send input.');
      },
      endInput() {
        permitted = false;
        runner?.send({ type: 'input.settled', id });
      },
    };

    const failureOf = (verdict: Verdict): BrowserError => {
      if (verdict === 'result' && outcome && 'error' in outcome) return outcome.error;
      return (verdict === 'aborted' ? abortReason : request.explain?.(verdict)) ?? explainVerdict(verdict);
    };

    return new Promise<T>((resolve, reject) => {
      this.#open.set(id, {
        permit: () => {
          permitted = true;
        },
        endIfOrphaned: () => {
          if (isActive(runner ?? request.holder(id))) return;
          this.#open.get(id)?.settle(permitted ? 'unknown' : 'stopped', 'stopped');
        },
        run: async (actor) => {
          runner = actor;
          try {
            outcome = { value: await request.work(operation) };
          } catch (error) {
            outcome = { error: toBrowserError(error) };
          }
          if (isActive(actor)) actor.send({ type: 'call.finished', id, ok: 'value' in outcome });
          this.#open.get(id)?.settle(permitted && 'error' in outcome ? 'unknown' : 'result');
        },
        settle: (verdict, cause = 'result') => {
          this.#open.delete(id);
          deadline.clear();
          caller.signal.removeEventListener('abort', cancel);
          if (verdict === 'result' && !runner) return resolve(Promise.resolve(operation).then(request.work));
          if (verdict === 'result' && outcome && 'value' in outcome) return resolve(outcome.value);
          const failure = verdict === 'unknown' ? explainUnknown(failureOf(cause)) : failureOf(verdict);
          stop.abort(failure);
          reject(operation.progress ? failure.reworded(`${failure.detail} ${operation.progress}`) : failure);
        },
      });
      request.submit(id);
      queueMicrotask(() => this.#open.get(id)?.endIfOrphaned());
    });
  }
}
