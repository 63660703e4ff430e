// Whether the text of a fill has arrived whole.
import { clip } from '../core/text.ts';
import { isSpreadFrom } from './boxes.ts';
import { drawAsDots, isPassword } from './passwords.ts';
import { follow } from './redrawn.ts';
import { isField } from './roles.ts';
import { oneLine } from './states.ts';
import { describe } from './targets.ts';
import { wasCutShort } from './typing.ts';
import { holdsTyped } from './values.ts';

/** An editor draws only the lines in view. */
const MAX_DRAWN_CHARS = 2000;

const squeezed = (text: string): string => text.replace(/\s/g, '');

function textIn(field: Element): string {
  if (isField(field)) return field.value;
  return field instanceof HTMLElement ? field.innerText : '';
}

function holds(field: Element, value: string, text: string): boolean {
  if (holdsTyped(value, text)) return true;
  if (field instanceof HTMLInputElement) return isSpreadFrom(field, text);
  const drawnInPart = !isField(field) && text.length > MAX_DRAWN_CHARS && value.trim() !== '';
  return drawnInPart && squeezed(text).includes(squeezed(value));
}

/** Returns the check to make afterwards, which says what is wrong, if anything. */
export function expectText(original: Element, text: string, secret: boolean): () => string | undefined {
  const current = follow(original);
  const hidden = secret || isPassword(original);
  return () => {
    const field = current();
    if (!field)
      return wasCutShort() ? `${describe(original)} left the page before all of the text was typed` : undefined;
    if (secret && field !== original && field instanceof HTMLElement) drawAsDots(field);
    const value = textIn(field);
    if (holds(field, value, text)) return undefined;
    const shown = hidden || isPassword(field) ? 'something else' : JSON.stringify(clip(oneLine(value), 200));
    const name = describe(original);
    return field === original ? `${name} now holds ${shown}` : `${name} was drawn afresh, and now holds ${shown}`;
  };
}
