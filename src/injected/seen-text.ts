// The text by which a message quotes an element. `innerText` would include what is transparent, tiny or off the page.
import { clip, inert } from '../core/text.ts';
import { forgetInks, showsText } from './ink.ts';
import { isField } from './roles.ts';
import { childrenOf, isElement, isText } from './tree.ts';
import { isConcealed, isRendered, UNDRAWN } from './visibility.ts';

const MAX_CHARS = 80;
const MAX_ELEMENTS = 200;

export function seenText(start: Element): string {
  let text = '';
  let elements = 0;
  const read = (element: Element): void => {
    elements++;
    if (UNDRAWN.has(element.localName) || isField(element) || !isRendered(element)) return;
    const style = getComputedStyle(element);
    if (style.display !== 'contents' && isConcealed(element, style, style.overflow !== 'visible')) return;
    const gap = style.display === 'inline' && element.localName !== 'br' ? '' : ' ';
    const folded = element.matches('details:not([open])') || style.contentVisibility === 'hidden';
    text += gap;
    for (const child of childrenOf(element)) {
      if (elements > MAX_ELEMENTS || (text.length > MAX_CHARS && inert(text).length > MAX_CHARS)) break;
      if (isElement(child)) read(child);
      else if (isText(child) && !folded && showsText(element, style, gap !== '')) text += child.data;
    }
    text += gap;
  };
  forgetInks();
  read(start);
  return clip(inert(text), MAX_CHARS);
}
