// The last check. Between aiming and arrival the page may change, so the first event of the input is inspected
// before any of the page's own listeners, and the whole gesture is withheld if it would reach something else.
import { reaches } from './aim.ts';
import { tellDriver } from './driver-binding.ts';
import { currentRef, describe } from './targets.ts';
import { contains, elementAt, focusedElement } from './tree.ts';

export type Delivery = { state: 'delivered' | 'unseen' | 'slipped' } | { state: 'withheld'; instead: string };

const GESTURES = {
  pointer: ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'dblclick', 'auxclick', 'contextmenu'],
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
  pressedAt?: DOMRect;
}

let watch: Watch | undefined;

function judge({ element, ref, gesture }: Watch, event: Event): Delivery {
  const receiver = event instanceof MouseEvent ? elementAt(event.clientX, event.clientY) : focusedElement();
  const onTarget = gesture === 'pointer' ? reaches(receiver, element) : contains(element, receiver);
  if (onTarget && currentRef(element) === ref) return { state: 'delivered' };
  return { state: 'withheld', instead: receiver ? describe(receiver) : 'nothing' };
}

/** A press can shift the layout, as when it ends a field's error message. The click then goes to an ancestor. */
function slipped({ element, delivery, pressedAt }: Watch, click: Event): boolean {
  const [receiver] = click.composedPath();
  if (delivery.state !== 'delivered' || !(receiver instanceof Element) || receiver === element) return false;
  const { x, y, width } = element.getBoundingClientRect();
  return contains(receiver, element) && width > 0 && Math.hypot(x - (pressedAt?.x ?? x), y - (pressedAt?.y ?? y)) > 4;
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
  if (event.type === 'pointerdown') watch.pressedAt = watch.element.getBoundingClientRect();
  if (event.type === 'click' && slipped(watch, event)) watch.delivery = { state: 'slipped' };
  if (watch.delivery.state !== 'withheld') return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Called as the document starts, to be first in line, and again before each use: `document.open()` drops listeners. */
export function listenFirst(): void {
  for (const type of [...GESTURES.pointer, ...GESTURES.keys, 'pointermove']) addEventListener(type, inspect, true);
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
