import { launchedBrowser } from '../drivers/cdp/launched-browser.ts';
import type { BrowserSource, Owner } from '../drivers/contract.ts';
import { planOf } from './attach/plan.ts';
import type { Runtime } from './runtime.ts';

/** Decides which browser a session gets. Asked each time the session needs to connect. */
export async function chooseBrowser(runtime: Runtime, owner: Owner): Promise<BrowserSource> {
  const plan = planOf(runtime);
  if (plan === 'launch') return launchedBrowser(runtime.rules, owner);
  return (await import('./attach/sources.ts')).borrowedSource(runtime, owner, plan);
}
