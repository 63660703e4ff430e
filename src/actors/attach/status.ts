// What the agent and the panel are told about the connection, and their two ways to change it.
import type { StateValue } from 'xstate';
import { ignore, within } from '../../core/async.ts';
import type { Caller } from '../../core/caller.ts';
import { messageOf } from '../../core/errors.ts';
import { sessionTag } from '../../core/page-id.ts';
import type { EndpointReport } from '../../drivers/attach/endpoint.ts';
import type { Browser } from '../browser.ts';
import { endpointBrowser } from '../browser-source.ts';
import type { Page } from '../page.ts';
import type { Runtime } from '../runtime.ts';
import type { Session } from '../session.ts';
import type { BridgeReport } from './bridge.ts';
import { type AutoAttach, circumstancesOf, ENDPOINT_KEY, planOf } from './plan.ts';

const WAKE_MS = 3000;
const OWN_BROWSER =
  'The agent has a browser of its own, which browser_open starts. To use another, set cdpUrl or cdpPortFile.';

export type PageRow = {
  index: number;
  /** This session's newest page. */
  current: boolean;
  /** Null, with an empty title and url, for another session's page. */
  pageId: string | null;
  title: string;
  url: string;
  session: string;
  mine: boolean;
  source: Page['source'];
  /** The page chart's three regions, such as `attached idle opened`. */
  state: string;
};

export type CliReport = {
  command: string;
  session: string;
  resolved: { node: string; entry: string } | null;
  error?: string;
};

export type Status = {
  /** Where pages open now. */
  target: 'launch' | 'attach' | 'webdriver';
  driver: 'cdp' | 'cli';
  /** The host is DSH Desktop's, or the attached browser is DSH Desktop. */
  desktop: boolean;
  attached: boolean;
  cdpUrl: string | null;
  cdp: EndpointReport;
  modes: { open: boolean; claim: boolean };
  bridge?: BridgeReport;
  cli?: CliReport;
  autoAttach?: AutoAttach;
  actors: { session: string; browser: string };
  pages: PageRow[];
  note?: string;
};

const stateName = (value: StateValue | undefined): string =>
  typeof value === 'string' ? value : (Object.keys(value ?? {})[0] ?? 'idle');

const sharedBrowser = (runtime: Runtime): Browser | undefined =>
  runtime.browsers.find(({ source }) => source.key === ENDPOINT_KEY);

/** With `scope: all`, other sessions' pages are counted, but neither named nor described. */
export function pageRows(session: Session, scope: 'session' | 'all'): PageRow[] {
  const others = scope === 'all' ? session.runtime.sessions.filter((other) => other !== session) : [];
  return [session, ...others]
    .flatMap(({ pages }) => pages)
    .filter((page) => !page.actor?.getSnapshot().context.closing)
    .map((page, index) => {
      const mine = page.session === session;
      // While the person drives, where they go is theirs.
      const shown = mine && !page.actor?.getSnapshot().context.human;
      return {
        index,
        current: mine && page === session.pages.at(-1),
        pageId: mine ? page.pageId : null,
        title: shown ? page.title : '',
        url: shown ? page.url : '',
        session: sessionTag(page.session.owner.sessionId),
        mine,
        source: page.source,
        state: (typeof page.state === 'string' ? [page.state] : Object.values(page.state)).map(stateName).join(' '),
      };
    });
}

async function endpointReport(runtime: Runtime): Promise<EndpointReport> {
  try {
    return (await (await import('../../drivers/attach/endpoint.ts')).findEndpoint(runtime.config)).report;
  } catch (error) {
    return { url: null, port: null, file: null, diagnosis: 'no-record', remedy: messageOf(error) };
  }
}

/** Why no browser that sessions share can be attached to, if that is so. It starts nothing. */
export async function sharedBrowserProblem(runtime: Runtime): Promise<string | undefined> {
  const plan = planOf(runtime);
  if (plan === 'launch') return OWN_BROWSER;
  if (plan === 'webdriver') return 'Each session gets a browser of its own from webdriverUrl, with browser_open.';
  return sharedBrowser(runtime)?.connection ? undefined : (await endpointReport(runtime)).remedy;
}

