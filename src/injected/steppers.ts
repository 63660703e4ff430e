// Sliders and spin buttons that are not form fields. They take no text, so arrow keys move them to a number.
import { Refusal } from './refusal.ts';
import { isField, roleOf } from './roles.ts';
import { describe } from './targets.ts';
import { nextFrame } from './timing.ts';
import { contains, focusedElement } from './tree.ts';

const MAX_PRESSES = 300;

let course: { element: Element; goal: number; rising: boolean; last?: number; presses: number } | undefined;

const numberOf = (text: string | null): number => (text?.trim() ? Number(text) : Number.NaN);
const positionOf = (element: Element): number => numberOf(element.ariaValueNow);

export function isStepper(element: Element): boolean {
  if (isField(element) || (element instanceof HTMLElement && element.isContentEditable)) return false;
  return /^(slider|spinbutton)$/.test(roleOf(element)) && !Number.isNaN(positionOf(element));
}

/** Returns the check to make afterwards, which says what is wrong, if anything. */
export function planSteps(element: Element, text: string): () => string | undefined {
  const goal = numberOf(text);
  const [min, max] = [numberOf(element.ariaValueMin), numberOf(element.ariaValueMax)];
  if (!Number.isFinite(goal) || goal < min || goal > max) {
    const bounds = `${Number.isNaN(min) ? '' : ` from ${min}`}${Number.isNaN(max) ? '' : ` up to ${max}`}`;
    throw new Refusal('INVALID_INPUT', `${describe(element)} takes a number${bounds}.`);
  }
  course = { element, goal, rising: goal > positionOf(element), presses: 0 };
  return () =>
    positionOf(element) === goal ? undefined : `arrow keys took ${describe(element)} to ${positionOf(element)}`;
}

/** The key to press next. There is none once the number is reached or passed, or the last key moved nothing. */
export async function nextArrow(): Promise<string | undefined> {
  if (!course) return undefined;
  const { element, goal, rising, last } = course;
  if (positionOf(element) === last) await nextFrame();
  const now = positionOf(element);
  const advances = last === undefined || (rising ? now > last : now < last);
  const short = rising ? now < goal : now > goal;
  if (!advances || !short || course.presses++ >= MAX_PRESSES || !contains(element, focusedElement())) return undefined;
  course.last = now;
  const across =
    roleOf(element) === 'slider' &&
    element.ariaOrientation !== 'vertical' &&
    getComputedStyle(element).direction === 'ltr';
  if (across) return rising ? 'ArrowRight' : 'ArrowLeft';
  return rising ? 'ArrowUp' : 'ArrowDown';
}
