// What the parts in DSH's different slots know in common.
import type { Summons } from '../src/actors/panel/view.ts';
import { post, routeUrl } from './api.ts';
import type { Dispose } from './host.ts';
import { repeat } from './ui/hooks.ts';
import { createStore } from './ui/store.ts';

const ATTENTION_MS = 1500;

interface Attention {
  summonses: Summons[];
  toolPrefix?: string;
}

export const attention = createStore<Attention>({ summonses: [] });
/** The session whose panel fills the window. */
export const enlarged = createStore<string | undefined>(undefined);
/** The sessions whose panel is on the screen, once for each panel. */
export const shownSessions = createStore<string[]>([]);

/** It asks and does not hold a request open: a browser allows one origin six connections, over all its tabs. */
export function followAttention(): Dispose {
  const windowId = Math.random().toString(36).slice(2);
  const leave = (): void => {
    const body = JSON.stringify({ windowId, leaving: true });
    fetch(routeUrl('attention'), { method: 'POST', body, keepalive: true }).catch(() => {});
  };
  const stop = repeat(ATTENTION_MS, async (signal) => {
    const { toolPrefix } = attention.get();
    attention.set(
      await post<Attention>('attention', { windowId }, signal).catch(() => ({ summonses: [], toolPrefix })),
    );
  });
  addEventListener('pagehide', leave);
  return () => {
    stop();
    removeEventListener('pagehide', leave);
    leave();
  };
}

/** Takes a session's summons off the screen without waiting for the next reply. */
export function dropSummons(sessionId: string): void {
  const known = attention.get();
  attention.set({ ...known, summonses: known.summonses.filter((summons) => summons.sessionId !== sessionId) });
}
