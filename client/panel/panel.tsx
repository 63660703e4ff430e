import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { PageView, SessionView } from '../../src/actors/panel/view.ts';
import { type ControlAction, STATE_TONES } from '../live/bars.tsx';
import { LiveView } from '../live/live-view.tsx';
import { dropSummons, enlarged, shownSessions } from '../shell.ts';
import { useText } from '../texts/index.ts';
import { Dot, IconButton, Problem, Tabs } from '../ui/controls.tsx';
import { hostOf } from '../ui/format.ts';
import { useOnScreen, usePolled } from '../ui/hooks.ts';
import { Icon } from '../ui/icons.tsx';
import { useStore } from '../ui/store.ts';
import { Inspector } from './inspector.tsx';
import { SetupCard, Status, useStatus } from './status.tsx';
import { Timeline } from './timeline.tsx';

const VIEW_MS = 300;
const SECTIONS = ['timeline', 'status', 'actors'] as const;

/** The page that the person holds, or else the one that the agent is on. */
function pageToFollow({ pages, timeline }: SessionView): PageView | undefined {
  const lastUsed = timeline.findLast(({ pageId }) => pages.some((page) => page.pageId === pageId))?.pageId;
  return (
    pages.findLast(({ state }) => state === 'human') ??
    pages.findLast(({ state }) => state === 'running') ??
    pages.find(({ pageId }) => pageId === lastUsed) ??
    pages.at(-1)
  );
}

/** A tab that the person picks stays until the pages that they hold change, as when a sign-in window opens. */
function useShownPage(view: SessionView): [PageView | undefined, (pageId: string) => void] {
  const held = view.pages.flatMap(({ state, pageId }) => (state === 'human' ? [pageId] : [])).join();
  const [pick, setPick] = useState<{ pageId: string; held: string }>();
  if (pick && pick.held !== held) setPick(undefined);
  const picked = view.pages.find(({ pageId }) => pageId === pick?.pageId);
  return [picked ?? pageToFollow(view), (pageId) => setPick({ pageId, held })];
}

function useAnnounceShown(sessionId: string, shown: boolean): void {
  useEffect(() => {
    if (!shown) return;
    shownSessions.set([...shownSessions.get(), sessionId]);
    return () => shownSessions.set(shownSessions.get().toSpliced(shownSessions.get().indexOf(sessionId), 1));
  }, [sessionId, shown]);
}

interface PanelProps {
  sessionId: string;
  /** It fills the window. */
  large?: boolean;
  /** Absent where DSH draws the panel's tab and its close button. */
  onClose?(): void;
}

/** Give it the sessionId as its key. */
export function Panel({ sessionId, large = false, onClose }: PanelProps): ReactNode {
  const t = useText();
  const root = useRef<HTMLElement>(null);
  const behindLargeOne = useStore(enlarged) !== undefined && !large;
  const watching = useOnScreen(root) && !behindLargeOne;
  const { reply, error, refresh } = usePolled<SessionView>('view', sessionId, watching ? VIEW_MS : undefined);
  const status = useStatus(sessionId, watching);
  const view = reply ?? { pages: [], timeline: [] };
  const [page, showPage] = useShownPage(view);
  const [section, setSection] = useState<(typeof SECTIONS)[number]>('timeline');
  useAnnounceShown(sessionId, watching);

  function onControl(action: ControlAction): void {
    if (action === 'take') return void (page?.viewable && enlarged.set(sessionId));
    dropSummons(sessionId);
    enlarged.set(undefined);
  }

  const pageTabs = view.pages.map(({ pageId, title, url, state }) => ({
    id: pageId,
    title: title || url,
    content: (
      <>
        <Dot tone={STATE_TONES[state]} />
        <span>{title || hostOf(url) || t('page.blank')}</span>
      </>
    ),
  }));

  return (
    <section className="dba dba-panel" ref={root} data-large={large || undefined} aria-label={t('title')}>
      <header className="dba-head">
        {page ? (
          <Tabs label={t('pages')} className="dba-pages" tabs={pageTabs} selected={page.pageId} onSelect={showPage} />
        ) : (
          <h2>{t('title')}</h2>
        )}
        {!large && <IconButton icon="enlarge" label={t('enlarge')} onClick={() => enlarged.set(sessionId)} />}
        {onClose && <IconButton icon="close" label={t('close')} onClick={onClose} />}
      </header>
      <div className="dba-main">
        <Problem>{error && t('unreachable', { message: error })}</Problem>
        <SetupCard status={status.reply} />
        {page ? (
          <LiveView key={page.pageId} {...{ sessionId, page, watching, refresh, onControl }} />
        ) : (
          <div className="dba-empty">
            <Icon name="browser" />
            <strong>{t('empty.title')}</strong>
            <p>{t('empty.hint')}</p>
          </div>
        )}
      </div>
      <div className="dba-side">
        <Tabs
          label={t('sections')}
          className="dba-sections"
          tabs={SECTIONS.map((id) => ({ id, content: t(`section.${id}`) }))}
          selected={section}
          onSelect={(id) => setSection(id)}
        />
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
        <div className="dba-section" role="tabpanel" tabIndex={0} aria-label={t(`section.${section}`)}>
          {section === 'timeline' && <Timeline entries={view.timeline} />}
          {section === 'status' && <Status {...{ sessionId, status }} pages={view.pages} />}
          {section === 'actors' && <Inspector {...{ sessionId, watching }} />}
        </div>
      </div>
    </section>
  );
}