/** Attaches to the shared browser and to the session's pages. Never launches one. Resolves to what went wrong. */
export async function reconnect(
  runtime: Runtime,
  session: Session | undefined,
  signal: AbortSignal,
): Promise<string | undefined> {
  const problem = await sharedBrowserProblem(runtime);
  if (problem) return problem;
  try {
    await (await endpointBrowser(runtime)).acquire(signal);
    if (!session) return undefined;
    const caller: Caller = { signal, workspace: session.owner.workspace, readOnly: true };
    await session.onBrowser(caller, ignore);
    const asleep = session.pages.filter((page) => !page.actor?.getSnapshot().context.linked);
    const waking = asleep.map(({ pageId }) => session.onPage({ pageId, kind: 'log', caller }, ignore));
    await within(WAKE_MS, Promise.allSettled(waking));
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/**
 * Lets go of the session's tabs, which stay open and keep their pageIds, and of the connection unless another
 * session has pages on it. Without a session, it lets go for all. Resolves to what was left as it is.
 */
export async function detach(runtime: Runtime, session: Session | undefined): Promise<string | undefined> {
  const browser = sharedBrowser(runtime);
  if (!browser?.connection)
    return (
      session?.browser?.connection &&
      "This browser is the agent's own, so nothing was detached. Close its pages instead."
    );
  const linked = (page: Page): boolean => page.actor?.getSnapshot().context.linked === true;
  const others = runtime.sessions.filter((other) => other !== session && other.browser === browser);
  if (!session || !others.some(({ pages }) => pages.some(linked))) return void (await browser.disconnect());
  if (session.browser !== browser) return 'Other sessions still use the connection.';
  const drivers = session.pages.filter(linked).map(({ driver }) => driver);
  const leaving = drivers.map((driver) => driver?.detach());
  session.loseBrowser(undefined);
  await Promise.allSettled(leaving);
  return 'Other sessions still use the connection.';
}

async function desktopFacts(
  runtime: Runtime,
  session: Session | undefined,
): Promise<{ bridge: BridgeReport; claim: boolean } | undefined> {
  const [{ bridgeOf }, { isAttachedToDesktop }] = await Promise.all([import('./bridge.ts'), import('./sources.ts')]);
  const { config } = runtime;
  if (
    !isAttachedToDesktop(runtime) &&
    !(circumstancesOf(runtime).inDesktop && !config.cdpUrl && config.cdpPortFile === 'auto')
  )
    return undefined;
  const bridge = bridgeOf(runtime);
  const { report } = bridge;
  const seen = await bridge.ask('look', {}, { sessionId: session?.owner.sessionId, timeoutMs: 1000 }).catch(ignore);
  const onScreen = seen?.visible?.sessionId;
  return { bridge: report, claim: onScreen !== undefined && onScreen === (session?.owner.sessionId ?? onScreen) };
}

/** Looks, and changes nothing: it neither attaches nor launches. */
export async function status(runtime: Runtime, session: Session | undefined): Promise<Status> {
  const plan = planOf(runtime);
  const shared = plan.startsWith('attach');
  const [endpoint, desktop] = shared
    ? await Promise.all([endpointReport(runtime), desktopFacts(runtime, session)])
    : [];
  const serving = endpoint?.diagnosis === 'serving' || sharedBrowser(runtime)?.connection !== undefined;
  const target =
    plan === 'attach-or-launch' ? (serving && session?.browser?.source.borrowed !== false ? 'attach' : 'launch') : plan;
  const browser = session?.browser ?? (target === 'attach' ? sharedBrowser(runtime) : undefined);
  const sessionState = stateName(session?.actor.getSnapshot().value);
  const attached = browser?.connection !== undefined && sessionState !== 'detached';
  const cdp = endpoint ?? { url: null, port: null, file: null, diagnosis: attached ? 'serving' : 'no-record' };
  return {
    target,
    driver: runtime.config.driver,
    desktop: desktop !== undefined,
    attached,
    cdpUrl: cdp.url,
    cdp,
    modes:
      target === 'attach'
        ? { open: serving && (desktop?.bridge.state ?? 'live') === 'live', claim: serving && (desktop?.claim ?? true) }
        : { open: true, claim: false },
    bridge: desktop?.bridge,
    cli: runtime.config.driver === 'cli' ? (await import('./cli-source.ts')).cliReport(runtime) : undefined,
    autoAttach: circumstancesOf(runtime).autoAttach ?? undefined,
    actors: { session: sessionState, browser: stateName(browser?.actor.getSnapshot().value) },
    pages: session ? pageRows(session, 'session') : [],
    note: shared ? cdp.remedy : await sharedBrowserProblem(runtime),
  };
}
