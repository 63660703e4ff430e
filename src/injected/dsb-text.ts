import { childrenOf, isElement, isText, shadowOf } from './tree.ts';

const isSeam = (element: Element): boolean => element.localName === 'slot' || shadowOf(element) !== undefined;

function holdsSeam(element: Element): boolean {
  if (isSeam(element)) return true;
  for (const inner of element.querySelectorAll('*')) if (isSeam(inner)) return true;
  return false;
}

function pieceOf(node: Node, parent: CSSStyleDeclaration): string {
  if (isText(node)) {
    if (parent.visibility !== 'visible') return '';
    return parent.whiteSpace.startsWith('pre') ? node.data : node.data.replace(/\s+/g, ' ');
  }
  if (!isElement(node)) return '';
  const { display } = getComputedStyle(node);
  if (display !== 'contents' && !node.checkVisibility()) return '';
  if (node.localName === 'br') return '\n';
  const text = textOf(node);
  return /^(inline|contents|ruby)/.test(display) ? text : display === 'table-cell' ? `${text}\t` : `\n${text.trim()}\n`;
}

/** `innerText`, carried on through shadow roots and slots, which it skips. */
export function textOf(element: Element): string {
  if (!holdsSeam(element)) return element instanceof HTMLElement ? element.innerText : (element.textContent ?? '');
  const style = getComputedStyle(element);
  const folded = element instanceof HTMLDetailsElement && !element.open;
  const children = [...childrenOf(element)].filter((node) => !folded || isElement(node));
  const text = style.contentVisibility === 'hidden' ? '' : children.map((node) => pieceOf(node, style)).join('');
  return text.replace(/\n(?: ?\n)+/g, '\n').replace(/^ ?\n|\n ?$/g, '');
}
