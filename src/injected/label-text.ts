// The text of the elements that name another.
import { Phrase } from './flow.ts';
import { showsText } from './ink.ts';
import { isField } from './roles.ts';
import { childrenOf, isElement, isText } from './tree.ts';
import { isConcealed } from './visibility.ts';

const MAX_DEPTH = 20;

/** Fields inside a label lend nothing, so no value can leak through a name. */
function read(labels: Element[], seenOnly: boolean): { text: string; pieces: number } {
  const phrase = new Phrase();
  let pieces = 0;
  const visit = (element: Element, depth: number): void => {
    if (isField(element) || depth > MAX_DEPTH || /^(script|style)$/.test(element.localName)) return;
    const style = getComputedStyle(element);
    const { display } = style;
    if ((depth > 0 || seenOnly) && (display === 'none' || style.visibility !== 'visible')) return;
    phrase.flow.enter(element, element.localName, depth === 0);
    const isBox = display !== 'inline';
    if (seenOnly && display !== 'contents' && isConcealed(element, style, isBox && style.overflow !== 'visible'))
      return;
    if (isBox || depth === 0) phrase.addApart(' ');
    const alt = element.getAttribute('alt');
    if (alt) {
      pieces++;
      phrase.addApart(alt);
    }
    for (const child of alt === null ? childrenOf(element) : []) {
      if (isElement(child)) visit(child, depth + 1);
      else if (isText(child) && !/\S/.test(child.data)) phrase.addApart(child.data);
      else if (isText(child) && (!seenOnly || showsText(element, style, isBox))) {
        if (/[\p{L}\p{N}]/u.test(child.data)) pieces++;
        phrase.add(child, child.data, element, style);
      }
    }
    if (isBox || depth === 0) phrase.addApart(' ');
  };
  for (const label of labels) visit(label, 0);
  return { text: phrase.take(), pieces };
}

/** Unseen words count only when no others are there, as on an icon or in a floating label that has yet to appear. */
export function textOf(...labels: Element[]): string {
  const whole = read(labels, false);
  const seen = whole.pieces > 1 ? read(labels, true) : whole;
  const { text } = seen.pieces > 0 ? seen : whole;
  // A label that is struck out as a whole shows the state of its box, whose name must not change with it.
  return text.replace(/^\s*~~([^~]*)~~\s*$/, '$1');
}
