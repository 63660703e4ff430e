import { differsOnlyInNumbers, type Meaning, meansTheSame, recordAround, recordOf } from './meaning.ts';
import { contains } from './tree.ts';

interface Entry extends Meaning {
  ref: string;
  element: WeakRef<Element>;
  /** What it meant before the last change. */
  former?: Meaning;
}

const PURGE_EVERY = 20_000;

const byElement = new WeakMap<Element, Entry>();
const byRef = new Map<string, Entry>();
let lastActedOn: Element | undefined;

/** The driver sets both for each call: numbers go on from one document to the next, and each frame has a prefix. */
export const numbering = { prefix: '', next: 1 };

export function noteActedOn(element: Element | undefined): void {
  lastActedOn = element;
}

const equal = (a: Meaning, b: Meaning): boolean => a.name === b.name && a.record === b.record && a.role === b.role;

/** A counter that we have just clicked is still that counter, unless a list has shifted and it took a neighbour's place. */
function countedOurAction(entry: Entry, now: Meaning, element: Element): boolean {
  if (!lastActedOn || !differsOnlyInNumbers(entry, now)) return false;
  if (!contains(recordAround(element) ?? element, lastActedOn)) return false;
  for (const other of byRef.values()) {
    if (other === entry || !(equal(other, now) || (other.former && equal(other.former, now)))) continue;
    const holder = other.element.deref();
    const stillHolds = holder?.isConnected && recordOf(holder) === now.record;
    if (!stillHolds || !holder.textContent?.includes(now.name)) return false;
  }
  return true;
}

/** The element's ref. It gets a new one, and the old one dies, when it has come to mean something else. */
export function refFor(element: Element, role: string, name: string, inRecord: boolean): string {
  const record = inRecord ? recordOf(element) : '';
  const entry = byElement.get(element);
  if (entry) {
    const now = { role, name, record };
    if (equal(entry, now)) return entry.ref;
    if (meansTheSame(entry, now, element) || countedOurAction(entry, now, element)) {
      Object.assign(entry, now, { former: { role: entry.role, name: entry.name, record: entry.record } });
      return entry.ref;
    }
  }
  if (numbering.next % PURGE_EVERY === 0) {
    for (const [ref, { element: weak }] of byRef) if (!weak.deref()) byRef.delete(ref);
  }
  const fresh = { ref: `${numbering.prefix}e${numbering.next++}`, element: new WeakRef(element), role, name, record };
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
