// Finds a point at which a pointer reaches an element, scrolling if it must.
import { boxOnPicture, pictureOf } from './image-maps.ts';
import { comeToRest, isInViewTransition } from './motion.ts';
import { labelsOf } from './names.ts';
import { entryOf } from './refs.ts';
import { Refusal } from './refusal.ts';
import { isControlRole, isField, isStyledInput, roleOf } from './roles.ts';
import { describe } from './targets.ts';
import { sleep } from './timing.ts';
import { childrenOf, closest, contains, elementAt, parentOf } from './tree.ts';
import { isRendered } from './visibility.ts';

export interface Point {
  x: number;
  y: number;
}

/** How long a cover, or a disabled state, is given to pass by itself. */
export const PATIENCE_MS = 700;
const SPECK_PX = 4;
const FRACTIONS = [0.5, 0.15, 0.85, 0.03, 0.97];

const isAnotherControl = (element: Element): boolean => isControlRole(roleOf(element));

const labelsAnother = (element: Element, field: Element): boolean =>
  element instanceof HTMLLabelElement && element.control !== null && element.control !== field;

/** Placeholders, icons and styled boxes lie over the field that they belong to, inside a wrapper of about its size. */
function decorates(hit: Element, field: Element): boolean {
  let wrapper = parentOf(field);
  const tallest = Math.max(field.getBoundingClientRect().height, 24) + 40;
  for (let level = 0; wrapper && level < 3 && wrapper !== document.body; level++, wrapper = parentOf(wrapper)) {
    if (wrapper.getBoundingClientRect().height > tallest) break;
    if (!contains(wrapper, hit)) continue;
    const blocker = closest(
      hit,
      (up) =>
        up === wrapper || isAnotherControl(up) || labelsAnother(up, field) || getComputedStyle(up).position === 'fixed',
    );
    return blocker === wrapper;
  }
  return false;
}

/** Whether a press on `hit` is a press on `element`, and not on another control inside or over it. */
export function reaches(hit: Element | undefined, element: Element): boolean {
  if (!hit) return false;
  const surfaces = isField(element) ? [element, ...labelsOf(element)] : [element];
  const receiver = closest(hit, (up) => surfaces.includes(up) || (isAnotherControl(up) && entryOf(up) !== undefined));
  if (receiver && surfaces.includes(receiver)) return true;
  return isField(element) && decorates(hit, element);
}

/** A clickable in a row or a card has an action of its own. One in a button is as likely that button's face. */
function isOnInnerTarget(hit: Element | undefined, element: Element): boolean {
  if (hit === element || isAnotherControl(element)) return false;
  return closest(hit, (up) => up === element || entryOf(up)?.role === 'clickable') !== element;
}

function boxesOf(element: Element): DOMRect[] {
  const picture = pictureOf(element);
  if (picture) return [boxOnPicture(element, picture)];
  const own = [...element.getClientRects()].filter(({ width, height }) => width > 0 && height > 0);
  if (own.length > 0) return own.slice(0, 5);
  return [...childrenOf(element)].flatMap((child) => (child instanceof Element ? boxesOf(child) : [])).slice(0, 5);
}

export function* pointsOn(surfaces: Element[]): Generator<Point> {
  for (const box of surfaces.flatMap(boxesOf)) {
    const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
    const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
    if (right - left < 1 || bottom - top < 1) continue;
    for (const down of FRACTIONS.slice(0, 3)) {
      for (const across of FRACTIONS) yield { x: left + (right - left) * across, y: top + (bottom - top) * down };
    }
  }
}

export function coverName(hit: Element, element: Element): string {
  const inside = closest(hit, (up) => isAnotherControl(up) && up !== element);
  if (inside && contains(element, inside)) return `${describe(inside)}, which is inside it`;
  const layer = closest(
    hit,
    (up) => contains(up, element) || /fixed|sticky/.test(getComputedStyle(up).position) || up.matches('dialog'),
  );
  if (layer && !contains(layer, element)) return describe(layer);
  const modal = document.querySelector('dialog:modal');
  if (modal && !contains(modal, element)) return describe(modal);
  return contains(hit, element) ? 'its container: it is inert, clipped, or takes no pointer events' : describe(hit);
}

