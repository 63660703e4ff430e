// From a ref or a selector to the element that was meant.
import type { Target } from '../core/steps.ts';
import { clip, inert } from '../core/text.ts';
import { recordAround, sameRecord } from './meaning.ts';
import { holdingsOf } from './record-text.ts';
import { entryFor, entryOf } from './refs.ts';
import { Refusal } from './refusal.ts';
import { CONTAINERS, isField, roleOf } from './roles.ts';
import { seenText } from './seen-text.ts';
import { preferShown, queryAll } from './selectors.ts';
import { fieldValue } from './states.ts';
import { drawAlone, OPEN_SURROUNDINGS } from './walk.ts';

/** Looks at the element again, which gives it a new ref if it has come to mean something else. */
export function currentRef(element: Element): string | undefined {
  const role = entryOf(element)?.role ?? roleOf(element);
  if (!CONTAINERS.has(role) && element !== document.body && element.childElementCount < 200) {
    // These have their refs without a listener above them, and would turn clickable if one were supposed now.
    const delegate = entryOf(element) && !/^(hoverable|listitem)$/.test(role) ? element.parentElement : undefined;
    drawAlone(element, {}, { ...OPEN_SURROUNDINGS, delegate: delegate ?? undefined });
  }
  return entryOf(element)?.ref;
}

/** How an element is called in a message. */
export function describe(element: Element): string {
  const entry = entryOf(element);
  if (entry) return `${entry.role}${entry.name ? ` ${JSON.stringify(clip(entry.name, 80))}` : ''} [ref=${entry.ref}]`;
  const mark = element.id ? `#${element.id}` : element.classList[0] ? `.${element.classList[0]}` : '';
  const text = seenText(element);
  return `<${clip(inert(element.localName + mark), 60)}>${text ? ` ${JSON.stringify(text)}` : ''}`;
}

function shownContent(holder: Element): string {
  if (!holder.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return '';
  return isField(holder) ? fieldValue(holder) : inert(holder.getAttribute('alt') ?? '');
}

/** One "Pay" among many is known by its row: by its text, and its first values and pictures. */
export function describeRow(element: Element): string | undefined {
  const row = recordAround(element);
  if (!row) return undefined;
  const contents = holdingsOf(row).holders.map(shownContent).filter(Boolean).slice(0, 3);
  return [...contents.map((content) => clip(content, 60)), seenText(row)].join(' ').trim();
}

function byRef(ref: string): Element {
  const entry = entryFor(ref);
  const element = entry?.element.deref();
  const was = entry ? `${ref} was ${entry.role} ${JSON.stringify(clip(entry.name, 80))}, which` : ref;
  if (!element?.isConnected)
    throw new Refusal('STALE_REF', `${was} is not on the page now. Take a snapshot for fresh refs.`);
  if (currentRef(element) === ref) return element;
  const record = describeRow(element);
  const where = record ? ` in ${JSON.stringify(record)}` : '';
  throw new Refusal(
    'STALE_REF',
    `${was} now stands for something else: ${describe(element)}${where}. Use that ref only if it is what you mean.`,
  );
}

export function countMatches(selector: string): number {
  return queryAll(selector).length;
}

export function resolve(target: Target): Element {
  if ('ref' in target) return byRef(target.ref);
  const { selector, nth } = target;
  const all = queryAll(selector);
  const matches = nth === undefined ? preferShown(all) : all;
  const element = matches.at(nth ?? 0);
  if (!element)
    throw new Refusal('NOT_FOUND', `Nothing matches ${JSON.stringify(selector)}. Take a snapshot and use a ref.`);
  for (const match of matches.length > 1 && nth === undefined ? matches.slice(0, 5) : [element]) currentRef(match);
  if (matches.length === 1 || nth !== undefined) return element;
  const examples = matches.slice(0, 5).map(describe).join(', ');
  throw new Refusal(
    'INVALID_INPUT',
    `${JSON.stringify(selector)} matches ${matches.length} elements: ${examples}. Use one ref.`,
    'ambiguous',
  );
}

const actedOn: { element: WeakRef<Element>; name: string; record: string; id: string }[] = [];

/** Names an element for the rule against repeats. One that replaced an element of the same meaning keeps its name. */
export function identityOf(element: Element): string {
  const entry = entryOf(element);
  const [name, record] = entry ? [`${entry.role} ${entry.name}`, entry.record] : [describe(element), ''];
  const known = actedOn.findLast((past) => {
    const earlier = past.element.deref();
    if (earlier === element) return true;
    if (earlier?.isConnected || past.name !== name) return false;
    return past.record === '' ? record === '' : sameRecord(past.record, record, element);
  });
  const id = known?.id ?? Math.random().toString(36).slice(2);
  if (actedOn.push({ element: new WeakRef(element), name, record, id }) > 200) actedOn.shift();
  return id;
}
