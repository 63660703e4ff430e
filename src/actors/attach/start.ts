import { setTimeout as sleep } from 'node:timers/promises';
import { ignore } from '../../core/async.ts';
import { messageOf } from '../../core/errors.ts';
import { endpointBrowser } from '../browser-source.ts';
import type { Runtime } from '../runtime.ts';
import { circumstancesOf, planOf } from './plan.ts';
import { registryOf } from './registry.ts';

/** The wait before each attempt. Desktop writes its port file a moment after the host has started. */
const BACKOFF_MS = [500, 500, 1000, 2000, 4000, 8000];

async function autoAttach(runtime: Runtime, signal: AbortSignal): Promise<void> {
  for (const [index, wait] of BACKOFF_MS.entries()) {
    await sleep(wait, undefined, { signal, ref: false });
    const browser = await endpointBrowser(runtime);
    const error = await browser.acquire(signal).then(() => null, messageOf);
    circumstancesOf(runtime).autoAttach = { ok: error === null, at: Date.now(), attempts: index + 1, error };
    if (error === null) return;
  }
}

/**
 * A host calls this once, before it makes any session. It returns at once and never fails.
 * `inDesktop`: the host is DSH Desktop's, whose sidebar is then preferred to a browser of our own.
 */
export function startAttaching(runtime: Runtime, { inDesktop = false } = {}): void {
  circumstancesOf(runtime).inDesktop = inDesktop;
  if (!planOf(runtime).startsWith('attach')) return;
  const registry = registryOf(runtime);
  runtime.events.on('session', (session) => registry.follow(session));
  runtime.events.on('call', ({ session }) => {
    for (const page of session.pages) registry.save(page);
  });
  if (!runtime.config.autoAttach) return;
  const stop = new AbortController();
  runtime.onDispose(async () => {
    stop.abort();
    // An attempt may have begun while the runtime was closing its browsers.
    await Promise.all(runtime.browsers.map((browser) => runtime.endBrowser(browser)));
  });
  autoAttach(runtime, stop.signal).catch(ignore);
}
