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
  const parts = spelling(boxesFrom(first), text).map(({ value }) => value);
  return parts.length > 1 && withoutGaps(parts.join('')) === withoutGaps(text);
}
