import type { Protocol } from 'devtools-protocol';
import { ignore, within } from '../../core/async.ts';
import { BrowserError } from '../../core/errors.ts';
import type { AgentMethods, Call, Lessons, Reply } from '../../injected/agent.ts';
import type { PageSetting } from '../contract.ts';
import { type CdpSession, ProtocolError } from './connection.ts';

export type Method = keyof AgentMethods;
export type Returned<Name extends Method> = Awaited<ReturnType<AgentMethods[Name]>>;

const HANDLES = 'dsh-browser';
const NODES_PER_CALL = 5000;

/** The document went away while it was being asked. */
export class DocumentGone extends BrowserError {
  constructor(cause?: unknown) {
    super('STALE_REF', 'The page went to another document. Take a snapshot for fresh refs.', { cause });
  }
}

/** Our isolated world in one document, and the typed way to call the agent that lives there. */
export class World {
  readonly session: CdpSession;
  readonly contextId: number;
  readonly origin: string;
  /** What its refs start with: nothing in the main frame. */
  readonly prefix: string;
  title = '';
  /** Calls that have not been answered. */
  unanswered = 0;
  readonly #uniqueContextId: string;
  readonly #refs: Pick<PageSetting['refs'], 'nextElement'>;

  constructor(
    session: CdpSession,
    context: Protocol.Runtime.ExecutionContextDescription,
    origin: string,
    isMain: boolean,
    refs: PageSetting['refs'],
  ) {
    this.session = session;
    this.contextId = context.id;
    // A numeric id is used again by the next renderer process, where it would name another document.
    this.#uniqueContextId = context.uniqueId;
    this.origin = origin;
    this.prefix = isMain ? '' : `f${refs.nextFrame++}`;
    this.#refs = isMain ? refs : { nextElement: 1 };
  }

  async call<Name extends Method>(method: Name, ...args: Parameters<AgentMethods[Name]>): Promise<Returned<Name>> {
    const { value } = await this.#invoke('c => agent.call(c)', [{ value: this.#callOf(method, args) }]);
    return this.#unwrap<Returned<Name>>(value);
  }

  /** Whether the document's thread answers within `ms`. One that has gone is not stuck. The answer brings the title. */
  async responds(ms: number): Promise<boolean> {
    const answered = (): true => true;
    return (await within(ms, this.call('ping').then(answered, answered))) ?? false;
  }

  /** The remote object id of the node that a method returns. It lasts until `releaseHandles`. */
  async handle<Name extends Method>(
    method: Name,
    ...args: Parameters<AgentMethods[Name]>
  ): Promise<string | undefined> {
    const { objectId, value } = await this.#invoke('c => agent.handle(c)', [{ value: this.#callOf(method, args) }]);
    return objectId ?? this.#unwrap<undefined>(value);
  }

  releaseHandles(): void {
    this.session.send('Runtime.releaseObjectGroup', { objectGroup: HANDLES }).catch(ignore);
  }

  /** Hands the agent nodes that it cannot find for itself, each with a fact. Nodes that have gone are skipped. */
  async teach<Lesson extends keyof Lessons>(
    lesson: Lesson,
    nodes: [backendNodeId: number, fact?: Parameters<Lessons[Lesson]>[1]][],
  ): Promise<void> {
    for (let start = 0; start < nodes.length; start += NODES_PER_CALL) {
      const batch = nodes.slice(start, start + NODES_PER_CALL);
      const found = await Promise.all(
        batch.map(async ([backendNodeId, fact]) => {
          const node = { backendNodeId, executionContextId: this.contextId, objectGroup: HANDLES };
          const objectId = (await this.session.send('DOM.resolveNode', node).catch(ignore))?.object.objectId;
          return objectId ? [{ objectId, fact }] : [];
        }),
      );
      const known = found.flat();
      const facts = [{ value: lesson }, { value: known.map(({ fact }) => fact) }];
      await this.#invoke('(...a) => agent.learn(...a)', [...facts, ...known.map(({ objectId }) => ({ objectId }))]);
    }
  }

  #callOf(method: Method, args: unknown[]): Call {
    return { method, args, prefix: this.prefix, nextRef: this.#refs.nextElement };
  }

  #unwrap<T>(text: string): T {
    const { value, refusal, nextRef, title }: Reply<T> = JSON.parse(text);
    this.#refs.nextElement = Math.max(this.#refs.nextElement, nextRef);
    this.title = title;
    if (refusal) throw new BrowserError(refusal.code, refusal.message, { obstacle: refusal.obstacle });
    return value;
  }

  async #invoke(
    functionDeclaration: string,
    args: Protocol.Runtime.CallArgument[],
  ): Promise<Protocol.Runtime.RemoteObject> {
    this.unanswered++;
    try {
      const { result, exceptionDetails } = await this.session.send('Runtime.callFunctionOn', {
        functionDeclaration,
        arguments: args,
        uniqueContextId: this.#uniqueContextId,
        objectGroup: HANDLES,
        awaitPromise: true,
        silent: true,
      });
      if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
      return result;
    } catch (error) {
      const frameGone = this.prefix !== '' && this.session.ended;
      throw error instanceof ProtocolError || frameGone ? new DocumentGone(error) : error;
    } finally {
      this.unanswered--;
    }
  }
}
