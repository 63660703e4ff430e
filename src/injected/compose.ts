// Turns an element, and the items drawn for its content, into its own lines.
import { clip, inert } from '../core/text.ts';
import { type Item, type Line, line, pushText, topLines } from './lines.ts';
import { clueOf, containerName, declaredName, fieldName, labelText } from './names.ts';
import { optionNames, selectedNames } from './options.ts';
import { isPassword } from './passwords.ts';
import { refFor } from './refs.ts';
import { CELLS, CONTAINERS, type Field, isStyledInput, VALUED } from './roles.ts';
import { classState, fieldValue, placeholderState, statesOf } from './states.ts';

const OPTIONS_SHOWN = 30;
const MAX_NAME_FROM_CONTENT = 300;
const MAX_INLINE_VALUE = 1000;
const NAMED_ONLY = /^(region|group|tabpanel|toolbar)$/;

/** What the walk has learnt about an element. */
export interface Found {
  element: Element;
  role: string;
  content: Item[];
  /** Why an element without a control's role is a target: `clickable`, `hoverable` and so on. */
  use: string;
  /** Bracketed facts that the walk adds: scroll position, link target. */
  extra: string;
}

const quoted = (name: string): string => (name ? ` ${JSON.stringify(name)}` : '');
const isPlain = (item: Line): boolean => !item.element && !item.children;
const wordsOf = (lines: Line[], separator = ' '): string =>
  lines.length === 1 ? (lines[0]?.words ?? '') : lines.map((item) => item.words).join(separator);

function targetLine(found: Omit<Found, 'content' | 'use'>, name: string, value: string, children?: Item[]): Line {
  const { element, role, extra } = found;
  const ref = refFor(element, role, name, !CONTAINERS.has(role));
  const long = value.length > MAX_INLINE_VALUE;
  const below = long ? [...(children ?? [])] : children;
  if (long && below) pushText(below, value);
  const text = `${role}${quoted(name)} [ref=${ref}]${extra}${value && !long ? `: ${value}` : ''}`;
  return line(role, text, name || value, element, below?.length ? below : undefined);
}

function choicesOf(field: Field): { labels: string[]; value: string } {
  if (field instanceof HTMLSelectElement) {
    const names = optionNames(field);
    return { labels: [...names.values()], value: selectedNames(field, names) };
  }
  const suggested = field instanceof HTMLInputElement && field.list ? [...field.list.options] : [];
  return {
    labels: suggested.filter(({ hidden }) => !hidden).map(({ value }) => inert(value)),
    value: fieldValue(field),
  };
}

export function fieldLine(field: Field, role: string, allOptions: boolean): Line {
  const { labels, value } = choicesOf(field);
  const more = allOptions || labels.length <= OPTIONS_SHOWN ? 0 : labels.splice(OPTIONS_SHOWN).length;
  const options: Item[] = [];
  pushText(options, labels.join(' | ') + (more ? ` | (${more} more: snapshot this ref)` : ''), 'options');
  const name = fieldName(field) || (isStyledInput(field) ? '' : clueOf(field));
  const extra = statesOf(field, field) + placeholderState(field, name);
  return targetLine({ element: field, role, extra }, name, value, options);
}

/** A control that is not a form field: a button, a link, a custom widget, a clickable box. */
export function controlLine({ element, role, content, extra }: Found): Line {
  const lines = topLines(content);
  const guessed = role === 'clickable' || role === 'button';
  const found = { element, role, extra: (statesOf(element) || (guessed ? classState(element) : '')) + extra };
  const plain = lines.every(isPlain);
  if (VALUED.has(role)) {
    const name = fieldName(element);
    const stated = inert(element.ariaValueText ?? element.ariaValueNow ?? '');
    if (!plain) return targetLine(found, name, stated, content);
    const value = stated || wordsOf(lines, role === 'textbox' ? '\\n' : ' ');
    return targetLine(found, name, value && isPassword(element) ? '[hidden]' : value);
  }
  const declared = declaredName(element);
  const shown = wordsOf(plain ? lines : lines.filter(isPlain).slice(0, 1))
    .replace(/\p{Co}/gu, '')
    .trim();
  if (!plain || shown.length > MAX_NAME_FROM_CONTENT) {
    const named = shown.length <= 80 && !declared && lines[0]?.role === 'text';
    return targetLine(found, declared || clip(shown, 80), '', named ? lines.slice(1) : content);
  }
  const name = declared || shown || labelText(element) || clueOf(element);
  // A lone symbol says little, and a declared name may hide what a person reads.
  const symbol = name.length <= 2 && !/[\p{L}\p{N}]/u.test(name) ? inert(element.getAttribute('title') ?? '') : '';
  return targetLine(found, symbol || name, declared && !declared.includes(shown) ? shown : '');
}

/** Undefined when the container adds nothing to its content. */
export function containerLine({ element, role, content, extra }: Found): Line | undefined {
  const name = containerName(element);
  if (role === 'group' && topLines(content).length === 0) return undefined;
  if (!name && !extra && (NAMED_ONLY.test(role) || topLines(content).length === 0)) return undefined;
  return targetLine({ element, role, extra: statesOf(element) + extra }, name, '', content);
}

