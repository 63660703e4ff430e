// Login forms keep a field read-only until it has the focus, to hold off autofill. A picker's field stays so.
import { PATIENCE_MS } from './aim.ts';
import { Refusal } from './refusal.ts';
import { isField, roleOf } from './roles.ts';
import { describe } from './targets.ts';
import { sleep } from './timing.ts';
import { focusedElement } from './tree.ts';

const POLL_MS = 20;

export const isReadOnly = (field: Element): boolean => field.hasAttribute('readonly') || field.ariaReadOnly === 'true';

function refusal(field: Element): Refusal {
  return new Refusal(
    'NOT_ACTIONABLE',
    `${describe(field)} is read-only. If a click unlocks it or opens a picker, click it.`,
    'read-only',
  );
}

/** Refuses what the focus will not unlock, and where it might open a picker instead. */
export function checkMayUnlock(field: Element): void {
  const opensPicker = (field.ariaHasPopup ?? 'false') !== 'false' || roleOf(field) === 'combobox';
  if (isReadOnly(field) && (opensPicker || !isField(field))) throw refusal(field);
}

/** If the field stays read-only, the focus goes back to where it was. */
export async function unlockByFocus(field: Element): Promise<void> {
  if (!isField(field)) throw refusal(field);
  const previous = focusedElement();
  field.focus({ preventScroll: true });
  const giveUp = performance.now() + PATIENCE_MS;
  while (isReadOnly(field) && field.isConnected && performance.now() < giveUp) await sleep(POLL_MS);
  if (!isReadOnly(field)) return;
  if (previous !== field) field.blur();
  if (previous instanceof HTMLElement) previous.focus({ preventScroll: true });
  throw refusal(field);
}
