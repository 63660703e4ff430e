// A press can shift or redraw the page, as when it takes the focus from a field. The release then misses its element.
import { labelsOf } from './names.ts';
import { isReadOnly } from './read-only.ts';
import { isField, roleOf } from './roles.ts';
import { closest, contains, elementAt, focusedElement } from './tree.ts';

const STILL_PX = 4;

export interface Press {
  element: Element;
  /** The part of it, or of its label, that was under the pointer. */
  part: Element;
  box: DOMRect;
  state: string;
  /** It was still there when the focus moved, so it is not a control that acts on the press and then goes. */
  sawFocusMove: boolean;
}

const stateOf = ({ ariaExpanded, ariaSelected, ariaChecked, ariaPressed }: Element): string =>
  [ariaExpanded, ariaSelected, ariaChecked, ariaPressed].join();

export function pressOn(element: Element, { clientX, clientY }: MouseEvent): Press {
  const part = elementAt(clientX, clientY) ?? element;
  return { element, part, box: part.getBoundingClientRect(), state: stateOf(element), sawFocusMove: false };
}

const surfacesOf = ({ element, part }: Press): Element[] => [element, part, ...labelsOf(element)];

function isRedrawnAs({ element }: Press, other: Element): boolean {
  return !element.isConnected && other.localName === element.localName && other.textContent === element.textContent;
}

export function isMissedBy(press: Press, { clientX: x, clientY: y }: MouseEvent): boolean {
  const { element, part, box, state, sawFocusMove } = press;
  const standing = element.isConnected ? element : closest(elementAt(x, y), (up) => isRedrawnAs(press, up));
  // A menu, a tab or an option may act on the press itself.
  if (!standing || stateOf(standing) !== state) return false;
  if (standing !== element) return sawFocusMove;
  // A press is all that a text field needs.
  const takesText =
    isField(element) &&
    element.localName !== 'select' &&
    /^(textbox|searchbox|combobox)$/.test(roleOf(element)) &&
    !isReadOnly(element);
  if (takesText && focusedElement() === element) return false;
  const now = part.getBoundingClientRect();
  if (now.width === 0 || Math.hypot(now.x - box.x, now.y - box.y) <= STILL_PX) return false;
  return !surfacesOf(press)
    .flatMap((surface) => [...surface.getClientRects()])
    .some(({ left, right, top, bottom }) => x >= left && x <= right && y >= top && y <= bottom);
}

/** An element that has captured the pointer gets its click wherever the release is. */
export function isReachedBy(press: Press, click: Event): boolean {
  const [receiver] = click.composedPath();
  if (!(receiver instanceof Element)) return false;
  if (surfacesOf(press).some((surface) => contains(surface, receiver))) return true;
  return closest(receiver, (up) => isRedrawnAs(press, up)) !== undefined;
}
