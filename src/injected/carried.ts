// What is being dragged in this document: its pictures that follow the pointer, and the way back to where it was.
import type { Point } from './aim.ts';
import { closest, contains, parentOf, scopeOf } from './tree.ts';

/** A ghost may trail the pointer, or be drawn a little to its side. */
const NEAR_PX = 40;

interface Carried {
  source: Element;
  text: string;
  /** The scroll positions above the source as it was picked up. */
  scrolls: [Element, ScrollToOptions][];
  pointer: Point;
  places: WeakMap<Element, DOMRect>;
  followers: WeakSet<Element>;
  observer: MutationObserver;
  /** An element has been taken out and put in elsewhere, as in a list that sorts itself. */
  reordered: boolean;
}

let carried: Carried | undefined;

function notePointer({ clientX, clientY }: PointerEvent): void {
  if (carried) carried.pointer = { x: clientX, y: clientY };
}

function notePlaces(records: MutationRecord[]): void {
  if (!carried) return;
  const { places, followers, pointer } = carried;
  const removed = records.flatMap(({ removedNodes }) => [...removedNodes]);
  carried.reordered ||= removed.some((node) => node instanceof Element && node.isConnected);
  const nodes = records.flatMap(({ type, target, addedNodes }) => (type === 'attributes' ? target : [...addedNodes]));
  for (const node of new Set(nodes)) {
    if (!(node instanceof Element)) continue;
    const [before, now] = [places.get(node), node.getBoundingClientRect()];
    places.set(node, now);
    const moved = before !== undefined && before.width > 0 && (before.x !== now.x || before.y !== now.y);
    const away = Math.max(now.left - pointer.x, pointer.x - now.right, now.top - pointer.y, pointer.y - now.bottom);
    if (moved && away < NEAR_PX) followers.add(node);
  }
}

export function pickUp(source: Element, pointer: Point): void {
  endCarrying();
  const scrolls: Carried['scrolls'] = [];
  for (let up = parentOf(source); up; up = parentOf(up)) scrolls.push([up, { left: up.scrollLeft, top: up.scrollTop }]);
  const observer = new MutationObserver(notePlaces);
  for (const root of [document, scopeOf(source)])
    observer.observe(root, { subtree: true, childList: true, attributes: true });
  addEventListener('pointermove', notePointer, true);
  const text = source.textContent.trim();
  carried = {
    source,
    text,
    scrolls,
    pointer,
    observer,
    reordered: false,
    places: new WeakMap(),
    followers: new WeakSet(),
  };
}

export function endCarrying(): void {
  carried?.observer.disconnect();
  removeEventListener('pointermove', notePointer, true);
  carried = undefined;
}

export const carriedSource = (): Element | undefined => carried?.source;

export const hasChangedInDrag = (element: Element): boolean => carried?.places.has(element) ?? false;

export const hasReordered = (): boolean => carried?.reordered ?? false;

/** Whether `hit` is a part of the dragged element, or of a picture of it, that lies over `below`. */
export function isGhost(hit: Element, below: Element): boolean {
  if (!carried) return false;
  const { source, text, followers } = carried;
  const isCopy = (element: Element): boolean =>
    text !== '' && /fixed|absolute/.test(getComputedStyle(element).position) && element.textContent.trim() === text;
  const ghost = closest(hit, (up) => contains(up, below) || up === source || followers.has(up) || isCopy(up));
  return ghost !== undefined && !contains(ghost, below);
}

export function scrollBack(): void {
  for (const [scroller, position] of carried?.scrolls ?? []) scroller.scrollTo({ ...position, behavior: 'instant' });
}