function coveredBy(hit: Element | undefined, element: Element): Refusal {
  const name = describe(element);
  if (!hit) return new Refusal('NOT_ACTIONABLE', `${name} cannot be brought into view.`, 'hidden');
  return new Refusal(
    'NOT_ACTIONABLE',
    `${name} is covered by ${coverName(hit, element)}. Deal with that first.`,
    'covered',
  );
}

export interface Search {
  element: Element;
  /** What is drawn for it, and is scrolled into view. */
  surface: Element;
  points(): Iterable<Point>;
  accepts(hit: Element | undefined): boolean;
  /** Called after each scroll, for a surface larger than the viewport. */
  adjust?(): void;
}

/** Tries where the page is scrolled now, then with the element at the centre and at each edge, clear of sticky bars. */
export function search({ element, surface, points, accepts, adjust }: Search): Point | Refusal {
  let cover: Element | undefined;
  for (const block of [undefined, 'center', 'end', 'start'] as const) {
    if (block)
      surface.scrollIntoView({ block, inline: block === 'center' ? 'nearest' : 'center', behavior: 'instant' });
    if (block === 'center') adjust?.();
    let first = true;
    for (const point of points()) {
      const hit = elementAt(point.x, point.y);
      if (accepts(hit)) return point;
      if (first && (block === 'center' || !cover)) cover = hit;
      first = false;
    }
  }
  return coveredBy(cover, element);
}

export function isDisabled(element: Element): boolean {
  return (
    element.matches(':disabled') ||
    closest(element, (up) => up.ariaDisabled === 'true' || up.matches('button:disabled')) !== undefined
  );
}

/** Repeats an attempt while the obstacle may still pass, each time once the element is at rest. */
export async function patiently(element: Element, budgetMs: number, attempt: () => Point | Refusal): Promise<Point> {
  const deadline = performance.now() + budgetMs;
  let giveUp: number | undefined;
  for (;;) {
    if (!(await comeToRest(element, deadline))) {
      throw new Refusal('NOT_ACTIONABLE', `${describe(element)} keeps moving. Try again when it rests.`, 'moving');
    }
    if (!element.isConnected)
      throw new Refusal('STALE_REF', `${describe(element)} has left the page. Take a snapshot for fresh refs.`);
    const found = attempt();
    if (!(found instanceof Refusal)) return found;
    if (isInViewTransition()) giveUp = undefined;
    giveUp ??= Math.min(deadline, performance.now() + PATIENCE_MS);
    if (performance.now() > giveUp) throw found;
    await sleep(50);
  }
}

export interface Needs {
  enabled: boolean;
  /** A control inside the element may take the pointer, as when hovering or dropping. */
  anywhere?: boolean;
}

export function aim(element: Element, needs: Needs, budgetMs: number): Promise<Point> {
  return patiently(element, budgetMs, () => {
    if (needs.enabled && isDisabled(element))
      return new Refusal('NOT_ACTIONABLE', `${describe(element)} is disabled.`, 'disabled');
    const surfaces = [element, ...(isStyledInput(element) ? labelsOf(element) : [])].filter((part) =>
      isRendered(pictureOf(part) ?? part),
    );
    const surface = pictureOf(element) ?? surfaces.at(-1);
    if (!surface)
      return new Refusal(
        'NOT_ACTIONABLE',
        `${describe(element)} is not shown now. Open or hover over what reveals it.`,
        'hidden',
      );
    // An input that is shrunk to a speck may lie anywhere, and its label is what a person presses.
    if (surfaces.length > 1 && element.getBoundingClientRect().width < SPECK_PX) surfaces.reverse();
    let lastHit: Element | undefined;
    const accepts = (hit: Element | undefined): boolean => {
      lastHit = hit;
      return (needs.anywhere && contains(element, hit)) || reaches(hit, element);
    };
    const found = search({ element, surface, points: () => pointsOn(surfaces), accepts });
    if (found instanceof Refusal || needs.anywhere || !isOnInnerTarget(lastHit, element)) return found;
    const isClear = ({ x, y }: Point): boolean => accepts(elementAt(x, y)) && !isOnInnerTarget(lastHit, element);
    return [...pointsOn(surfaces)].find(isClear) ?? found;
  });
}
