// Whether the text of a fill has arrived whole.
import { clip } from '../core/text.ts';
import { isSpreadFrom } from './boxes.ts';
import { essence } from './essence.ts';
import type { Unmet } from './fields.ts';
import { holdsTyped } from './formatting.ts';
import { drawAsDots, isPassword } from './passwords.ts';
import { follow } from './redrawn.ts';
import { isField } from './roles.ts';
import { oneLine } from './states.ts';
import { watchForTags } from './tags.ts';
import { describe } from './targets.ts';
import { wasCutShort } from './typing.ts';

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
  // A rich editor turns marks into formatting, dashes and pictures.
  if (!isField(field) && essence(text) !== '' && essence(value) === essence(text)) return true;
  const drawnInPart = !isField(field) && text.length > MAX_DRAWN_CHARS && value.trim() !== '';
  return drawnInPart && squeezed(text).includes(squeezed(value));
}

/** Returns the check to make afterwards, which says what is wrong, if anything. */
export function expectText(original: Element, text: string, secret: boolean): () => Unmet | undefined {
  const current = follow(original);
  const hasBecomeTags = watchForTags(original, text);
  const hidden = secret || isPassword(original);
  return () => {
    const field = current();
    if (!field) {
      const reason = `${describe(original)} left the page before all of the text was typed`;
      return wasCutShort() ? { kind: 'value', reason } : undefined;
    }
    if (secret && field !== original && field instanceof HTMLElement) drawAsDots(field);
    const value = textIn(field);
    if (holds(field, value, text)) return undefined;
    const shown = hidden || isPassword(field) ? 'something else' : JSON.stringify(clip(oneLine(value), 200));
    const reason = `${describe(original)}${field === original ? '' : ' was drawn afresh, and'} now holds ${shown}`;
    const emptied = essence(value) === '' && essence(text) !== '';
    if (hasBecomeTags(value)) return emptied ? { kind: 'tagged', reason } : undefined;
    return emptied && !wasCutShort() ? { kind: 'emptied', reason, text } : { kind: 'value', reason };
  };
}
