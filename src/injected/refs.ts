import {
  differsOnlyInCounts,
  keepsHeading,
  keepsNames,
  type Meaning,
  meansTheSame,
  recordAround,
  recordOf,
  wordsOf,
} from './meaning.ts';
import { losesFigure } from './particulars.ts';
import { isField, roleOf } from './roles.ts';
import { contains } from './tree.ts';

interface Entry extends Meaning {
  ref: string;
  element: WeakRef<Element>;
  /** What it meant before the last change. */
  former?: Meaning;
  /** How often a figure in its row has changed, and how many actions there had been by the last time. */
  repriced?: { times: number; afterActions: number };
}

const PURGE_EVERY = 20_000;
const LIVE_AFTER = 3;
const EDITS_A_VALUE = /^(textbox|searchbox|spinbutton|slider|combobox|listbox|option|radio)$/;

const byElement = new WeakMap<Element, Entry>();
const byRef = new Map<string, Entry>();
/** A control that has been seen in a row of that content. */
const seenIn = new Map<string, WeakRef<Element>>();
let lastActedOn: Element | undefined;
/** The latest two, while only values are edited: a field reacts as the next one takes the focus, and a list of options is drawn outside its row. */
let edited: Element[] = [];
let actions = 0;

/** The driver sets both for each call: numbers go on from one document to the next, and each frame has a prefix. */
export const numbering = { prefix: '', next: 1 };

export function noteActedOn(element: Element | undefined): void {
  lastActedOn = element;
  edited = element && EDITS_A_VALUE.test(roleOf(element)) ? [...edited.slice(-1), element] : [];
  actions++;
}

const equal = (a: Meaning, b: Meaning): boolean => a.name === b.name && a.record === b.record && a.role === b.role;

/** A counter that we have just clicked is still that counter, unless a list has shifted and it took a neighbour's place. */
function countedOurAction(entry: Entry, now: Meaning, element: Element): boolean {
  if (!lastActedOn || !differsOnlyInCounts(entry, now)) return false;
  if (!contains(recordAround(element) ?? element, lastActedOn)) return false;
  for (const other of byRef.values()) {
    if (other === entry || !(equal(other, now) || (other.former && equal(other.former, now)))) continue;
    const holder = other.element.deref();
    const stillHolds = holder?.isConnected && recordOf(holder) === now.record;
    if (!stillHolds || !holder.textContent?.includes(now.name)) return false;
  }
  return true;
}

/** The row now holds what another one held, and that one holds it no longer. */
function tookAnothersPlace(record: string, element: Element): boolean {
  const seen = seenIn.get(record);
  const other = seen?.deref();
  if (!seen || (other && contains(recordAround(element) ?? element, other))) return false;
  return !other?.isConnected || recordOf(other) !== record;
}

/** Another amount is told by a new ref, until it has shown itself to be a live price. A field commits to no amount. */
function keepsFigures(entry: Entry, now: Meaning, element: Element): boolean {
  const { times = 0, afterActions } = entry.repriced ?? {};
  if (times >= LIVE_AFTER || isField(element) || !losesFigure(wordsOf(entry.record), wordsOf(now.record))) return true;
  const movedByItself = afterActions === actions;
  entry.repriced = { times: movedByItself ? LIVE_AFTER : times + 1, afterActions: actions };
  return entry.repriced.times >= LIVE_AFTER;
}

/** What our own action changes in its row is no sign of another record, as long as the row is still called the same. */
function followsOurAction(entry: Entry, now: Meaning, element: Element): boolean {
  const row = entry.role === now.role && entry.name === now.name ? recordAround(element) : undefined;
  if (!row) return false;
  if (edited.some((field) => contains(row, field))) return keepsHeading(entry.record, now.record);
  return contains(row, lastActedOn) && keepsNames(entry.record, now.record, element);
}

function lasts(entry: Entry, now: Meaning, element: Element): boolean {
  const rowChanged = entry.record !== now.record;
  if (rowChanged && tookAnothersPlace(now.record, element)) return false;
  if (followsOurAction(entry, now, element) || countedOurAction(entry, now, element)) return true;
  return meansTheSame(entry, now, element) && (!rowChanged || keepsFigures(entry, now, element));
}

function noteRow({ record, element }: Entry): void {
  if (seenIn.size >= PURGE_EVERY) seenIn.clear();
  if (record !== '') seenIn.set(record, element);
}

/** The element's ref. It gets a new one, and the old one dies, when it has come to mean something else. */
export function refFor(element: Element, role: string, name: string, inRecord: boolean): string {
  const record = inRecord ? recordOf(element) : '';
  const entry = byElement.get(element);
  if (entry) {
    const now = { role, name, record };
    if (equal(entry, now)) return entry.ref;
    if (lasts(entry, now, element)) {
      if (seenIn.get(entry.record)?.deref() === element) seenIn.delete(entry.record);
      Object.assign(entry, now, { former: { role: entry.role, name: entry.name, record: entry.record } });
      noteRow(entry);
      return entry.ref;
    }
  }
  if (numbering.next % PURGE_EVERY === 0) {
    for (const [ref, { element: weak }] of byRef) if (!weak.deref()) byRef.delete(ref);
  }
  const ref = `${numbering.prefix}e${numbering.next++}`;
  const fresh = { ref, element: new WeakRef(element), role, name, record, repriced: entry?.repriced };
  noteRow(fresh);
  byElement.set(element, fresh);
  byRef.set(fresh.ref, fresh);
  return fresh.ref;
}

export function entryOf(element: Element): Readonly<Entry> | undefined {
  return byElement.get(element);
}

/** What a ref was given for, even if that has changed or gone since. */
export function entryFor(ref: string): Readonly<Entry> | undefined {
  return byRef.get(ref);
}
