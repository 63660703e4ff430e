// The text of the elements that name another.
import { Phrase } from './flow.ts';
import { isField } from './roles.ts';
import { childrenOf, isElement, isText } from './tree.ts';

const MAX_DEPTH = 20;

/** Fields inside a label lend nothing, so no value can leak through a name. */
function read(element: Element, phrase: Phrase, depth: number): void {
  if (isField(element) || depth > MAX_DEPTH || /^(script|style)$/.test(element.localName)) return;
  const style = getComputedStyle(element);
  const { display } = style;
  if (depth > 0 && (display === 'none' || style.visibility !== 'visible')) return;
  const standsApart = depth === 0 || display !== 'inline';
  if (standsApart) phrase.addApart(' ');
  const alt = element.getAttribute('alt');
  if (alt !== null) phrase.addApart(alt);
  for (const child of alt === null ? childrenOf(element) : []) {
    if (isElement(child)) read(child, phrase, depth + 1);
    else if (isText(child) && !/\S/.test(child.data)) phrase.addApart(child.data);
    else if (isText(child)) phrase.add(child, child.data, element, style);
  }
  if (standsApart) phrase.addApart(' ');
}

export function textOf(...labels: Element[]): string {
  const phrase = new Phrase();
  for (const label of labels) read(label, phrase, 0);
  // A label that is struck out as a whole shows the state of its box, whose name must not change with it.
  return phrase.take().replace(/^\s*~~([^~]*)~~\s*$/, '$1');
}
