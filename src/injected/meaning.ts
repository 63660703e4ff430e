// What a control stands for: its role, its name, and the row or card that it is in. Lists reuse their elements,
// so the same "Delete" button may belong to another record by the time that it is clicked.
import { leapsInTime, losesIdentifier, losesTimeOrShare, steady, withoutNumbers } from './particulars.ts';
import { holdingsOf, partsOf } from './record-text.ts';
import { isField } from './roles.ts';
import { parentOf } from './tree.ts';
import { keepsEdit } from './unsent.ts';

export interface Meaning {
  role: string;
  name: string;
  /** What the row that the control is in holds, or a link's address. */
  record: string;
}

const RECORD_ROLES = /^(row|listitem|article)$/;
const MAX_CLIMB = 8;
/** One word that changes is a status. */
const REWRITTEN_PIECES = 2;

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
  const destination = destinationOf(control);
  const record = destination ? undefined : recordAround(control);
  return destination ?? (record ? holdingsOf(record).written : '');
}

function holdsMoreThan(control: Element, around: Element): boolean {
  if (around.textContent?.trim() !== control.textContent?.trim()) return true;
  const other = around.querySelector(isField(control) ? 'button,img' : 'input,select,textarea,img');
  return other !== null && !control.contains(other);
}

export function recordAround(control: Element): Element | undefined {
  const row = control.closest('tr,li');
  if (row && row !== control) return row;
  let element = parentOf(control);
  for (let climbed = 0; element && climbed < MAX_CLIMB; climbed++, element = parentOf(element)) {
    if (element.childElementCount > 50 || element === document.body) break;
    if (element.localName === 'article' || RECORD_ROLES.test(element.getAttribute('role') ?? '')) return element;
    const repeats = siblingsLike(element).some((sibling) => holdsTwin(sibling, control));
    if (repeats && holdsMoreThan(control, element)) return element;
  }
  return undefined;
}

/** The shortest start of a record's text that holds a word and sets it apart from its neighbours, or else all of it. */
function keyOf(record: Element, control: Element): { key: string; tellsApart: boolean } {
  const neighbours = siblingsLike(record).map((sibling) => steady(partsOf(holdingsOf(sibling).written).text));
  let key = '';
  let hasWord = false;
  for (const { text, parent } of holdingsOf(record).pieces) {
    const names = !control.contains(parent) || (key === '' && neighbours.length > 0);
    key += text;
    hasWord ||= names && /\p{L}/u.test(text);
    const start = steady(key);
    if (hasWord && !neighbours.some((other) => other.startsWith(start))) return { key: start, tellsApart: true };
  }
  return { key: steady(key), tellsApart: false };
}

/** Where the text is that of any other row, the first value or picture names the record. */
function keepsContent(before: string[], now: string[], record: Element): boolean {
  const first = before.findIndex((content) => content !== '');
  const holder = holdingsOf(record).holders[first];
  return first < 0 || before[first] === now[first] || (holder !== undefined && keepsEdit(holder));
}

export function sameRecord(before: string, now: string, control: Element): boolean {
  if (before === now || before === '') return true;
  const record = destinationOf(control) ? undefined : recordAround(control);
  if (!record) return false;
  const { key, tellsApart } = keyOf(record, control);
  const [earlier, later] = [partsOf(before), partsOf(now)];
  const [was, is] = [steady(earlier.text), steady(later.text)];
  // "Order 1" is a start of "Order 12", and another order.
  const numberCut = /\d$/.test(key) && /\d/.test(was.charAt(key.length)) && !/\d/.test(is.charAt(key.length));
  if (!was.startsWith(key) || numberCut) return false;
  return (
    tellsApart ||
    (!losesTimeOrShare(wordsOf(before), wordsOf(now)) && keepsContent(earlier.contents, later.contents, record))
  );
}

export const wordsOf = (record: string): string => partsOf(record).pieces.join(' ');

const shapeOf = (text: string): string => withoutNumbers(steady(text));

/** Another record can begin with the same customer, and the neighbour that would have shown that may be gone. */
function differsFurtherOn(before: string, now: string, control: Element): boolean {
  const record = before === now || before === '' ? undefined : recordAround(control);
  if (!record) return false;
  const [was, is] = [wordsOf(before), wordsOf(now)];
  const countNew = (pieces: string[], other: string): number =>
    pieces.map(shapeOf).filter((piece) => /\p{L}/u.test(piece) && !other.includes(piece)).length;
  const outsideButtons = holdingsOf(record).pieces.flatMap(({ text, parent }) =>
    parent.closest('button') ? [] : text,
  );
  const rewritten = Math.min(countNew(partsOf(before).pieces, shapeOf(is)), countNew(outsideButtons, shapeOf(was)));
  return rewritten >= REWRITTEN_PIECES || losesIdentifier(was, is) || leapsInTime(was, is);
}

/** Whether the first words of a row are still there. A row of fields may have none. */
export function keepsHeading(before: string, now: string): boolean {
  const heading = partsOf(before).pieces.find((piece) => /\p{L}{2}/u.test(piece));
  return heading === undefined || partsOf(now).pieces.includes(heading);
}

/** A lone article is a page's whole subject, and no place in a list. */
export function keepsNames(before: string, now: string, control: Element): boolean {
  const record = recordAround(control);
  if (!record || !sameRecord(before, now, control)) return false;
  if (record.localName === 'article' && siblingsLike(record).length === 0) return true;
  return !losesIdentifier(wordsOf(before), wordsOf(now)) && !leapsInTime(wordsOf(before), wordsOf(now));
}

function sameName(before: string, now: string, control: Element): boolean {
  if (before === now) return true;
  if (steady(before) !== steady(now) || leapsInTime(before, now)) return false;
  const shape = steady(control.textContent ?? '');
  const isOneOfAChoice = siblingsLike(control).some((sibling) => steady(sibling.textContent ?? '') === shape);
  return !isOneOfAChoice || !losesTimeOrShare(before, now);
}

export function meansTheSame(before: Meaning, now: Meaning, control: Element): boolean {
  return (
    before.role === now.role &&
    sameName(before.name, now.name, control) &&
    sameRecord(before.record, now.record, control) &&
    !differsFurtherOn(before.record, now.record, control)
  );
}

/** As a counter does. The number of an invoice or the time of an appointment is no count. */
export function differsOnlyInCounts(before: Meaning, now: Meaning): boolean {
  const told = ({ role, name, record }: Meaning): string =>
    [role, name, wordsOf(record), ...partsOf(record).contents].join(' ');
  const [was, is] = [told(before), told(now)];
  return withoutNumbers(was) === withoutNumbers(is) && !losesIdentifier(was, is) && !leapsInTime(was, is);
}
