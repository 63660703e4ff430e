// What the panel shows of one session.
import { ignore } from '../../core/async.ts';
import { CdpPage } from '../../drivers/cdp/page.ts';
import type { Dialog } from '../../drivers/contract.ts';
import type { Page } from '../page.ts';
import type { Runtime } from '../runtime.ts';
import type { Session } from '../session.ts';
import { type HelpRequest, isDrivenByPerson, takeoversOf } from './takeover.ts';
import { type TimelineEntry, timelineOf } from './timeline.ts';

/** How long the mark of an action that led to another page stays over that page. */
const MARK_AFTERGLOW_MS = 1200;

export interface PageView {
  pageId: string;
  title: string;
  url: string;
  source: Page['source'];
  /** The one fact about the page that matters most to a person. */
  state: 'human' | 'crashed' | 'detached' | 'outcome-unknown' | 'running' | 'idle';
  /** False when there are no frames of it: it is a Desktop tab, or playwright-cli drives it. */
  viewable: boolean;
  loading: boolean;
  dialog?: Dialog;
  /** Where the agent last acted, in CSS pixels of the viewport. */
  mark?: { x: number; y: number; at: number };
  request?: { reason: string; accepted: boolean; remainingMs: number };
}

export interface SessionView {
  pages: PageView[];
  timeline: TimelineEntry[];
}

/** A page that is the person's, or that they are asked to take. */
export interface Summons extends Pick<PageView, 'pageId' | 'url' | 'viewable' | 'request'> {
  sessionId: string;
}

/** Keys sent to a Desktop tab go to whatever has focus in the window, which would be the view itself. */
export function viewableTab({ driver }: Page): CdpPage | undefined {
  return driver instanceof CdpPage && !driver.habitat.embedder ? driver : undefined;
}

function stateOf(page: Page): PageView['state'] {
  const facts = page.actor?.getSnapshot().context;
  if (facts?.human) return 'human';
  if (facts?.crashed) return 'crashed';
  if (!facts?.linked) return page.driver ? 'detached' : 'running';
  return facts.unread ? 'outcome-unknown' : facts.current ? 'running' : 'idle';
}

function markOf(page: Page): PageView['mark'] {
  const mark = viewableTab(page)?.lastPoint;
  const left = timelineOf(page.session).entries.findLast(({ pageId, url }) => pageId === page.pageId && url);
  const leftAt = left ? left.startedAt + left.durationMs : 0;
  return mark && (mark.at > leftAt || Date.now() - mark.at < MARK_AFTERGLOW_MS) ? mark : undefined;
}

const requestView = ({ reason, accepted, expiresAt }: HelpRequest): PageView['request'] => ({
  reason,
  accepted,
  remainingMs: Math.max(0, expiresAt - Date.now()),
});

function pageView(page: Page): PageView {
  const tab = viewableTab(page);
  const request = takeoversOf(page.session).requestFor(page);
  return {
    pageId: page.pageId,
    title: page.title,
    url: page.url,
    source: page.source,
    state: stateOf(page),
    viewable: tab !== undefined || !page.driver,
    loading: tab?.frames.main.loadingSince !== undefined,
    dialog: page.driver?.dialog,
    mark: markOf(page),
    request: request && requestView(request),
  };
}

/** A session that has not used the browser yet has no actor, and nothing to show. */
export function sessionView(session: Session | undefined): SessionView {
  if (!session) return { pages: [], timeline: [] };
  // For the next view. The agent's own calls keep the other titles current.
  for (const page of session.pages)
    if (isDrivenByPerson(page) || !page.title) page.driver?.refreshTitle?.().catch(ignore);
  const pages = session.runtime.rules.secrets.redactJson(session.pages.map(pageView));
  return { pages, timeline: timelineOf(session).entries };
}

/** One for each session: the request that waits longest, or else a page that the person holds. */
export function summonses(runtime: Runtime): Summons[] {
  return runtime.sessions.flatMap((session) => {
    const held = session.pages.filter(isDrivenByPerson).map(pageView);
    const page = held.find(({ request }) => request) ?? held[0];
    if (!page) return [];
    const { pageId, url, viewable, request } = page;
    return [{ sessionId: session.owner.sessionId, pageId, url: runtime.rules.secrets.redact(url), viewable, request }];
  });
}
