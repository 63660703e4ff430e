import { EventEmitter } from 'node:events';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import { BrowserError } from '../../core/errors.ts';
import { ownTurn } from '../../core/turns.ts';

export interface Transport {
  send(message: string): void;
  close(): void;
  listen(onMessage: (message: string) => void, onClose: () => void): void;
}

type Commands = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;

interface Message {
  id?: number;
  sessionId?: string;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { message: string };
}

/** The browser refused a command. Nothing is wrong with the connection. */
export class ProtocolError extends Error {}

export class CdpSession {
  readonly connection: CdpConnection;
  /** Undefined for the browser's own session. */
  readonly id: string | undefined;
  /** Why the session has ended, if it has. */
  ended: BrowserError | undefined;
  readonly #events = new EventEmitter();
  readonly #pending = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  readonly #children = new Set<CdpSession>();
  #tap: ((method: string, params: unknown) => void) | undefined;

  constructor(connection: CdpConnection, id?: string) {
    this.connection = connection;
    this.id = id;
  }

  send<Method extends keyof Commands>(
    method: Method,
    ...params: Commands[Method]['paramsType']
  ): Promise<Commands[Method]['returnType']>;
  send(method: string, params?: unknown): Promise<unknown> {
    return this.relay(method, params);
  }

  /** Sends a command that is known only at run time. */
  relay(method: string, params: unknown): Promise<unknown> {
    if (this.ended) return Promise.reject(this.ended);
    return new Promise((resolve, reject) => {
      this.#pending.set(this.connection.write(method, params, this.id), { resolve, reject });
    });
  }

  /** Returns a function that removes the listener. */
  on<Name extends keyof Events>(name: Name, listener: (...params: Events[Name]) => void): () => void;
  on(name: string, listener: Parameters<EventEmitter['on']>[1]): () => void {
    this.#events.on(name, listener);
    return () => void this.#events.off(name, listener);
  }

  /** Sees every event, for relaying. */
  tap(listener: (method: string, params: unknown) => void): void {
    this.#tap = listener;
  }

  onEnd(listener: () => void): void {
    if (this.ended) listener();
    else this.#events.once('end', listener);
  }

  /** A crashed renderer never answers what it was asked. */
  failPending(error: BrowserError): void {
    for (const { reject } of this.#pending.values()) reject(error);
    this.#pending.clear();
  }

  end(reason: BrowserError): void {
    if (this.ended) return;
    this.ended = reason;
    this.connection.forget(this);
    for (const child of this.#children) child.end(reason);
    this.failPending(reason);
    this.#events.emit('end');
    this.#events.removeAllListeners();
  }

  adopt(child: CdpSession): void {
    this.#children.add(child);
    child.onEnd(() => this.#children.delete(child));
  }

  receive({ id, method, params, result, error }: Message): void {
    if (method) {
      this.#events.emit(method, params);
      this.#tap?.(method, params);
    } else if (id !== undefined) {
      const call = this.#pending.get(id);
      this.#pending.delete(id);
      if (error) call?.reject(new ProtocolError(error.message));
      else call?.resolve(result);
    }
  }
}

/** One connection to a browser, with flat sessions. */
export class CdpConnection {
  readonly root: CdpSession = new CdpSession(this);
  readonly ended: Promise<void> = new Promise((resolve) => this.root.onEnd(resolve));
  readonly #transport: Transport;
  readonly #sessions = new Map<string, CdpSession>();
  #lastId = 0;

  constructor(transport: Transport) {
    this.#transport = transport;
    this.#followAttachments(this.root);
    transport.listen(
      (text) => void ownTurn().then(() => this.#receive(text)),
      () => void ownTurn().then(() => this.#end()),
    );
  }

  /** The session of a target that has been attached. */
  session(id: string): CdpSession {
    const known = this.#sessions.get(id);
    if (known) return known;
    throw new BrowserError('PAGE_CLOSED', 'The page was closed.');
  }

  write(method: string, params: unknown, sessionId: string | undefined): number {
    const id = ++this.#lastId;
    this.#transport.send(JSON.stringify({ id, method, params, sessionId }));
    return id;
  }

  forget(session: CdpSession): void {
    if (session.id) this.#sessions.delete(session.id);
  }

  close(): void {
    this.#transport.close();
    this.#end();
  }

  #end(): void {
    this.root.end(new BrowserError('PAGE_DETACHED', 'The connection to the browser was lost.'));
  }

  #followAttachments(parent: CdpSession): void {
    parent.on('Target.attachedToTarget', ({ sessionId }) => {
      const session = new CdpSession(this, sessionId);
      this.#sessions.set(sessionId, session);
      parent.adopt(session);
      this.#followAttachments(session);
    });
    parent.on('Target.detachedFromTarget', ({ sessionId }) =>
      this.#sessions.get(sessionId)?.end(new BrowserError('PAGE_CLOSED', 'The page was closed.')),
    );
  }

  #receive(text: string): void {
    try {
      const message: Message = JSON.parse(text);
      (message.sessionId ? this.#sessions.get(message.sessionId) : this.root)?.receive(message);
    } catch (error) {
      // No caller awaits this: a throw here would end the host.
      console.error('[dsh-browser-actors] A message from the browser could not be handled.', error);
    }
  }
}
