// The sidebar's browser tabs, as DSH's document shows them.
import type { Seat } from '../../src/drivers/attach/sidebar-protocol.ts';

const POLL_MS = 20;

export const GUEST = '[data-sidebar-browser-frame="webview"]';

export interface GuestElement extends HTMLElement {
  executeJavaScript(code: string): Promise<unknown>;
}

export interface Guest {
  element: GuestElement;
  seat: Seat;
}

const inherited = (element: Element, name: string): string => element.closest(`[${name}]`)?.getAttribute(name) ?? '';

export function guests(): Guest[] {
  return [...document.querySelectorAll<GuestElement>(GUEST)].map((element) => ({
    element,
    seat: {
      sessionId: inherited(element, 'data-sidebar-right-session'),
      tabId: inherited(element, 'data-sidebar-right-tab'),
      lease: element.getAttribute('name') ?? '',
    },
  }));
}

export function guestAt({ sessionId, tabId, lease }: Seat): Guest | undefined {
  return guests().find(({ seat }) => seat.sessionId === sessionId && seat.tabId === tabId && seat.lease === lease);
}

/** A collapsed sidebar keeps its size, beyond the edge of the window. */
export function isOnScreen(element: Element): boolean {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const width = Math.min(right, innerWidth) - Math.max(left, 0);
  const height = Math.min(bottom, innerHeight) - Math.max(top, 0);
  return width > 1 && height > 1 && getComputedStyle(element).visibility === 'visible';
}

export const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** What `find` gives, as soon as it gives something. */
export async function eventually<T>(ms: number, find: () => T): Promise<T> {
  const end = performance.now() + ms;
  while (!find() && performance.now() < end) await pause(POLL_MS);
  return find();
}

/** The sidebar slides in. */
export async function comesToRest(element: Element, ms: number): Promise<void> {
  const end = performance.now() + ms;
  const box = (): string => JSON.stringify(element.getBoundingClientRect());
  for (let before = ''; before !== box() && performance.now() < end; await pause(2 * POLL_MS)) before = box();
}
