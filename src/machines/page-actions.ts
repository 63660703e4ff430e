// The page chart's bookkeeping: its queue, its current call and its held writes.
import { type PageFacts, refusalOf } from './page-admission.ts';
import { pageSetup } from './page-setup.ts';
import type { Verdict } from './protocol.ts';

export const admit = pageSetup.enqueueActions(({ context, event, enqueue }) => {
  if (event.type !== 'call') return;
  const call = { id: event.id, kind: event.kind };
  const full = context.queue.length >= context.maxQueue && call.kind !== 'answer';
  const verdict = refusalOf(call.kind, context) ?? (full ? 'queue-full' : undefined);
  if (verdict) enqueue({ type: 'settle', params: { id: call.id, verdict } });
  else enqueue.assign({ queue: call.kind === 'answer' ? [call, ...context.queue] : [...context.queue, call] });
});

export const withdraw = pageSetup.enqueueActions(({ context, event, enqueue }) => {
  if (event.type !== 'call.aborted') return;
  const { id } = event;
  if (id === context.current?.id) return enqueue.raise({ type: 'interrupted', by: 'aborted' });
  enqueue.assign({
    queue: context.queue.filter((call) => call.id !== id),
    closers: context.closers.filter((closer) => closer !== id),
  });
  enqueue({ type: 'settle', params: { id, verdict: 'aborted' } });
});

/** Records facts, and refuses the queued calls that they rule out. */
export const note = (facts: Partial<PageFacts>) =>
  pageSetup.enqueueActions(({ context, enqueue }) => {
    const queue = context.queue.filter(({ id, kind }) => {
      const verdict = refusalOf(kind, { ...context, ...facts });
      if (verdict) enqueue({ type: 'settle', params: { id, verdict } });
      return !verdict;
    });
    enqueue.assign({ ...facts, queue });
  });

export const refuseQueue = (verdict: Verdict) =>
  pageSetup.enqueueActions(({ context, enqueue }) => {
    for (const { id } of context.queue) enqueue({ type: 'settle', params: { id, verdict } });
    enqueue.assign({ queue: [] });
  });

export const runNext = pageSetup.enqueueActions(
  ({
    context: {
      queue: [current, ...queue],
    },
    enqueue,
  }) => {
    enqueue.assign({ current, queue });
    if (current) enqueue({ type: 'run', params: { id: current.id } });
  },
);

export const permitCurrent = pageSetup.enqueueActions(({ context, enqueue }) => {
  if (context.current) enqueue({ type: 'permit', params: { id: context.current.id } });
});

/** Without a verdict, the call ends as what interrupted it. */
export const settleCurrent = (verdict?: Verdict) =>
  pageSetup.enqueueActions(({ context, event, enqueue }) => {
    const cause = event.type === 'interrupted' ? event.by : 'result';
    if (context.current)
      enqueue({ type: 'settle', params: { id: context.current.id, verdict: verdict ?? cause, cause } });
  });

export const noteLook = pageSetup.assign({
  unread: ({ context, event }) =>
    context.unread && !(context.current?.kind === 'look' && event.type === 'call.finished' && event.ok),
});

export const forgetCurrent = pageSetup.assign({ current: undefined });

export const hold = pageSetup.enqueueActions(({ context, event, enqueue }) => {
  if (event.type !== 'write.opened' || context.held.includes(event.action)) return;
  enqueue.assign({ held: [...context.held, event.action] });
  enqueue.raise({ type: 'write.answered', action: event.action }, { delay: 'holdLimit', id: event.action });
});

export const letGo = pageSetup.enqueueActions(({ context, event, enqueue }) => {
  if (event.type !== 'write.answered') return;
  enqueue.assign({ held: context.held.filter((action) => action !== event.action) });
  enqueue.cancel(event.action);
});

export const addCloser = pageSetup.assign({
  closers: ({ context, event }) =>
    event.type === 'close' && event.id !== undefined ? [...context.closers, event.id] : context.closers,
});

export const refuseCloser = pageSetup.enqueueActions(({ event, enqueue }) => {
  if (event.type === 'close' && event.id !== undefined) {
    enqueue({ type: 'settle', params: { id: event.id, verdict: 'human' } });
  }
});

export const answerClosers = (verdict: Verdict) =>
  pageSetup.enqueueActions(({ context, enqueue }) => {
    for (const id of context.closers) enqueue({ type: 'settle', params: { id, verdict } });
    enqueue.assign({ closers: [] });
  });

/** An operation that will not stop could act at any time, so its page is given up. A person's tab is left open. */
export const retire = pageSetup.enqueueActions(({ context, enqueue }) => {
  if (!context.closing) enqueue({ type: 'announceStuck', params: { pageId: context.pageId } });
  enqueue.raise({ type: 'close', keepTab: context.human || context.control === 'claimed' });
});
