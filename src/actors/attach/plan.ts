// Where a runtime's browser comes from. This much is decided without any I/O.
import { onePer } from '../lifetime.ts';
import type { Runtime } from '../runtime.ts';

/** `attach-or-launch` is DSH Desktop: its sidebar when its debugging port is open, else a browser of our own. */
export type Plan = 'launch' | 'attach' | 'attach-or-launch' | 'webdriver';

export type AutoAttach = { ok: boolean; at: number; attempts: number; error: string | null };

export const ENDPOINT_KEY = 'attach';

/** What the host has told us, and what came of attaching at start-up. */
export const circumstancesOf = onePer((_: Runtime): { inDesktop: boolean; autoAttach: AutoAttach | null } => ({
  inDesktop: false,
  autoAttach: null,
}));

export function planOf(runtime: Runtime): Plan {
  const { target, webdriverUrl, cdpUrl, cdpPortFile } = runtime.config;
  if (target === 'launch') return 'launch';
  if (webdriverUrl && !cdpUrl) return 'webdriver';
  if (target === 'attach' || cdpUrl || (cdpPortFile && cdpPortFile !== 'auto')) return 'attach';
  return circumstancesOf(runtime).inDesktop ? 'attach-or-launch' : 'launch';
}
