// The panel's place: a tab of the right sidebar where DSH has one, else the details column. Only the person opens it.
import { type ReactNode, useEffect } from 'react';
import type { ClientContext, Dispose } from '../host.ts';
import { enlarged, followAttention, shownSessions } from '../shell.ts';
import { NAMESPACE, useText } from '../texts/index.ts';
import { Icon } from '../ui/icons.tsx';
import { fillSlot } from '../ui/slot.tsx';
import { useStore } from '../ui/store.ts';
import { Overlay } from './overlay.tsx';
import { Panel } from './panel.tsx';

/** Not `browser`, which is DSH's own tab. */
const TAB_KIND = 'browser-actors';
/** In a narrower window DSH gives the details column no room. */
const MIN_WINDOW_FOR_COLUMN_PX = 1220;

interface SidebarTabs {
  register(tab: {
    id: string;
    kind: string;
    title(): string;
    guide: { id: string; order: number; title(): string; description(): string }[];
  }): Dispose;
}

interface Layout {
  openDetails?(): void;
  closeDetails?(): void;
}

type InSession = { sessionId: string };

function mountInSidebar(ctx: ClientContext): void {
  const t = ctx.locale.bind(NAMESPACE);
  const title = (): string => t('title');
  const guide = [{ id: NAMESPACE, order: 60, title, description: () => t('description') }];
  ctx.inject(['sidebarRightTabs'], (scope) => {
    const tabs = scope.get<SidebarTabs>('sidebarRightTabs');
    if (tabs) scope.effect(() => tabs.register({ id: NAMESPACE, kind: TAB_KIND, title, guide }));
  });
  ctx.effect(() =>
    fillSlot(ctx, { name: 'sidebar.right.pane.tab', key: NAMESPACE }, ({ sessionId }: InSession) => (
      <Panel key={sessionId} sessionId={sessionId} />
    )),
  );
}

/** The column has one occupant, so it is borrowed only while the panel is open. */
function detailsColumn(ctx: ClientContext): { open(owner: string): void; close(): void } {
  let giveBack: Dispose | undefined;
  function release(): void {
    giveBack?.();
    giveBack = undefined;
  }
  function close(): void {
    ctx.get<Layout>('layout')?.closeDetails?.();
    release();
  }
  function open(owner: string): void {
    release();
    giveBack = fillSlot(ctx, { name: 'details', priority: -1 }, function Details({ sessionId }: InSession): ReactNode {
      // DSH closes the column when the person goes to another session.
      useEffect(() => void (sessionId !== owner && release()), [sessionId]);
      return <Panel key={sessionId} sessionId={sessionId} onClose={close} />;
    });
    ctx.get<Layout>('layout')?.openDetails?.();
  }
  ctx.effect(() => release);
  return { open, close };
}

export function mountPanel(ctx: ClientContext): void {
  const column = detailsColumn(ctx);

  function toggle(sessionId: string, shown: boolean): void {
    const sidebar = ctx.get<{ openTab(kind: string): void }>('sidebarRight');
    if (sidebar) sidebar.openTab(TAB_KIND);
    else if (shown) column.close();
    else if (ctx.get<Layout>('layout')?.openDetails && innerWidth >= MIN_WINDOW_FOR_COLUMN_PX) column.open(sessionId);
    else enlarged.set(sessionId);
  }

  function Opener({ sessionId }: InSession): ReactNode {
    const t = useText();
    const shown = useStore(shownSessions).includes(sessionId);
    return (
      <button type="button" className="dba dba-opener" aria-pressed={shown} onClick={() => toggle(sessionId, shown)}>
        <Icon name="browser" />
        {t('opener')}
      </button>
    );
  }

  mountInSidebar(ctx);
  ctx.effect(() => fillSlot(ctx, { name: 'conversation.session.header.utilities', id: NAMESPACE }, Opener));
  ctx.effect(() => fillSlot(ctx, { name: 'shell.overlay', id: NAMESPACE }, Overlay));
  ctx.effect(followAttention);
}
