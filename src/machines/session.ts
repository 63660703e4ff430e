import { assign, enqueueActions, fromPromise, setup, stopChild } from 'xstate';
import { pageMachine } from './page.ts';
import type { CallKind } from './page-admission.ts';
import type { PageInput } from './page-setup.ts';
import {
  type CallEvent,
  type CallId,
  callEffects,
  type EffectEvent,
  RELEASE_LIMIT_MS,
  type Verdict,
} from './protocol.ts';

/** A call for one of the session's pages, or one that needs only the browser, such as opening a page. */
export type SessionCall = { id: CallId; pageId: string; kind: CallKind | 'close' } | { id: CallId; pageId?: undefined };

interface SessionContext {
  pages: string[];
  /** Calls that wait for the browser, in order. */
  waiting: SessionCall[];
  /** Calls without a page that are under way. They run side by side. */
  active: CallId[];
}

export type SessionEvent =
  | EffectEvent
  | CallEvent
  | { type: 'call'; call: SessionCall }
  | { type: 'page.added'; page: PageInput }
  | { type: 'page.closed'; pageId: string }
  | { type: 'browser.lost' }
  | { type: 'close'; keepTabs: string[] };

const sessionSetup = setup({
  types: {} as { context: SessionContext; events: SessionEvent },
  actors: { page: pageMachine, connect: fromPromise<void>(async () => {}), release: fromPromise<void>(async () => {}) },
  actions: { ...callEffects, announcePageFailure: (_, _params: { pageId: string; error: unknown }) => {} },
  guards: { noPages: ({ context }) => context.pages.length === 0 },
  delays: { releaseLimit: RELEASE_LIMIT_MS },
});

const wait = sessionSetup.assign({
  waiting: ({ context, event }) => (event.type === 'call' ? [...context.waiting, event.call] : context.waiting),
});

const dispatch = sessionSetup.enqueueActions(({ context, enqueue }) => {
  const active = [...context.active];
  for (const call of context.waiting) {
    if (call.pageId === undefined) {
      active.push(call.id);
      enqueue({ type: 'run', params: { id: call.id } });
    } else if (context.pages.includes(call.pageId)) {
      const { id, kind } = call;
      enqueue.sendTo(
        call.pageId,
        kind === 'close' ? { type: 'close', id, keepTab: false } : { type: 'call', id, kind },
      );
    } else {
      enqueue({ type: 'settle', params: { id: call.id, verdict: 'closed' } });
    }
  }
  enqueue.assign({ waiting: [], active });
});

/** A page can be given up without a browser, so a request to close one goes through all the same. */
const refuseWaiting = (verdict: Verdict) =>
  sessionSetup.enqueueActions(({ context, enqueue }) => {
    const closes = context.waiting.filter((call) => call.pageId !== undefined && call.kind === 'close');
    for (const call of context.waiting) {
      if (!closes.includes(call)) enqueue({ type: 'settle', params: { id: call.id, verdict } });
    }
    enqueue.assign({ waiting: closes });
    enqueue(dispatch);
  });

const end = (verdict: Verdict) =>
  sessionSetup.enqueueActions(({ context, event, enqueue }) => {
    if (!('id' in event)) return;
    const { id } = event;
    if (!context.active.includes(id) && !context.waiting.some((call) => call.id === id)) return;
    enqueue({ type: 'settle', params: { id, verdict } });
    enqueue.assign({
      waiting: context.waiting.filter((call) => call.id !== id),
      active: context.active.filter((other) => other !== id),
    });
  });

/** Left unhandled, the error of one page's actor would end the session's. */
const dropFailedPage = sessionSetup.enqueueActions(({ context, event, enqueue }) => {
  if (!('error' in event) || !context.pages.includes(event.actorId)) return;
  enqueue({ type: 'announcePageFailure', params: { pageId: event.actorId, error: event.error } });
  enqueue.raise({ type: 'page.closed', pageId: event.actorId });
});

const closeEverything = sessionSetup.enqueueActions(({ context, event, enqueue }) => {
  for (const id of context.active) enqueue({ type: 'settle', params: { id, verdict: 'session-closed' } });
  enqueue.assign({ active: [] });
  for (const pageId of context.pages) {
    enqueue.sendTo(pageId, { type: 'close', keepTab: event.type === 'close' && event.keepTabs.includes(pageId) });
  }
});

/** One agent or connection: it gets a browser on first use, owns its pages, and hands each call to its page. */
export const sessionMachine = sessionSetup.createMachine({
  id: 'session',
  context: { pages: [], waiting: [], active: [] },
  initial: 'idle',
  on: {
    'call.aborted': { actions: end('aborted') },
    'call.finished': { actions: end('result') },
    'page.added': {
      actions: enqueueActions(({ context, event, enqueue }) => {
        enqueue.spawnChild('page', { id: event.page.pageId, systemId: event.page.pageId, input: event.page });
        enqueue.assign({ pages: [...context.pages, event.page.pageId] });
      }),
    },
    'page.closed': {
      actions: [
        stopChild(({ event }) => event.pageId),
        assign({ pages: ({ context, event }) => context.pages.filter((pageId) => pageId !== event.pageId) }),
      ],
    },
    'xstate.error.actor.*': { actions: dropFailedPage },
    close: '.closing',
  },
  states: {
    idle: { on: { call: { target: 'starting', actions: wait } } },
    starting: {
      invoke: {
        src: 'connect',
        onDone: { target: 'running', actions: dispatch },
        onError: { target: 'detached', actions: refuseWaiting('unreachable') },
      },
      on: { call: { actions: wait }, 'browser.lost': { target: 'detached', actions: refuseWaiting('detached') } },
    },
    running: { on: { call: { actions: [wait, dispatch] }, 'browser.lost': 'detached' } },
    detached: { on: { call: { target: 'starting', actions: wait } } },
    closing: {
      entry: [refuseWaiting('session-closed'), closeEverything],
      on: {
        call: { actions: [wait, refuseWaiting('session-closed')] },
        'page.added': {},
        close: {},
      },
      initial: 'pages',
      states: {
        pages: { always: { guard: 'noPages', target: 'browser' } },
        browser: {
          invoke: { src: 'release', onDone: '#session.closed', onError: '#session.closed' },
          after: { releaseLimit: '#session.closed' },
        },
      },
    },
    closed: { type: 'final' },
  },
});