/** `label: words`, with a ref if the element is a target, and with the remaining lines below. */
function groupLine({ element, role, use, extra }: Found, words: string, below: Line[]): Line {
  const states = (statesOf(element) || (use && classState(element))) + extra;
  const ref = use || extra ? ` [ref=${refFor(element, role, '', true)}]` : '';
  const text = `${role}${ref}${states}${words && (role === 'row' ? ' |' : ': ')}${words}`;
  return line(role, text, words, ref ? element : undefined, below.length > 0 ? below : undefined);
}

/** Groups what belongs together, so that look-alike controls can be told apart. */
export function groupLines(found: Found): Item[] {
  const lines = topLines(found.content);
  const [first] = lines;
  const { role, use, extra } = found;
  if (!first) return role === 'progressbar' ? [groupLine(found, progressOf(found.element), [])] : [];
  if (role === 'listitem' && !use && !extra && lines.length === 1) return lines;
  const lead = first.role === 'text' && !first.element;
  return [groupLine(found, lead ? first.words : '', lead ? lines.slice(1) : lines)];
}

function progressOf(element: Element): string {
  const value = element.ariaValueText ?? element.ariaValueNow ?? element.getAttribute('value') ?? '';
  return inert(`${declaredName(element)} ${value}`);
}

export function headingLines(found: Found): Item[] {
  const { element, content, use } = found;
  const lines = topLines(content);
  if (lines.length === 0 || lines.some((item) => item.children)) return content;
  const name = wordsOf(lines);
  const level = Number(element.ariaLevel ?? element.localName.slice(1)) || 2;
  const ref = use === 'clickable' ? ` [ref=${refFor(element, 'heading', name, true)}]` : '';
  const controls = lines.filter((item) => item.element);
  const text = `heading${quoted(name)}${ref} [level=${level}]`;
  return [line('heading', text, name, ref ? element : undefined, controls.length > 0 ? controls : undefined)];
}

/** A cell's lines are only a step on the way to its row's. */
export function cellLine({ element, role, content }: Found): Line {
  const sort = role === 'columnheader' || element.localName === 'th' ? element.ariaSort : null;
  if (sort === 'ascending' || sort === 'descending') pushText(content, `[${sort}]`);
  return line('cell', 'cell', '', undefined, content);
}

export const emptyCell = (): Line => line('cell', 'cell', '', undefined, []);

export function unwrapCells(items: Item[]): Item[] {
  return topLines(items).flatMap((item): Item[] => (item.text === 'cell' ? (item.children ?? []) : [item]));
}

const isNameless = (item: Line): boolean => item.element !== undefined && item.words === '';

/** A control without a name is written as its role, unless the row's only blank cell shows where it is. */
function cellTexts(cells: Line[][]): string[] {
  const texts = cells.map((lines) => wordsOf(lines));
  const blank = texts.indexOf('');
  const evident =
    blank === texts.lastIndexOf('') && cells.every((lines, at) => at === blank || !lines.some(isNameless));
  if (evident) return texts;
  return cells.map((lines) => lines.map((item) => (isNameless(item) ? `[${item.role}]` : item.words)).join(' '));
}

/** Named controls at the end of a row are left to their own lines, if no empty cell comes before them. */
function joinedCells(cells: Line[][]): string {
  const texts = cellTexts(cells);
  const last = cells.findLastIndex(
    (lines, at) =>
      texts[at] !== '' && (texts[at - 1] === '' || lines.some((item) => !item.element || isNameless(item))),
  );
  return texts
    .slice(0, last + 1)
    .map((text) => text.replaceAll('|', '\\|'))
    .join('|');
}

/** One line for a row's text, cells joined by `|`, with its controls below. A layout table's row is left as it is. */
export function rowLines(found: Found): Item[] {
  const cells: Line[][] = [];
  const controls: Line[] = [];
  for (const cell of topLines(found.content)) {
    const lines = CELLS.has(cell.role) && !cell.element ? topLines(cell.children ?? []) : [cell];
    for (const item of lines) {
      if (item.element || item.children) controls.push(item);
      if (item.children && (item.role === 'table' || lines.length > 1 || !item.element))
        return unwrapCells(found.content);
    }
    cells.push(lines);
  }
  const words = joinedCells(cells);
  if (words.length > MAX_INLINE_VALUE) return unwrapCells(found.content);
  return words || controls.length > 0 ? [groupLine(found, words, controls)] : [];
}

export function opaqueLine(element: Element, role: string): Line {
  const name =
    declaredName(element) || clip(inert(element.getAttribute('title') ?? element.getAttribute('name') ?? ''), 200);
  return line(role, `${role}${quoted(name)} [ref=${refFor(element, role, '', false)}]`, name, element);
}

export function pictureLine(element: Element): Line | undefined {
  const name = declaredName(element) || clip(inert(element.getAttribute('alt') ?? ''), MAX_NAME_FROM_CONTENT);
  return name ? line('img', `img${quoted(name)}`, name) : undefined;
}
