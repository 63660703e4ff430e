// The page chart's vocabulary: its events and guards. The chart itself is in page.ts.
import { fromPromise, setup } from 'xstate';
import type { PageCall, PageFacts } from './page-admission.ts';
import {
  type CallEvent,
  type CallId,
  callEffects,
  DRAIN_LIMIT_MS,
  type EffectEvent,
  RELEASE_LIMIT_MS,
  type Verdict,
} from './protocol.ts';

const HOLD_LIMIT_MS = 60_000;
/** How long an operation whose tab has gone is given to say what came of it. */
const LAST_WORD_MS = 2000;

export interface PageInput {
  pageId: string;
  control: 'opened' | 'claimed';
  maxQueue: number;
}

interface PageContext extends PageInput, PageFacts {
  queue: PageCall[];
  current: PageCall | undefined;
  /** Actions whose write request is still unanswered. */
  held: string[];
  /** Calls that wait for the page to be closed. */
  closers: CallId[];
}

export type PageEvent =
  | EffectEvent
  | CallEvent
  | ({ type: 'call' } & PageCall)
  /** With an id it is the agent's request; without, the session is ending. */
  | { type: 'close'; id?: CallId; keepTab: boolean }
  | { type: 'link.detached' | 'link.crashed' | 'link.revived' | 'link.closed' }
  | { type: 'dialog.opened' | 'dialog.closed' }
  | { type: 'human.took' | 'human.returned' }
  | { type: 'write.opened' | 'write.answered'; action: string }
  /** Raised to stop the running operation. */
  | { type: 'interrupted'; by: Verdict };

interface Moment {
  context: PageContext;
  event: PageEvent;
}

const isCurrent = ({ context, event }: Moment): boolean =>
  context.current !== undefined && 'id' in event && event.id === context.current.id;

export const pageSetup = setup({
  types: {} as { context: PageContext; events: PageEvent; input: PageInput },
  actors: {
    attach: fromPromise<void, { pageId: string }>(async () => {}),
    release: fromPromise<void, { pageId: string; keepTab: boolean }>(async () => {}),
  },
  delays: {
    drainLimit: DRAIN_LIMIT_MS,
    holdLimit: HOLD_LIMIT_MS,
    lastWord: LAST_WORD_MS,
    releaseLimit: RELEASE_LIMIT_MS,
  },
  guards: {
    isCurrent,
    hasWork: ({ context }) => context.queue.length > 0 && context.linked,
    hasQueue: ({ context }) => context.queue.length > 0,
    atRest: ({ context }) => context.current === undefined,
    dialogOpen: ({ context }) => context.dialogOpen,
    dialogClosed: ({ context }) => !context.dialogOpen,
    unread: ({ context }) => context.unread,
    wasClaimed: ({ context }) => context.control === 'claimed',
    mayClose: ({ context, event }) => event.type === 'close' && (event.id === undefined || !context.human),
    failed: (moment) => isCurrent(moment) && moment.event.type === 'call.finished' && !moment.event.ok,
    personDrives: (moment) => isCurrent(moment) && moment.context.human,
    repeatsHeldWrite: ({ context, event }) =>
      isCurrent({ context, event }) && event.type === 'input.sending' && context.held.includes(event.action ?? ''),
    stopsCurrent: ({ context, event }) =>
      event.type === 'interrupted' && !(event.by === 'human' && context.current?.kind === 'handoff'),
  },
  actions: {
    ...callEffects,
    announceStuck: (_, _params: { pageId: string }) => {},
    announceClosed: (_, _params: { pageId: string }) => {},
  },
});
