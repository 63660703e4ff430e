// The snapshot's lines, with what the indexed text of the dsb protocol needs to print them.
import { isDisabled } from './aim.ts';
import { type Item, type Line, topLines } from './lines.ts';
import { declaredName, labelText } from './names.ts';
import { drawPage, frameIdOf, shownFrames } from './outline.ts';
import { isPassword } from './passwords.ts';
import { entryOf } from './refs.ts';
import { CONTAINERS, isField } from './roles.ts';

export interface Control {
  /** Absent when it is disabled. */
  ref: string | undefined;
  tag: string;
  attributes: [name: string, value: string][];
  details?: { xpath: string; id: string; className: string; href: string; name: string };
}

export interface IndexedLine {
  depth: number;
  text: string;
  control?: Control;
  frameId?: string;
}

const ATTRIBUTES =
  'title type checked name role value placeholder data-date-format alt aria-label aria-expanded data-state aria-checked readonly disabled editable selected selected-text'.split(
    ' ',
  );

function attributeOf(element: Element, name: string): string | false | null {
  const input = element instanceof HTMLInputElement ? element : undefined;
  if (name === 'checked') return !!input && /^(checkbox|radio)$/.test(input.type) && `${input.checked}`;
  if (name === 'value' && isField(element))
    return element.value && (isPassword(element) ? '[redacted]' : element.value);
  if (name === 'disabled') return isDisabled(element) && 'true';
  if (name === 'readonly') return element.hasAttribute(name) && 'true';
  if (name === 'editable') return element instanceof HTMLElement && element.isContentEditable && 'true';
  if (name === 'selected') return element.ariaSelected;
  if (name !== 'selected-text') return element.getAttribute(name);
  return element instanceof HTMLSelectElement && [...element.selectedOptions].map(({ label }) => label).join(', ');
}

function xpathOf(element: Element): string {
  let position = 1;
  for (let other = element.previousElementSibling; other; other = other.previousElementSibling) {
    if (other.localName === element.localName) position++;
  }
  return `${element.parentElement ? xpathOf(element.parentElement) : ''}/${element.localName}[${position}]`;
}

function controlOf(element: Element, detailed: boolean): Control {
  const [id = '', className = '', href = '', name = ''] = detailed
    ? ['id', 'class', 'href', 'name'].map((key) => element.getAttribute(key) ?? '')
    : [];
  return {
    ref: isDisabled(element) ? undefined : entryOf(element)?.ref,
    tag: element.localName,
    attributes: ATTRIBUTES.flatMap((key): [string, string][] => {
      const value = attributeOf(element, key);
      return value ? [[key, value]] : [];
    }),
    details: detailed ? { xpath: xpathOf(element), id, className, href, name } : undefined,
  };
}

/** What a control shows. Its name is left to the attributes where they hold it. */
function shownText({ element, text, words, children = [] }: Line): string {
  if (element instanceof HTMLSelectElement)
    return topLines(children)
      .map((line) => line.words)
      .join(' ');
  if (isField(element)) return '';
  return /\[ref=\w+\](?: \[[^\]]*\])*: (.*)/.exec(text)?.[1] ?? (words === element?.ariaLabel ? '' : words);
}

/** `margin` is how far beyond the viewport to go, or -1 for the whole page. The first `detailed` controls get details. */
export function indexedLines(margin: number, detailed: number): { lines: IndexedLine[]; frames: string[] } {
  const lines: IndexedLine[] = [];
  let controls = 0;
  const isNear = (element: Element): boolean => {
    if (margin < 0) return true;
    const box = element.getBoundingClientRect();
    // What has no box of its own, such as a checkbox drawn by its label, is where its parent is.
    if (box.width === 0 && box.height === 0) return !element.parentElement || isNear(element.parentElement);
    const overflow = element.clientHeight > 0 ? element.scrollHeight - element.clientHeight : 0;
    return box.bottom + overflow >= -margin && box.top <= innerHeight + margin;
  };
  const add = (item: Line, depth: number, owner: Element): void => {
    const { element, role, words } = item;
    if (!isNear(element ?? owner)) return;
    if (role === 'note' && !element) return void lines.push({ depth, text: item.text });
    if (role === 'iframe') return void lines.push({ depth, text: '', frameId: element && frameIdOf(element) });
    if (!element || (CONTAINERS.has(role) && !item.text.includes(' [scroll='))) {
      return void (words && lines.push({ depth, text: words }));
    }
    const label =
      isField(element) && (element.hasAttribute('aria-labelledby') || !declaredName(element)) && labelText(element);
    if (label) lines.push({ depth, text: label });
    lines.push({ depth, text: shownText(item), control: controlOf(element, controls++ < detailed) });
  };
  const walk = (items: Item[], depth: number, owner: Element): void => {
    for (const item of items) {
      if ('owner' in item) walk(item.items, depth, item.owner);
      else {
        add(item, depth, owner);
        if (item.children && !isField(item.element)) walk(item.children, depth + 1, item.element ?? owner);
      }
    }
  };
  walk(drawPage(), 0, document.documentElement);
  return { lines, frames: shownFrames() };
}
