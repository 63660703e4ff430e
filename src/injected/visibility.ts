// Whether a person could see something. Geometry is read only where a style makes it worth asking.
import { hasEditContext, isField, isStyledInput } from './roles.ts';
import { parentOf } from './tree.ts';

const SMALLEST_VISIBLE_PX = 2;

/** Tags whose content is never shown as a part of the page. */
export const UNDRAWN = new Set(
  'head script style template noscript datalist defs title desc symbol option optgroup'.split(' '),
);

function isFadingIn(element: Element): boolean {
  return element
    .getAnimations()
    .some(
      ({ playState, effect }) =>
        playState === 'running' &&
        effect instanceof KeyframeEffect &&
        Number(effect.getKeyframes().at(-1)?.opacity) > 0,
    );
}

function isClippedAway(style: CSSStyleDeclaration): boolean {
  const [top = 0, right = 9, bottom = 9, left = 0] = style.clip.match(/-?[\d.]+|auto(?=[,)])/g)?.map(Number) ?? [];
  return right - left < SMALLEST_VISIBLE_PX || bottom - top < SMALLEST_VISIBLE_PX;
}

function isOffThePage(element: Element, position: string): boolean {
  const box = element.getBoundingClientRect();
  if (box.width === 0 && box.height === 0) return element.firstElementChild === null;
  if (position === 'fixed') return box.right <= 0 || box.bottom < 0 || box.left >= innerWidth || box.top > innerHeight;
  if (box.right > 0 && box.bottom > 0) return false;
  // Nothing can be scrolled to what lies before the start of the page, or of the area that it is in.
  let { right, bottom } = box;
  for (let ancestor = parentOf(element); ancestor; ancestor = parentOf(ancestor)) {
    if (ancestor.scrollTop < 0 || ancestor.scrollLeft < 0) return false;
    right += ancestor.scrollLeft;
    bottom += ancestor.scrollTop;
  }
  return bottom <= 0 || (right <= 0 && getComputedStyle(element).direction === 'ltr');
}

function isCollapsed(element: Element, style: CSSStyleDeclaration): boolean {
  if (element === document.body || element === document.documentElement) return false;
  const { width, height } = element.getBoundingClientRect();
  const flat = height < SMALLEST_VISIBLE_PX && style.overflowY !== 'visible';
  const thin = width < SMALLEST_VISIBLE_PX && style.overflowX !== 'visible';
  if (!flat && !thin) return false;
  // A fixed child, such as a dialog, escapes the box that would clip it.
  return ![...element.querySelectorAll(':scope > *, :scope > * > *')].some(
    (child) => getComputedStyle(child).position === 'fixed',
  );
}

/** Scaled to nothing, or pushed far off the page by a margin or a transform. */
function isShrunkOrBanished(element: Element): boolean {
  const { width, height, right, bottom } = element.getBoundingClientRect();
  if (right < -999 || (bottom < -999 && bottom + scrollY < -999)) return isOffThePage(element, 'absolute');
  if ((width >= 1 && height >= 1) || !(element instanceof HTMLElement)) return false;
  const laidOut = (width < 1 ? element.offsetWidth : element.offsetHeight) >= SMALLEST_VISIBLE_PX;
  return laidOut && element.getAnimations().length === 0;
}

/** True when the element and all inside it are laid out, yet cannot be seen. */
export function isConcealed(
  element: Element,
  style: CSSStyleDeclaration,
  clips: boolean,
  display = style.display,
): boolean {
  const { opacity, position } = style;
  if (opacity !== '1' && Number(opacity) < 0.05 && !isFadingIn(element)) return true;
  const flows = position === 'static' || position === 'sticky';
  if (flows && (display === 'inline' || (display === 'table-cell' && !clips))) return false;
  if ((clips && isCollapsed(element, style)) || style.filter.includes('opacity(0)')) return true;
  if (/^(inset\((50|100)%\)|circle\(0)/.test(style.clipPath) || isShrunkOrBanished(element)) return true;
  return !flows && ((position !== 'relative' && isClippedAway(style)) || isOffThePage(element, position));
}

/** An invisible field often lies over its own styled picture, or under a code editor, and is what takes the input. */
export function takesInputUnseen(element: Element, style: CSSStyleDeclaration): boolean {
  if (!isField(element)) return hasEditContext(element);
  const bookkeeping = element.ariaHidden === 'true' || element.tabIndex < 0;
  return isStyledInput(element)
    ? element.ariaHidden !== 'true'
    : (style.opacity === '0' && !bookkeeping) || (element instanceof HTMLInputElement && element.type === 'range');
}

export function isRendered(element: Element): boolean {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  return getComputedStyle(element).display === 'contents' && [...element.children].some(isRendered);
}
