// Navigation and tabs.

import { ignore } from '../../../../core/async.ts';
import { BrowserError, hasCode } from '../../../../core/errors.ts';
import type { StepOf } from '../../../../core/steps.ts';
import { matchesUrl, parseUrl } from '../../../../core/urls.ts';
import { requireCdp } from '../../../../drivers/cdp/page.ts';
import { count, filled, method, milliseconds, text } from '../method.ts';
import { newsOf } from '../receipt.ts';
import type { ServedTask } from '../served-task.ts';
import type { Tab } from '../tab.ts';
import type { Turn } from '../turn.ts';

export function tabsOf({
  tabs,
  current,
}: ServedTask): { index: number; url: string; title: string; current: boolean }[] {
  return tabs.map((tab, index) => ({
    index,
    url: tab.page.url || 'about:blank',
    title: tab.page.title,
    current: tab === current,
  }));
}

function tabAt(task: ServedTask, pageIndex: number | undefined): Tab {
  const tab = pageIndex === undefined ? task.current : task.tabs[pageIndex];
  if (tab) return tab;
  throw new BrowserError('INVALID_INPUT', `There is no such tab. This task has ${task.tabs.length}, counted from 0.`);
}

const placeOf = (task: ServedTask, tab: Tab): object => ({
  pageIndex: task.tabs.indexOf(tab),
  url: tab.page.url,
  title: tab.page.title,
});

/** Without `to`, it only reports where the tab has arrived. */
async function travel(turn: Turn, to: StepOf<'navigate'>['to'] | undefined, extraMs?: number): Promise<object> {
  const done = await turn.act(() => (to ? [{ action: 'navigate', to }] : []), { kind: 'navigation', extraMs });
  const { status, url, title, outcome, dialog } = done;
  const pending = outcome === 'pending' && {
    actionStatus: outcome,
    hint: 'The server has not answered yet. get_browser_state waits for it.',
  };
  return { status, url, title, dialog, ...pending, ...newsOf({ ...done, requests: undefined }, turn) };
}

async function goTo(turn: Turn, address: string, inNewTab: boolean, extraMs?: number): Promise<object> {
  const { task, caller } = turn;
  const url = parseUrl(address);
  task.session.runtime.rules.network.checkNavigation(url);
  const before = task.current;
  const opened = inNewTab || !before ? await task.openTab(url, caller) : undefined;
  const loaded = opened && (opened.navigated || url === 'about:blank');
  return travel(turn, loaded ? undefined : { url }, extraMs).catch(async (error: unknown) => {
    if (before && opened && !loaded && hasCode(error, 'BLOCKED')) {
      await task.closeTabs([opened.tab], caller).catch(ignore);
      task.select(before);
    }
    throw error;
  });
}

const goToUrl = method({ url: filled, timeoutMs: milliseconds.optional() }, ({ url, timeoutMs }, turn) =>
  goTo(turn, url, false, timeoutMs),
);

function select(task: ServedTask, tab: Tab): object {
  task.select(tab);
  return placeOf(task, tab);
}

export const tabMethods = {
  go_to_url: goToUrl,
  navigate: goToUrl,
  go_back: method({}, (_, turn) => travel(turn, 'back')),
  go_forward: method({}, (_, turn) => travel(turn, 'forward')),
  reload: method({}, (_, turn) => travel(turn, 'reload')),
  get_url: method({}, (_, { task }) => ({ url: task.current?.page.url || 'about:blank' })),
  get_title: method({}, (_, turn) =>
    turn.read(async (visit) => {
      // Any answer of the page carries its title.
      await (await visit.main()).world.call('dsbFocused');
      return { title: visit.page.title };
    }),
  ),
  get_tabs: method({}, (_, { task }) => ({ tabs: tabsOf(task) })),
  new_tab: method({ url: text.optional() }, async ({ url }, turn) => {
    const arrival = await goTo(turn, url || 'about:blank', true);
    return { ...arrival, pageIndex: turn.tab && turn.task.tabs.indexOf(turn.tab) };
  }),
  switch_tab: method({ pageIndex: count }, ({ pageIndex }, { task }) => select(task, tabAt(task, pageIndex))),
  switch_tab_by_url: method({ url: filled }, ({ url }, { task }) => {
    const [only, another] = task.tabs.filter(({ page }) => matchesUrl(page.url, url));
    if (only && !another) return select(task, only);
    throw new BrowserError(
      'INVALID_INPUT',
      `${only ? 'Several tabs have' : 'No tab has'} that address. Use switch_tab with an index from get_tabs.`,
    );
  }),
  close_tab: method({ pageIndex: count }, async ({ pageIndex }, { task, caller }) => {
    await task.closeTabs([tabAt(task, pageIndex)], caller);
    return { tabs: tabsOf(task) };
  }),
  close_other_tabs: method({ pageIndex: count.optional() }, async ({ pageIndex }, { task, caller }) => {
    const kept = tabAt(task, pageIndex);
    const others = task.tabs.filter((tab) => tab !== kept);
    await task.closeTabs(others, caller);
    return { closed: others.length, remaining: task.tabs.length, ...select(task, kept) };
  }),
  bring_to_front: method({ pageIndex: count.optional() }, async ({ pageIndex }, { task, caller }) => {
    const tab = tabAt(task, pageIndex);
    await task.session.onPage({ pageId: tab.page.pageId, kind: 'log', caller }, (driver, operation) => {
      const { habitat, session } = requireCdp(driver, 'bring_to_front');
      return habitat.embedder?.reveal(operation) ?? session.send('Page.bringToFront');
    });
    return placeOf(task, tab);
  }),
};
