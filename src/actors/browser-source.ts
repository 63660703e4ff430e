import type { BrowserSource, Owner } from '../drivers/contract.ts';
import { planOf } from './attach/plan.ts';
import type { Browser } from './browser.ts';
import type { Runtime } from './runtime.ts';

async function withDriver(runtime: Runtime, source: BrowserSource): Promise<BrowserSource> {
  return runtime.config.driver === 'cli'
    ? (await import('./attach/cli-source.ts')).throughCli(runtime, source)
    : source;
}

/** Decides which browser a session gets. Asked each time the session needs to connect. */
export async function chooseBrowser(runtime: Runtime, owner: Owner): Promise<BrowserSource> {
  const plan = planOf(runtime);
  const source =
    plan === 'launch'
      ? await (await import('../drivers/cdp/launched-browser.ts')).launchedBrowser(runtime.rules, owner)
      : await (await import('./attach/sources.ts')).borrowedSource(runtime, owner, plan);
  return withDriver(runtime, source);
}

/** The actor of the browser at the configured endpoint, which all sessions share. */
export async function endpointBrowser(runtime: Runtime): Promise<Browser> {
  return runtime.browser(await withDriver(runtime, (await import('./attach/sources.ts')).endpointSource(runtime)));
}
