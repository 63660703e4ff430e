import { launchedBrowser } from '../drivers/cdp/launched-browser.ts';
import type { BrowserSource, Owner } from '../drivers/contract.ts';
import type { Runtime } from './runtime.ts';

/** Decides which browser a session gets. Asked each time the session needs to connect. */
export async function chooseBrowser(runtime: Runtime, owner: Owner): Promise<BrowserSource> {
  return launchedBrowser(runtime.rules, owner);
}
