// The last check. Between aiming and arrival the page may change, so the first event of the input is inspected
// before any of the page's own listeners, and the whole gesture is withheld if it would reach something else.
import { reaches } from './aim.ts';
import { tellDriver } from './driver-binding.ts';
import { isMissedBy, isReachedBy, type Press, pressOn } from './slips.ts';
import { currentRef, describe } from './targets.ts';
import { contains, elementAt, focusedElement } from './tree.ts';

export type Delivery = { state: 'delivered' | 'unseen' | 'slipped' } | { state: 'withheld'; instead: string };

const POINTER = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'dblclick', 'auxclick', 'contextmenu'];
const GESTURES = {
  pointer: POINTER,
  drag: POINTER,
  click: ['click'],
  keys: ['keydown', 'keypress', 'beforeinput', 'textInput', 'keyup'],
};
/** A guard that nobody stood down, say after a lost connection, must not swallow the person's own input. */
const EXPIRY_MS = 30_000;
const GESTURE_MS = 2000;

interface Watch {
  element: Element;
  ref: string | undefined;
  gesture: keyof typeof GESTURES;
  expires: number;
  delivery: Delivery;
  hovered: boolean;
  press?: Press;
  released?: boolean;
}

let watch: Watch | undefined;

function judge({ element, ref, gesture }: Watch, event: Event): Delivery {
  const receiver = event instanceof MouseEvent ? elementAt(event.clientX, event.clientY) : focusedElement();
  const onTarget = gesture === 'keys' ? contains(element, receiver) : reaches(receiver, element);
  if (onTarget && currentRef(element) === ref) return { state: 'delivered' };
  return { state: 'withheld', instead: receiver ? describe(receiver) : 'nothing' };
}

/** Returns whether the event is the stray click that the browser gives to an ancestor after a slip. */
function followPress(watched: Watch, event: MouseEvent): boolean {
  const { press, delivery } = watched;
  if (event.type === 'pointerdown' && !watched.released) watched.press = pressOn(watched.element, event);
  if (!press) return false;
  if (event.type === 'pointerup') {
    watched.released = true;
    if (delivery.state === 'delivered' && isMissedBy(press, event)) watched.delivery = { state: 'slipped' };
  }
  if (event.type !== 'click') return false;
  if (delivery.state === 'slipped' && !isReachedBy(press, event)) return true;
  if (delivery.state === 'slipped') watched.delivery = { state: 'delivered' };
  watched.press = undefined;
  return false;
}

function noteFocusMove(): void {
  if (watch?.press?.element.isConnected) watch.press.sawFocusMove = true;
}

function inspect(event: Event): void {
  if (!watch || !event.isTrusted || performance.now() > watch.expires) return;
  if (event.type === 'pointermove') watch.hovered = true;
  if (!GESTURES[watch.gesture].includes(event.type)) return;
  if (watch.delivery.state === 'unseen' && event.type !== 'keyup') {
    watch.delivery = judge(watch, event);
    watch.expires = performance.now() + GESTURE_MS;
    // A popup that the input closes can be gone before the browser has acknowledged that input.
    if (opener && watch.delivery.state === 'delivered') tellDriver('input');
  }
  const clicks = watch.gesture === 'pointer' && event instanceof MouseEvent && event.button === 0;
  const stray = clicks && followPress(watch, event);
  if (!stray && watch.delivery.state !== 'withheld') return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Called as the document starts, to be first in line, and again before each use: `document.open()` drops listeners. */
export function listenFirst(): void {
  for (const type of [...GESTURES.pointer, ...GESTURES.keys, 'pointermove']) addEventListener(type, inspect, true);
  for (const type of ['change', 'blur']) addEventListener(type, noteFocusMove, true);
}

export function arm(element: Element, gesture: Watch['gesture'], ref: string | undefined): void {
  listenFirst();
  watch = {
    element,
    ref,
    gesture,
    expires: performance.now() + EXPIRY_MS,
    delivery: { state: 'unseen' },
    hovered: false,
  };
}

/** A release on the element that was pressed makes a click, also at the end of a drag that is called off. */
export function withholdClick(element: Element): void {
  const delivery: Delivery = { state: 'withheld', instead: describe(element) };
  watch = {
    element,
    ref: undefined,
    gesture: 'click',
    expires: performance.now() + GESTURE_MS,
    delivery,
    hovered: false,
  };
}

export function isWithholding(): boolean {
  return watch?.delivery.state === 'withheld';
}

export function sawPointer(): boolean {
  return watch?.hovered ?? false;
}

export function standDown(): Delivery | undefined {
  const delivery = watch?.delivery;
  watch = undefined;
  return delivery;
}
