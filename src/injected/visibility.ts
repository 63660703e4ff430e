// Whether a person could see something. Geometry is read only where a style makes it worth asking.
import { parentOf } from './tree.ts';

const SMALLEST_VISIBLE_PX = 2;
const SMALLEST_FONT_PX = 3;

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

/** True when the element and all inside it are laid out, yet cannot be seen. */
export function isConcealed(element: Element, style: CSSStyleDeclaration, clips: boolean): boolean {
  if (Number(style.opacity) < 0.05 && !isFadingIn(element)) return true;
  if (clips && isCollapsed(element, style)) return true;
  const { position } = style;
  if (position === 'static' || position === 'sticky') return false;
  if (position !== 'relative' && isClippedAway(style)) return true;
  return /^(inset\((50|100)%|circle\(0)/.test(style.clipPath) || isOffThePage(element, position);
}

function channelsOf(color: string): number[] | undefined {
  return color.startsWith('rgb') ? color.match(/[\d.]+/g)?.map(Number) : undefined;
}

/** The plain colour behind an element's text, where that is certain. */
function backdropOf(start: Element): number[] | undefined {
  for (let element: Element | undefined = start; element; element = parentOf(element)) {
    const style = getComputedStyle(element);
    const color = channelsOf(style.backgroundColor);
    if (!color || style.backgroundImage !== 'none') return undefined;
    if (color[3] === undefined) return color;
    // A positioned box or a grid may lie over a picture that is none of its ancestors.
    if (color[3] > 0 || style.position !== 'static' || style.display === 'grid') return undefined;
  }
  const dark = getComputedStyle(document.documentElement).colorScheme.includes('dark');
  return dark || window !== top ? undefined : [255, 255, 255];
}

function blendsIn(element: Element, style: CSSStyleDeclaration, color: string): boolean {
  const ink = channelsOf(color);
  if (!ink) return false;
  const transparent = (ink[3] ?? 1) < 0.05;
  const backdrop = transparent ? ink : backdropOf(element);
  if (!backdrop?.slice(0, 3).every((value, channel) => Math.abs(value - (ink[channel] ?? 0)) < 8)) return false;
  if (style.textShadow !== 'none' || style.webkitTextStrokeWidth !== '0px') return false;
  const painter = parentOf(element);
  return style.backgroundClip !== 'text' && !(painter && getComputedStyle(painter).backgroundClip === 'text');
}

const verdicts = new Map<string, boolean>();

export function forgetInks(): void {
  verdicts.clear();
}

/** Whether the text directly inside a shown element can be read. */
export function showsText(element: Element, style: CSSStyleDeclaration, isBlock: boolean): boolean {
  if (style.visibility !== 'visible' || Number.parseFloat(style.fontSize) < SMALLEST_FONT_PX) return false;
  if (isBlock && Number.parseFloat(style.textIndent) <= -999) return false;
  const { color } = style;
  // Looking behind every piece of text would double the cost of a pass. A colour is hidden for a reason that shows
  // in the markup, so one verdict serves all elements of the same tag, class and colour that have no style or id.
  const key =
    element.hasAttribute('style') || element.id ? '' : color + element.localName + element.getAttribute('class');
  if (verdicts.get(key)) return true;
  const readable = !blendsIn(element, style, color) && !isShrunk(element);
  if (key) verdicts.set(key, readable);
  return readable;
}

/** Scaled to nothing, clipped to nothing, or pushed off the page by a margin or a transform. */
function isShrunk(element: Element): boolean {
  if (!(element instanceof HTMLElement) || element.offsetWidth < SMALLEST_VISIBLE_PX) return false;
  if (/^(inset\((50|100)%|circle\(0)/.test(getComputedStyle(element).clipPath)) return true;
  const { width, height, right, bottom } = element.getBoundingClientRect();
  if (width < 1 || (height < 1 && element.offsetHeight >= SMALLEST_VISIBLE_PX))
    return element.getAnimations().length === 0;
  return (right < -999 || bottom < -999) && isOffThePage(element, 'absolute');
}

export function isRendered(element: Element): boolean {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  return getComputedStyle(element).display === 'contents' && [...element.children].some(isRendered);
}
