// Whether closing this document would lose what was entered. In doubt, it would.
import { essence } from './essence.ts';
import { isField } from './roles.ts';
import { contains } from './tree.ts';

const MAX_EDITS = 500;

const edits = new Map<Element, { at: number; submitted: boolean; value: string }>();

function noteEdit(event: Event): void {
  const [field] = event.composedPath();
  if (!(field instanceof Element)) return;
  edits.delete(field);
  edits.set(field, { at: performance.now(), submitted: false, value: isField(field) ? field.value : '' });
  const [oldest] = edits.keys();
  if (oldest && edits.size > MAX_EDITS) edits.delete(oldest);
}

function noteSubmit({ target }: Event): void {
  for (const [field, edit] of edits) edit.submitted ||= target instanceof Element && contains(target, field);
}

/** An editor may cancel the browser's own editing, and then there is no `input` event. */
export function listenForEdits(): void {
  for (const type of ['beforeinput', 'paste', 'input']) addEventListener(type, noteEdit, true);
  addEventListener('submit', noteSubmit, true);
}

/** Whether a field holds what was last entered in it, allowing for the page's formatting or completing that. */
export function keepsEdit(field: Element): boolean {
  const entered = edits.get(field)?.value;
  if (entered === undefined || !isField(field)) return false;
  const [was, is] = [essence(entered), essence(field.value)];
  return was === '' ? is === '' : is.includes(was);
}

/** The text of a code editor, or of a field in a closed shadow root, is not in the element that the event names. */
function isEmptied(field: Element): boolean {
  if (isField(field)) return field.value === '';
  return field instanceof HTMLElement && field.isContentEditable && field.textContent === '';
}

/**
 * An edit has been sent when a write that began after it has succeeded, and its field was submitted, emptied or
 * removed. Without that write, the page may have refused the form, or be keeping the text for a later step.
 */
export function holdsUnsentInput(lastWriteAgoMs: number | undefined): boolean {
  const writtenAt = performance.now() - (lastWriteAgoMs ?? Number.POSITIVE_INFINITY);
  return [...edits].some(
    ([field, { at, submitted }]) => at > writtenAt || (!submitted && field.isConnected && !isEmptied(field)),
  );
}
