// Where a drag may end: on a part of its destination that nothing covers, or else back where it began.
import type { Target } from '../core/steps.ts';
import { coverName, type Point, pointsOn } from './aim.ts';
import { carriedSource, endCarrying, hasChangedInDrag, hasReordered, isGhost, scrollBack } from './carried.ts';
import { mapFromFrame } from './frame-point.ts';
import { withholdClick } from './guard.ts';
import { frameOwner } from './outline.ts';
import { entryOf } from './refs.ts';
import { Refusal } from './refusal.ts';
import { resolve } from './targets.ts';
import { closest, contains, elementAt, parentOf, scopeOf } from './tree.ts';

const SLACK_PX = 8;

/** One place, as a point in the destination's document and in the document that was last asked. */
export interface Spot {
  own: Point;
  at: Point;
}

export interface Spots {
  /** The best comes first. */
  free: Spot[];
  cover?: string;
}

let aimed: { destination: Element; box: DOMRect } | undefined;

const isBlank = (element: Element): boolean => element.textContent.trim() === '' && !entryOf(element);

function topmostAt({ x, y }: Point, below: Element): Element | undefined {
  const hit = elementAt(x, y);
  if (!hit || !isGhost(hit, below)) return hit;
  return scopeOf(below)
    .elementsFromPoint(x, y)
    .find((layer) => !isGhost(layer, below));
}

/** A preview of the drop, or a wider sheet, that the destination's own wrapper has shown for this drag. */
function isPreview(layer: Element, wrapper: Element): boolean {
  if (wrapper === document.body || !hasChangedInDrag(layer)) return false;
  return getComputedStyle(layer).position === 'absolute' && entryOf(layer)?.role !== 'dropzone';
}

/** During a drag, pages lay a "drop here" sheet over a zone, or a blank one over everything to hold the cursor. */
function isSheetOver(hit: Element, destination: Element): boolean {
  const zone = destination.getBoundingClientRect();
  const fitsZone = (element: Element): boolean => {
    const box = element.getBoundingClientRect();
    return (['left', 'right', 'top', 'bottom'] as const).every((side) => Math.abs(box[side] - zone[side]) <= SLACK_PX);
  };
  const wrapper = parentOf(destination);
  const sheet = closest(hit, (up) => parentOf(up) === wrapper);
  if (sheet && wrapper && ((fitsZone(sheet) && fitsZone(wrapper)) || isPreview(sheet, wrapper))) return true;
  const { width, height } = hit.getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  const fillsView = width >= clientWidth - SLACK_PX && height >= Math.min(clientHeight, innerHeight) - SLACK_PX;
  return fillsView && hit.childElementCount === 0 && isBlank(hit);
}

const takesDropFor = (hit: Element | undefined, destination: Element): boolean =>
  hit !== undefined && (contains(destination, hit) || isSheetOver(hit, destination));

function sift(spots: Spot[], element: Element): Spots {
  const hits = spots.map(({ at }) => topmostAt(at, element));
  const free = spots.filter((_, index) => takesDropFor(hits[index], element));
  const cover = free.length === 0 ? hits.find((hit) => hit !== undefined) : undefined;
  return { free, cover: cover && coverName(cover, element) };
}

function dropSpots(target: Target, block: ScrollLogicalPosition | undefined, again: boolean): Spots {
  // A zone may change its words when a drag comes over it, and with them its ref.
  const destination = again && aimed?.destination.isConnected ? aimed.destination : resolve(target);
  const { x, y, width, height } = destination.getBoundingClientRect();
  const [across, down] = [x + width / 2, y + height / 2];
  if (block || across < 0 || down < 0 || across >= innerWidth || down >= innerHeight)
    destination.scrollIntoView({ block: block ?? 'center', inline: 'center', behavior: 'instant' });
  aimed = { destination, box: destination.getBoundingClientRect() };
  const spots = Array.from(pointsOn([destination]), (point) => ({ own: point, at: point }));
  const { free, cover } = sift(spots, destination);
  const isOnInnerZone = ({ at }: Spot): boolean => {
    const zone = closest(topmostAt(at, destination), (up) => up === destination || entryOf(up)?.role === 'dropzone');
    return zone !== destination;
  };
  const ownPart = entryOf(destination)?.role === 'dropzone' ? free.filter((spot) => !isOnInnerZone(spot)) : [];
  return { free: [...new Set([...ownPart, ...free])], cover };
}

/** A list that sorts itself moves the destination out of the way, and leaves a gap or another item under the pointer. */
function isSortingUnder(hit: Element, destination: Element): boolean {
  const layer = closest(hit, (up) => contains(up, destination) || /fixed|sticky/.test(getComputedStyle(up).position));
  if (!layer || !contains(layer, destination)) return false;
  if (hasReordered() || isBlank(hit) || (hit === layer && !hit.matches('html,body'))) return true;
  return closest(destination, (up) => up === layer || getComputedStyle(up).transform !== 'none') !== layer;
}

/** The last look, with the pointer there. */
function confirmSpot(point: Point): Spots {
  const spot = { own: point, at: point };
  if (!aimed?.destination.isConnected) return { free: [spot] };
  const { destination, box } = aimed;
  const hit = topmostAt(point, destination);
  const { x, y } = destination.getBoundingClientRect();
  const gaveWay = x !== box.x || y !== box.y || hasReordered();
  return hit && gaveWay && isSortingUnder(hit, destination) ? { free: [spot] } : sift([spot], destination);
}

function spotsThroughFrame(frameId: string, spots: Spot[]): Spots {
  const owner = frameOwner(frameId);
  if (!owner?.isConnected) throw new Refusal('STALE_REF', 'The frame of the destination has left the page.');
  return sift(
    spots.map(({ own, at }) => ({ own, at: mapFromFrame(owner, at) })),
    owner,
  );
}

/**
 * With the pointer back at its start, tells a page that listens that the drag is off, and keeps the release from
 * being a click. Returns whether a release there would be on nothing but the dragged element or the gap that it left.
 */
function callOffDrag(start: Point): boolean {
  const source = carriedSource();
  if (!source) return true;
  const hit = elementAt(start.x, start.y);
  const below = hit && contains(source, hit) ? hit : topmostAt(start, parentOf(source) ?? source);
  const isGap = below !== undefined && (contains(below, source) || isBlank(below));
  const init = { bubbles: true, composed: true, pointerId: 1, pointerType: 'mouse', isPrimary: true };
  const receiver = source.isConnected ? source : document.documentElement;
  receiver.dispatchEvent(new PointerEvent('pointercancel', { ...init, clientX: start.x, clientY: start.y }));
  withholdClick(source);
  return isGap || contains(source, below) || !source.isConnected;
}

export const droppingMethods = { callOffDrag, confirmSpot, dropSpots, endCarrying, scrollBack, spotsThroughFrame };
