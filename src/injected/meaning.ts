// What a control stands for: its role, its name, and the row or card that it is in. Lists reuse their elements,
// so the same "Delete" button may belong to another record by the time that it is clicked.
import { parentOf } from './tree.ts';

export interface Meaning {
  role: string;
  name: string;
  /** The text of the row that the control is in, or a link's address. */
  record: string;
}

const RECORD_ROLES = /^(row|listitem|article)$/;
const MAX_CLIMB = 8;
const MAX_RECORD_CHARS = 400;
/** Clocks, countdowns, ages, percentages and badges change without making anything another thing. */
const TICKING = /\d+(:\d\d)+|\d+ ?(%|ms\b|s\b|sec(ond)?s?\b|秒)|\d+ ?[a-z]+ ago\b|\(\d+\+?\)/g;

const steady = (text: string): string => text.replace(TICKING, '#');
const withoutNumbers = (text: string): string => text.replace(/-?\d+([.,]\d+)*/g, '#').replace(/s\b/g, '');

function siblingsLike(element: Element): Element[] {
  return [element.previousElementSibling, element.nextElementSibling].filter(
    (sibling): sibling is Element => sibling?.localName === element.localName,
  );
}

function holdsTwin(container: Element, control: Element): boolean {
  const { textContent, className } = control;
  const candidates = container.getElementsByTagName(control.localName);
  for (let index = 0; index < 12; index++) {
    const candidate = candidates[index];
    if (!candidate) break;
    if (candidate.className === className && candidate.textContent === textContent) return true;
  }
  return false;
}

/** A link that leads somewhere stands for where it leads, whatever it is next to. */
function destinationOf(control: Element): string | undefined {
  const href = control.localName === 'a' ? control.getAttribute('href') : null;
  return href && !/^(#[!/]?$|javascript:)/.test(href) ? href : undefined;
}

export function recordOf(control: Element): string {
  return destinationOf(control) ?? recordText(recordAround(control));
}

export function recordAround(control: Element): Element | undefined {
  const row = control.closest('tr,li');
  if (row && row !== control) return row;
  let element = parentOf(control);
  for (let climbed = 0; element && climbed < MAX_CLIMB; climbed++, element = parentOf(element)) {
    if (element.childElementCount > 50 || element === document.body) break;
    if (element.localName === 'article' || RECORD_ROLES.test(element.getAttribute('role') ?? '')) return element;
    const repeats = siblingsLike(element).some((sibling) => holdsTwin(sibling, control));
    if (repeats && element.textContent?.trim() !== control.textContent?.trim()) return element;
  }
  return undefined;
}

function recordText(record: Element | undefined): string {
  return record?.textContent?.slice(0, MAX_RECORD_CHARS) ?? '';
}

/** The shortest start of a record's text that holds a word and sets it apart from its neighbours. */
function keyOf(record: Element, control: Element): string {
  const neighbours = siblingsLike(record).map((sibling) => steady(recordText(sibling)));
  const pieces = document.createTreeWalker(record, NodeFilter.SHOW_TEXT);
  let key = '';
  let hasWord = false;
  for (let piece = pieces.nextNode(); piece && key.length < MAX_RECORD_CHARS; piece = pieces.nextNode()) {
    const names = !control.contains(piece) || (key.trim() === '' && neighbours.length > 0);
    key += piece.textContent;
    hasWord ||= names && /\p{L}/u.test(piece.textContent ?? '');
    if (hasWord && !neighbours.some((text) => text.startsWith(steady(key)))) break;
  }
  return steady(key.slice(0, MAX_RECORD_CHARS));
}

export function sameRecord(before: string, now: string, control: Element): boolean {
  if (before === now || before === '') return true;
  const record = destinationOf(control) ? undefined : recordAround(control);
  if (!record) return false;
  const key = keyOf(record, control);
  const [was, is] = [steady(before), steady(now)];
  // "Order 1" is a start of "Order 12", and another order.
  const numberCut = /\d$/.test(key) && /\d/.test(was.charAt(key.length)) && !/\d/.test(is.charAt(key.length));
  return was.startsWith(key) && !numberCut;
}

export function meansTheSame(before: Meaning, now: Meaning, control: Element): boolean {
  if (before.role !== now.role) return false;
  return (
    (before.name === now.name || steady(before.name) === steady(now.name)) &&
    sameRecord(before.record, now.record, control)
  );
}

export function differsOnlyInNumbers(before: Meaning, now: Meaning): boolean {
  const shape = ({ role, name, record }: Meaning): string => withoutNumbers(`${role} ${name} ${record}`);
  return shape(before) === shape(now);
}
