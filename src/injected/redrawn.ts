// Some pages draw a field afresh on each input, so what was typed has to be looked for in the one that took its place.
import { scopeOf } from './tree.ts';

const FIELDS = 'input,textarea,[contenteditable]';
const MARKS = ['type', 'name', 'aria-label', 'placeholder'];

/** Holds for a field that has left the page too. Ids may be counted up with each drawing. */
function likenessOf(field: Element): string {
  const label = field.localName === 'input' ? field.closest('label')?.textContent : '';
  const marks = MARKS.map((name) => field.getAttribute(name));
  return JSON.stringify([field.localName, field.id.replace(/\d+/g, ''), label, marks]);
}

/** Returns a way to find the field as it is by then. There is none once it has gone for good. */
export function follow(field: Element): () => Element | undefined {
  const scope = scopeOf(field);
  const earlier = scope.querySelectorAll(FIELDS);
  return () => {
    if (field.isConnected) return field;
    const likeness = likenessOf(field);
    const alike = (fields: Iterable<Element>): Element[] =>
      [...fields].filter((other) => likenessOf(other) === likeness);
    const [before, after] = [alike(earlier), alike(scope.querySelectorAll(FIELDS))];
    const successor = before.length === after.length ? after[before.indexOf(field)] : undefined;
    return successor?.isConnected && !before.includes(successor) ? successor : undefined;
  };
}
