// What the driver calls to look at the page.
import type { Target } from '../core/steps.ts';
import { type Item, type Line, visit } from './lines.ts';
import { drawnSize, drawPage, frameIdOf, type Printout, print, shownFrames, undisturbedDrawing } from './outline.ts';
import { resolve } from './targets.ts';
import { says } from './text-match.ts';
import { closest, focusedElement } from './tree.ts';
import { isConcealed } from './visibility.ts';
import { drawAlone } from './walk.ts';

/** Brings styles and layout up to date, so that the browser's counts of both are too. Returns the number of elements. */
export function layOut(): number {
  document.documentElement?.getBoundingClientRect();
  return Math.max(drawnSize(), document.getElementsByTagName('*').length);
}

export function snapshot(
  target: Target | undefined,
  urls: boolean,
  sameStyles: boolean,
): Printout & { shown: string[] } {
  const items = target
    ? drawAlone(resolve(target), { urls, allOptions: true })
    : (sameStyles && !urls && undisturbedDrawing()) || drawPage(urls);
  return { ...print(items, !target), shown: shownFrames() };
}

/** The text of a page that has little on it, which may be only a sign that it is loading. */
export function glimpse(): string | undefined {
  const page = document.documentElement;
  return page && page.getElementsByTagName('*').length < 1000 ? print(drawAlone(page), false).text : undefined;
}

function holdsText(items: Item[], text: string): boolean {
  const words: string[] = [];
  const shownValue = ({ element, text, words }: Line): string =>
    element && text.includes(']: ') && !text.endsWith(words) ? text.slice(text.indexOf(']: ') + 3) : '';
  visit(items, { line: (line) => void words.push(line.words, shownValue(line)) });
  // A line break in preformatted text is drawn as `\n`, whose letter would run into the next word.
  const shown = words.join(' ');
  return says(shown, text) || (shown.includes('\\n') && says(shown.replaceAll('\\n', ' '), text));
}

/** The first innermost block whose markup holds the text, if nothing above it hides it. */
function likelyHolder(text: string): Element | undefined {
  let holder: Element | undefined;
  for (let level: Element[] = [document.body]; level[0]; ) {
    holder = level[0];
    level = [...holder.children].filter((child) => child.localName !== 'script' && child.textContent.includes(text));
    const style = getComputedStyle(holder);
    if (!holder.checkVisibility() || isConcealed(holder, style, style.overflow !== 'visible')) return undefined;
  }
  const block = closest(holder, (up) => !/^(inline|contents)$/.test(getComputedStyle(up).display));
  return block === document.body ? undefined : block;
}

/** Whether a person could read this text on the page, in any case. The likeliest place is looked at first. */
export function showsText(text: string): boolean {
  if (!document.documentElement) return false;
  const place = likelyHolder(text.trim());
  return (
    (place !== undefined && holdsText(drawAlone(place), text)) || holdsText(drawAlone(document.documentElement), text)
  );
}

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** In this document's viewport. */
export function boxOf(target: Target): Box {
  const element = resolve(target);
  element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x, y, width, height };
}

export function focusedFrame(): string | undefined {
  const focused = focusedElement();
  return focused && frameIdOf(focused);
}
