// What the driver calls between two keys.
import { arm, isWithholding } from './guard.ts';
import { entryOf } from './refs.ts';
import { isEditingHost } from './roles.ts';
import { keyHandled } from './timing.ts';
import { focusedElement } from './tree.ts';

let cutShort = false;
let code: { first: HTMLInputElement; filled: HTMLInputElement[] } | undefined;

export const wasCutShort = (): boolean => cutShort;

export function forgetTyping(): void {
  cutShort = false;
  code = undefined;
}

/** Lets the page handle a key. Typing stops when the guard is withholding it. */
export async function mayTypeOn(): Promise<boolean> {
  await keyHandled();
  return !isWithholding();
}

function takesText(element: Element | undefined): boolean {
  if (element instanceof HTMLInputElement)
    return !/^(button|submit|reset|image|checkbox|radio|file)$/.test(element.type);
  return element instanceof HTMLTextAreaElement || (element !== undefined && isEditingHost(element));
}

/** For a fill that has more to type. Outside a field, the rest would be taken for shortcuts, or press a button. */
export async function mayFillOn(): Promise<boolean> {
  if (!(await mayTypeOn())) return false;
  if (!takesText(focusedElement())) await keyHandled();
  cutShort = !takesText(focusedElement());
  return !cutShort;
}

/** Overwritten one by one, the boxes would be full at every key, and a page may submit each of those codes. */
export function planEmptying(first: HTMLInputElement, filled: HTMLInputElement[]): void {
  code = { first, filled };
}

/** Selects the last box that is still to be emptied, or else the first box, where the code begins. */
export async function selectBox(): Promise<'filled' | 'first' | undefined> {
  if (!code || !(await mayTypeOn())) return undefined;
  let filled = code.filled.pop();
  while (filled?.value === '') filled = code.filled.pop();
  const box = filled ?? code.first;
  box.focus({ preventScroll: true });
  box.select();
  // Boxes that were drawn afresh are left alone, and reading back tells of it.
  if (!box.isConnected) return undefined;
  arm(box, 'keys', entryOf(box)?.ref);
  return filled ? 'filled' : 'first';
}
