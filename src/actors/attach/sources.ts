// The sources of browsers that are not ours. Loaded only when one may be needed.
import { randomUUID } from 'node:crypto';
import { BrowserError } from '../../core/errors.ts';
import { isLoopback } from '../../core/http.ts';
import { BorrowedBrowser } from '../../drivers/attach/borrowed-browser.ts';
import { findEndpoint } from '../../drivers/attach/endpoint.ts';
import { borrowFromWebDriver } from '../../drivers/attach/webdriver.ts';
import { launchedBrowser } from '../../drivers/cdp/launched-browser.ts';
import type { BrowserConnection, BrowserSource, Owner } from '../../drivers/contract.ts';
import { onePer } from '../lifetime.ts';
import type { Runtime } from '../runtime.ts';
import { bridgeOf } from './bridge.ts';
import { ENDPOINT_KEY, type Plan } from './plan.ts';

const leaseOf = onePer((_: Owner) => ({ key: `webdriver:${randomUUID()}` }));
const latest = new WeakMap<Runtime, BorrowedBrowser>();

/** Whether the browser that was attached to last is DSH Desktop. */
export const isAttachedToDesktop = (runtime: Runtime): boolean => latest.get(runtime)?.sidebar !== undefined;

/** The endpoint is looked up at every connection, since a browser that restarts has a new one. */
export function endpointSource(runtime: Runtime): BrowserSource {
  return {
    key: ENDPOINT_KEY,
    borrowed: true,
    async connect(signal) {
      const { report, socketUrl, isDesktop } = await findEndpoint(runtime.config);
      if (!socketUrl) throw new BrowserError('BROWSER_UNAVAILABLE', `${report.remedy} (${report.diagnosis})`);
      const loan = { socketUrl, isDesktop, remote: !isLoopback(socketUrl), window: bridgeOf(runtime) };
      const browser = await BorrowedBrowser.connect(loan, runtime.rules, signal);
      latest.set(runtime, browser);
      return browser;
    },
  };
}

async function launchInstead(runtime: Runtime, owner: Owner, remedy = ''): Promise<BrowserSource> {
  const source = await launchedBrowser(runtime.rules, owner);
  return {
    ...source,
    async connect(signal) {
      const connection = await source.connect(signal);
      const notice = `This page is in the agent's own browser, not in DSH's sidebar. ${remedy} ${connection.notice ?? ''}`;
      return Object.assign(connection, { notice: notice.trim() });
    },
  };
}

export async function borrowedSource(
  runtime: Runtime,
  owner: Owner,
  plan: Exclude<Plan, 'launch'>,
): Promise<BrowserSource> {
  const { config, rules } = runtime;
  if (plan === 'webdriver') {
    const connect = (signal: AbortSignal): Promise<BrowserConnection> =>
      borrowFromWebDriver(config.webdriverUrl ?? '', rules, signal);
    return { key: leaseOf(owner).key, borrowed: true, exclusive: true, connect };
  }
  if (plan === 'attach' || runtime.browsers.some(({ source, connection }) => source.key === ENDPOINT_KEY && connection))
    return endpointSource(runtime);
  const { report, socketUrl } = await findEndpoint(config);
  return socketUrl ? endpointSource(runtime) : launchInstead(runtime, owner, report.remedy);
}
