// Marks the tabs that an agent drives. It is in DSH's document, so no page can remove it and no screenshot shows it.
import { type CSSProperties, type ReactNode, useEffect, useState } from 'react';
import type { Replies, Seat } from '../../src/drivers/attach/sidebar-protocol.ts';
import { post } from '../api.ts';
import { useText } from '../texts/index.ts';
import { guestAt, guests, isOnScreen } from './guests.ts';

const REFRESH_MS = 1500;

const PILL: CSSProperties = {
  position: 'fixed',
  transform: 'translate(-100%, -50%)',
  padding: '2px 9px',
  borderRadius: 999,
  background: '#2f63d8',
  color: '#fff',
  fontSize: 11,
  lineHeight: '16px',
  whiteSpace: 'nowrap',
  pointerEvents: 'none',
};

/** A guest is painted over any HTML in its area, so the badge sits at the end of the address bar above it. */
function placeOf(seat: Seat): { left: number; top: number }[] {
  const element = guestAt(seat)?.element;
  if (!element || !isOnScreen(element)) return [];
  const bar = element.closest('[data-sidebar-right-tab]')?.querySelector('input')?.getBoundingClientRect();
  const page = element.getBoundingClientRect();
  return [bar ? { left: bar.right - 6, top: bar.top + bar.height / 2 } : { left: page.right - 6, top: page.top - 14 }];
}

export function SharedBadge(): ReactNode {
  const t = useText();
  const [places, setPlaces] = useState<{ left: number; top: number }[]>([]);

  useEffect(() => {
    const stop = new AbortController();
    const { signal } = stop;
    let seats: Seat[] = [];
    const place = (): void => {
      const next = seats.flatMap(placeOf);
      setPlaces((shown) => (JSON.stringify(shown) === JSON.stringify(next) ? shown : next));
    };
    // Switching tabs changes the size of both, to and from nothing.
    const sizes = new ResizeObserver(place);
    const refresh = async (): Promise<void> => {
      const all = guests();
      if (document.hidden || !all.some(({ element }) => isOnScreen(element))) return place();
      ({ seats } = await post<Replies['shared']>('bridge/shared', {}, signal).catch(() => ({ seats: [] })));
      if (signal.aborted) return;
      sizes.disconnect();
      for (const { element } of all) sizes.observe(element);
    };
    const timer = setInterval(refresh, REFRESH_MS);
    for (const type of ['resize', 'transitionend']) window.addEventListener(type, place, { signal });
    return () => {
      stop.abort();
      clearInterval(timer);
      sizes.disconnect();
    };
  }, []);

  return places.map((at) => (
    <span key={`${at.left} ${at.top}`} role="status" style={{ ...PILL, ...at }}>
      ● {t('desktop.shared')}
    </span>
  ));
}
