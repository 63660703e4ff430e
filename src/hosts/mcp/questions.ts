// Putting a question to the person in the middle of a call, in both eras of the protocol.
import { randomUUID } from 'node:crypto';
import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  type ElicitRequestFormParams,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  isSpecType,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { abortable } from '../../core/async.ts';
import type { Approval } from '../../core/caller.ts';
import { BrowserError } from '../../core/errors.ts';

export type Ask = (message: string, signal: AbortSignal) => Promise<Approval>;
type Reply = CallToolResult | InputRequiredResult;
/** `ask` is absent when the client cannot ask anyone. */
type Work = (signal: AbortSignal, ask: Ask | undefined) => Promise<CallToolResult>;
export type Conversation = (context: ServerContext, work: Work) => Promise<Reply>;

const yesOrNo = (message: string): ElicitRequestFormParams => ({
  message,
  requestedSchema: { type: 'object', properties: {} },
});
const approvalOf = (action: string): Approval => (action === 'accept' ? 'allowed' : 'rejected');

/** A bare `elicitation: {}` means forms. */
function showsForms(capabilities: unknown): boolean {
  const elicitation = isSpecType.ClientCapabilities(capabilities) ? capabilities.elicitation : undefined;
  return elicitation instanceof Object && ('form' in elicitation || !('url' in elicitation));
}

/** Until 2025 the server sends a request of its own while the call stays open. */
export function askingDirectly(server: Server, timeout: number): Conversation {
  return ({ mcpReq }, work) => {
    const ask: Ask = (message, signal) =>
      mcpReq.elicitInput(yesOrNo(message), { signal, timeout }).then(
        ({ action }) => approvalOf(action),
        () => {
          signal.throwIfAborted();
          return 'unavailable';
        },
      );
    return work(mcpReq.signal, showsForms(server.getClientCapabilities()) ? ask : undefined);
  };
}

/**
 * From 2026 the question is the call's result, and the client sends the whole call again with the answer. The first
 * call goes on waiting here and the second only joins it, so that the steps before the question do not run twice.
 */
export function askingInRounds(timeout: number): Conversation {
  const waiting = new Map<string, (context: ServerContext) => Promise<Reply>>();

  function begin(first: ServerContext, work: Work): Promise<Reply> {
    const cancel = new AbortController();
    let interrupt: (question: InputRequiredResult) => void;

    function round({ mcpReq: { signal } }: ServerContext): Promise<Reply> {
      if (signal.aborted) cancel.abort(signal.reason);
      signal.addEventListener('abort', () => cancel.abort(signal.reason));
      return new Promise((resolve) => {
        interrupt = resolve;
      });
    }

    const ask: Ask = (message, signal) => {
      const answer = new Promise<Approval>((resolve) => {
        const requestState = randomUUID();
        const inputRequests = { answer: inputRequired.elicit(yesOrNo(message)) };
        const question = inputRequired({ requestState, inputRequests });
        const expiry = setTimeout(() => {
          waiting.delete(requestState);
          resolve('unavailable');
        }, timeout).unref();
        waiting.set(requestState, (context) => {
          const response = inputResponse(context.mcpReq.inputResponses, 'answer');
          // The specification wants a missing answer asked for again. A call that has ended needs none.
          if (response.kind !== 'elicit') return Promise.race([finished, question]);
          waiting.delete(requestState);
          clearTimeout(expiry);
          resolve(approvalOf(response.action));
          return Promise.race([round(context), finished]);
        });
        interrupt(question);
      });
      return abortable(answer, signal);
    };

    const interrupted = round(first);
    const envelope: Record<string, unknown> = first.mcpReq.envelope ?? {};
    const canAsk = showsForms(envelope[CLIENT_CAPABILITIES_META_KEY]);
    const finished = work(cancel.signal, canAsk ? ask : undefined);
    return Promise.race([interrupted, finished]);
  }

  return async (context, work) => {
    const state = context.mcpReq.requestState<string>();
    if (state === undefined) return begin(context, work);
    const resume = waiting.get(state);
    if (resume) return resume(context);
    throw new BrowserError(
      'TIMEOUT',
      'This answer came too late, or twice, and did nothing. Earlier steps of its call may have run: read the page.',
    );
  };
}
