// A page may spread a code, or a card's number, over the fields that follow the one it was entered in.
import { allElements } from './tree.ts';

const MAX_BOXES = 32;

const withoutGaps = (text: string): string => text.replace(/[\s-]/g, '').toLowerCase();

export function boxesFrom(first: HTMLInputElement): HTMLInputElement[] {
  const inputs = [...allElements(document)]
    .filter((element) => element instanceof HTMLInputElement)
    .filter((input) => input.type !== 'hidden');
  return inputs.splice(inputs.indexOf(first), MAX_BOXES);
}

/** The first boxes, for as long as they spell out the text. */
export function spelling(boxes: HTMLInputElement[], text: string): HTMLInputElement[] {
  const used: HTMLInputElement[] = [];
  let rest = withoutGaps(text);
  for (const box of boxes) {
    const part = withoutGaps(box.value);
    if (part === '' || !rest.startsWith(part)) break;
    used.push(box);
    rest = rest.slice(part.length);
  }
  return used;
}

export function isSpreadFrom(first: HTMLInputElement, text: string): boolean {
  const boxes = boxesFrom(first);
  // The punctuation of a date or a phone number is drawn between its boxes.
  return [text, text.replace(/[()./:]/g, '')].some((form) => {
    const parts = spelling(boxes, form).map(({ value }) => value);
    return parts.length > 1 && withoutGaps(parts.join('')) === withoutGaps(form);
  });
}

/** The boxes of one character each that the text would go into. */
export function codeBoxes(first: HTMLInputElement, text: string): HTMLInputElement[] {
  const boxes = boxesFrom(first).slice(0, withoutGaps(text).length);
  const end = boxes.findIndex((box) => box.maxLength !== 1 || box.disabled || box.readOnly);
  return end < 0 ? boxes : boxes.slice(0, end);
}
