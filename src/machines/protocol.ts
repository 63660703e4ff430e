// What every chart that serves calls has in common. Events carry ids: arguments and results never enter an actor.

import type { DoneActorEvent, ErrorActorEvent } from 'xstate';

export type CallId = number;

/** How a chart ends a call. `result` passes on whatever the operation returned or threw. */
export type Verdict =
  | 'result'
  | 'aborted'
  | 'unknown'
  | 'unread'
  | 'held'
  | 'queue-full'
  | 'dialog-open'
  | 'no-dialog'
  | 'human'
  | 'crashed'
  | 'detached'
  | 'closed'
  | 'session-closed'
  /** Given by no chart: the actor that held the call has stopped or failed. */
  | 'stopped'
  | 'unreachable';

export type CallEvent =
  /** The caller cancelled, or the deadline passed. */
  | { type: 'call.aborted'; id: CallId }
  | { type: 'call.finished'; id: CallId; ok: boolean }
  | { type: 'input.sending'; id: CallId; action?: string }
  | { type: 'input.settled'; id: CallId };

/** Listed among a chart's events, so that its bookkeeping may also follow the end of an invoked effect. */
export type EffectEvent = DoneActorEvent | ErrorActorEvent;

/** Named here, and supplied by src/actors through `provide()`. */
export const callEffects = {
  /** Starts the call's operation, which answers with `call.finished`. */
  run: (_: unknown, _params: { id: CallId }): void => {},
  /** Lets the operation send the input it announced. */
  permit: (_: unknown, _params: { id: CallId }): void => {},
  /** Answers the caller, and aborts the operation if it still runs. `cause` says why an outcome is unknown. */
  settle: (_: unknown, _params: { id: CallId; verdict: Verdict; cause?: Verdict }): void => {},
};

/** How long an aborted operation may take to stop. */
export const DRAIN_LIMIT_MS = 10_000;

/** How long closing a tab or a browser may take. One that is frozen must not keep its host from ending. */
export const RELEASE_LIMIT_MS = 10_000;
