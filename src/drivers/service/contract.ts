// What the task actor asks of a dsb service, be it the built-in one or one behind HTTP.
import type { Caller } from '../../core/caller.ts';
import { BrowserError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Operation } from '../../core/operation.ts';
import type { Envelope } from './envelope.ts';

/** On the wire it is a number or a numeric string. */
export type TaskId = number | string;

export interface Command {
  id: TaskId;
  method: string;
  params: JsonObject;
}

/** Sent by a caller whose workspace must not be written. Our own service then keeps downloads elsewhere. */
export const READ_ONLY_HEADER = 'x-read-only';

export const INFO_ROUTES = ['health', 'tasks', 'methods', 'config'] as const;
export type InfoRoute = (typeof INFO_ROUTES)[number];

export interface Service {
  /** Resolves once a service that we manage is up. */
  wake?(caller: Caller): Promise<void>;
  /** Applies the rules that the service will not apply itself, and gives the command to send. */
  vet?(command: Command, operation: Operation): Promise<Command>;
  /** Sends the command once. A command that failed is an envelope; only the transport rejects. */
  send(command: Command, caller: Caller): Promise<Envelope>;
  info(route: InfoRoute, caller: Caller): Promise<Envelope>;
}

/** The command is known not to have run. */
export class NotDelivered extends BrowserError {
  /** Nothing listens at the address, so whatever the service held in memory is gone. */
  readonly serviceDown: boolean;

  constructor(detail: string, serviceDown: boolean) {
    super('SERVICE_UNAVAILABLE', detail);
    this.serviceDown = serviceDown;
  }
}
