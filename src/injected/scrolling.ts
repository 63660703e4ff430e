import { nextFrame } from './timing.ts';
import { closest, elementAt } from './tree.ts';

export interface ScrollResult {
  position: number;
  range: number;
}

function scrolls(element: Element, vertical: boolean): boolean {
  const range = vertical ? element.scrollHeight - element.clientHeight : element.scrollWidth - element.clientWidth;
  if (range < 2) return false;
  const { overflowX, overflowY } = getComputedStyle(element);
  return element === document.scrollingElement || /auto|scroll/.test(vertical ? overflowY : overflowX);
}

/** The area that is the element, else one inside it, else one around it. Without an element, the page's main one. */
function areaFor(element: Element | undefined, vertical: boolean): Element | undefined {
  const test = (candidate: Element): boolean => scrolls(candidate, vertical);
  const page = document.scrollingElement;
  if (!element) return page && test(page) ? page : closest(elementAt(innerWidth / 2, innerHeight / 2), test);
  const area = [element, ...element.querySelectorAll('*')].find(test) ?? closest(element, test);
  return area === page ? undefined : area;
}

/** What does not may still answer the wheel. */
export function scrollsNatively(element: Element, dx: number, dy: number): boolean {
  return areaFor(element, Math.abs(dy) >= Math.abs(dx)) !== undefined;
}

/** Undefined when there is nothing to scroll. */
export async function scroll(element: Element | undefined, dx: number, dy: number): Promise<ScrollResult | undefined> {
  const vertical = Math.abs(dy) >= Math.abs(dx);
  const area = areaFor(element, vertical);
  if (!area) return undefined;
  area.scrollBy({ left: dx, top: dy, behavior: 'instant' });
  // Scroll events come with the next frame, and intersection observers after it.
  await nextFrame();
  await nextFrame();
  return vertical
    ? { position: Math.round(area.scrollTop), range: area.scrollHeight - area.clientHeight }
    : { position: Math.round(area.scrollLeft), range: area.scrollWidth - area.clientWidth };
}
