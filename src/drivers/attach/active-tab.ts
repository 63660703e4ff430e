import { z } from 'zod';
import { ignore } from '../../core/async.ts';
import { BrowserError, toBrowserError } from '../../core/errors.ts';
import type { NetworkPolicy } from '../../policy/network.ts';
import type { CdpConnection } from '../cdp/connection.ts';
import { requestJson } from './http.ts';
import { checkTab, isTab, peek, type TargetInfo } from './targets.ts';

const ANSWER_MS = 2000;
const tabFacts = z.object({ tabActive: z.boolean() });
const targetList = z.array(z.object({ id: z.string() }));

/** A tab target wraps a page target, and names it only to a client that attaches. */
async function pagesOf(connection: CdpConnection, { targetId }: TargetInfo): Promise<TargetInfo[]> {
  const { sessionId } = await connection.root.send('Target.attachToTarget', { targetId, flatten: true });
  const session = connection.session(sessionId);
  const pages: TargetInfo[] = [];
  session.on('Target.attachedToTarget', ({ targetInfo }) => pages.push(targetInfo));
  await session.send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: false, flatten: true });
  await connection.root.send('Target.detachFromTarget', { sessionId });
  return pages.filter(isTab);
}

/** The selected tab of each window. Older browsers do not say which that is, so there the pages are asked. */
async function selectedTabs(connection: CdpConnection): Promise<TargetInfo[]> {
  const { targetInfos } = await connection.root.send('Target.getTargets', {
    filter: [{ type: 'tab' }, { type: 'page' }],
  });
  const known = targetInfos.filter(({ embedderData }) => tabFacts.safeParse(embedderData).success);
  if (known.length > 0) {
    const selected = known.filter(({ embedderData }) => tabFacts.parse(embedderData).tabActive);
    return (await Promise.all(selected.map((tab) => pagesOf(connection, tab)))).flat();
  }
  const pages = targetInfos.filter(isTab);
  const states = await Promise.all(
    pages.map(({ targetId }) => peek(connection, targetId, 'document.visibilityState', ANSWER_MS)),
  );
  return pages.filter((_, index) => states[index] === 'visible');
}

/** The browser's HTTP list has the most recently used tab first. CDP itself has no such order. */
async function latestOf(tabs: TargetInfo[], socketUrl: URL): Promise<TargetInfo | undefined> {
  const list = new URL('/json/list', socketUrl.href.replace(/^ws/, 'http'));
  const reply = await requestJson('GET', list, AbortSignal.timeout(ANSWER_MS)).catch(ignore);
  const order = targetList.safeParse(reply).data ?? [];
  return order.flatMap(({ id }) => tabs.filter(({ targetId }) => targetId === id))[0];
}

/** The tab that the person is looking at. A window that shows DSH itself is passed over. */
export async function activeTab(connection: CdpConnection, socketUrl: URL, network: NetworkPolicy): Promise<string> {
  let refusal: BrowserError | undefined;
  const tabs = (await selectedTabs(connection)).filter((tab) => {
    try {
      checkTab(tab, network);
      return true;
    } catch (error) {
      refusal = toBrowserError(error);
      return false;
    }
  });
  const tab = tabs.length > 1 ? await latestOf(tabs, socketUrl) : tabs[0];
  if (tab) return tab.targetId;
  if (tabs.length > 1)
    throw new BrowserError('NOT_FOUND', 'Several windows show a page. Ask the person to close all but the one meant.');
  throw refusal ?? new BrowserError('NOT_FOUND', 'The browser shows no page. Ask the person to select one.');
}
