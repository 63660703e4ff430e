// Whether an element without a control's role is a target all the same, and of what.
import { Hint } from './hint-bits.ts';
import { hintsOf } from './hints.ts';
import type { Surroundings } from './lines.ts';

export type Use = '' | 'clickable' | 'draggable' | 'dropzone' | 'hoverable' | 'delegated';

function isDelegatedTo(element: Element, tag: string, delegate: Element): boolean {
  if (tag === 'li' || tag === 'tr')
    return [element.parentElement, element.parentElement?.parentElement, element.closest('table')?.parentElement].some(
      (holder) => holder === delegate,
    );
  if (element.getAttributeNames().some((name) => /^data-(action|id|key|value|index|cmd|command)$/.test(name)))
    return true;
  const sibling = element.nextElementSibling ?? element.previousElementSibling;
  return element.parentNode === delegate && sibling?.localName === tag && sibling.classList[0] === element.classList[0];
}

/** All that hovering reveals there is a sign that links to the place itself. */
function endsInPermalink({ lastElementChild: last }: Element): boolean {
  return last?.matches('a[href^="#"]') === true && (last.textContent?.trim().length ?? 0) <= 1;
}

export function useOf(element: Element, tag: string, cursor: string, around: Surroundings): Use {
  if (tag === 'body' || tag === 'html' || (cursor !== 'auto' && cursor.endsWith('-resize'))) return '';
  const hints = hintsOf(element);
  if (around.inControl)
    return hints & Hint.click && !(element instanceof SVGElement && tag !== 'svg') ? 'clickable' : '';
  if (hints & Hint.click || (cursor === 'pointer' && !around.pointer)) return 'clickable';
  if (/^(grab|move)$/.test(cursor) && !around.pointer) return 'draggable';
  if (element.matches('[draggable],[data-action],[tabindex]')) {
    if (element.getAttribute('draggable') === 'true') return 'draggable';
    if (element.getAttribute('data-action')?.match(/^[\w-]+$|click->/)) return 'clickable';
    const tabindex = element.getAttribute('tabindex');
    if (tabindex !== null && (tabindex === '0' || /cell|header/.test(element.getAttribute('role') ?? '')))
      return 'clickable';
  }
  if (hints & Hint.drop) return 'dropzone';
  if (around.delegate && isDelegatedTo(element, tag, around.delegate)) return 'delegated';
  return hints & Hint.hover && !endsInPermalink(element) ? 'hoverable' : '';
}
