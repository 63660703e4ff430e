import type { ClientFacts } from '../../src/drivers/attach/sidebar-protocol.ts';
import { post } from '../api.ts';
import type { ClientContext, Dispose } from '../host.ts';
import { NAMESPACE } from '../texts/index.ts';
import { fillSlot } from '../ui/slot.tsx';
import { SharedBadge } from './badge.tsx';
import { type Handlers, serveBridge } from './bridge.ts';
import { Focus } from './focus.ts';
import { Sidebar, type SidebarRight, type Workspace } from './sidebar.ts';

function serveSidebar(service: SidebarRight, workspace: () => Workspace | undefined): Dispose {
  const stop = new AbortController();
  const sidebar = new Sidebar(service, workspace);
  const focus = new Focus();
  // Never kept across a reload: the new page would not know which commands the old one has run.
  const clientId = crypto.getRandomValues(new Uint32Array(4)).join('-');
  const facts = (): ClientFacts => ({
    clientId,
    home: `${location.protocol}//${location.host}`,
    mounted: sidebar.mounted,
  });
  const handlers: Handlers = {
    look: () => sidebar.look(),
    open: (input) => sidebar.open(input),
    mark: (input) => sidebar.mark(input),
    reveal: (input) => sidebar.reveal(input),
    close: (input) => sidebar.close(input),
    lendFocus: (input) => focus.lend(input, () => sidebar.reveal({ seat: input.seat, settleMs: 0 })),
    returnFocus: () => focus.takeBack(),
  };
  const hello = (): void => void post('bridge/hello', facts(), stop.signal).catch(() => {});
  const unsubscribe = service.mounted.subscribe(hello);
  hello();
  void serveBridge(handlers, facts, stop.signal);
  return () => {
    stop.abort();
    unsubscribe();
    focus.takeBack();
  };
}

/** Lets the host use Desktop's sidebar browser. On the web that browser is an iframe, and this does nothing. */
export function mountDesktop(ctx: ClientContext): void {
  if (!('dshDesktop' in window)) return;
  ctx.inject(['sidebarRight'], (scope) => {
    const service = scope.get<SidebarRight>('sidebarRight');
    // In earlier versions `mounted` is a private method.
    if (typeof service?.mounted !== 'object') return;
    scope.effect(() => serveSidebar(service, () => scope.get<Workspace>('uiWorkspace')));
  });
  ctx.effect(() => fillSlot(ctx, { name: 'shell.overlay', id: `${NAMESPACE}:shared`, order: 30 }, SharedBadge));
}
