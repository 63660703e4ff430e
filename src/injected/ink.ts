// Whether text can be read against what is behind it.
import { closest, parentOf } from './tree.ts';

const SMALLEST_FONT_PX = 3;
const CLEAR = 'rgba(0, 0, 0, 0)';
const CANVAS = 'rgb(255, 255, 255)';

let backdrops = new Map<Element, string>();
const likenesses = new Map<string, Map<string, boolean>>();

export function forgetInks(): void {
  backdrops = new Map();
  likenesses.clear();
}

function backdropOf(element: Element | undefined, style?: CSSStyleDeclaration): string {
  if (!element) return CANVAS;
  const known = style ? undefined : backdrops.get(element);
  if (known) return known;
  const { backgroundColor } = style ?? getComputedStyle(element);
  const backdrop = backgroundColor === CLEAR ? backdropOf(parentOf(element)) : backgroundColor;
  if (!style) backdrops.set(element, backdrop);
  return backdrop;
}

const channelsOf = (color: string): number[] =>
  color.startsWith('rgb') ? (color.match(/[\d.]+/g)?.map(Number) ?? []) : [];
export const isTransparent = (color: string): boolean => (channelsOf(color)[3] ?? 1) < 0.05;

function looksAlike(ink: string, backdrop: string): boolean {
  const known = likenesses.get(ink) ?? new Map<string, boolean>();
  let alike = known.get(backdrop);
  if (alike === undefined) {
    const [front, back] = [channelsOf(ink), channelsOf(backdrop)];
    alike =
      isTransparent(ink) ||
      (back.length === 3 && back.every((value, channel) => Math.abs(value - (front[channel] ?? 999)) < 8));
    likenesses.set(ink, known.set(backdrop, alike));
  }
  return alike;
}

/** A positioned box or a grid may lie over a picture that is none of its ancestors. */
function hasPlainBackdrop(start: Element): boolean {
  for (let element: Element | undefined = start; element; element = parentOf(element)) {
    const style = getComputedStyle(element);
    if (style.backgroundImage !== 'none' || style.mixBlendMode !== 'normal') return false;
    if (getComputedStyle(element, '::before').content !== 'none') return false;
    if (style.position !== 'static' || style.display === 'grid' || Number.parseFloat(style.marginTop) < 0) return false;
    if (style.backgroundColor !== CLEAR) return true;
  }
  return window === top && !getComputedStyle(document.documentElement).colorScheme.includes('dark');
}

/** Whether the text directly inside a shown element can be read. */
export function showsText(element: Element, style: CSSStyleDeclaration, isBlock: boolean): boolean {
  if (style.visibility !== 'visible' || Number.parseFloat(style.fontSize) < SMALLEST_FONT_PX) return false;
  if (isBlock && Number.parseFloat(style.textIndent) <= -999) return false;
  const ink = style.webkitTextFillColor;
  if (!looksAlike(ink, backdropOf(element, style)) || element instanceof SVGElement) return true;
  if (style.textShadow !== 'none' || style.webkitTextStrokeWidth !== '0px') return true;
  if (!isTransparent(ink)) return !hasPlainBackdrop(element);
  return closest(element, (painter) => getComputedStyle(painter).backgroundClip.includes('text')) !== undefined;
}
