// The text of the elements that name another. Words that only a screen reader gets count: they tell like controls apart.
import { Phrase } from './flow.ts';
import { isField } from './roles.ts';
import { childrenOf, isElement, isText } from './tree.ts';

const MAX_DEPTH = 20;

/** Fields inside a label lend nothing, so no value can leak through a name. */
export function textOf(...labels: Element[]): string {
  const phrase = new Phrase();
  const visit = (element: Element, depth: number): void => {
    if (isField(element) || depth > MAX_DEPTH || /^(script|style)$/.test(element.localName)) return;
    const style = getComputedStyle(element);
    const { display } = style;
    if (depth > 0 && (display === 'none' || style.visibility !== 'visible')) return;
    phrase.flow.enter(element, element.localName, depth === 0);
    const gap = display !== 'inline' || depth === 0 ? ' ' : '';
    const alt = element.getAttribute('alt');
    phrase.addApart(gap + (alt ?? ''));
    for (const child of alt === null ? childrenOf(element) : []) {
      if (isElement(child)) visit(child, depth + 1);
      else if (isText(child) && !/\S/.test(child.data)) phrase.addApart(child.data);
      else if (isText(child)) phrase.add(child, child.data, element, style);
    }
    phrase.addApart(gap);
  };
  for (const label of labels) visit(label, 0);
  // A label that is struck out as a whole shows the state of its box, whose name must not change with it.
  return phrase.take().replace(/^\s*~~([^~]*)~~\s*$/, '$1');
}
