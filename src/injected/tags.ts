// A tag input turns what is typed into chips beside it, and empties itself.
import { essence } from './essence.ts';

const LEVELS_AROUND = 4;
const SEPARATORS = [/[,;\n]/, /[,;\s]/];

function surroundingsOf(field: Element): Node {
  let around: Node = field;
  for (let level = 0; level < LEVELS_AROUND && around !== document.body; level++) around = around.parentNode ?? around;
  return around;
}

/** A message that quotes the text is no chip: beside its word, a chip has at most a cross. */
function hasChip(around: Node, tag: string): boolean {
  const walker = document.createTreeWalker(around, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const holder = node.parentElement;
    const word = essence(node.textContent ?? '');
    if ((word === tag || word === `${tag}x`) && holder?.checkVisibility() && !holder.closest('[role=alert]'))
      return true;
  }
  return false;
}

/** Returns a test of whether all of the text, but for an end that the field still holds, has become new chips. */
export function watchForTags(field: Element, text: string): (held: string) => boolean {
  const around = surroundingsOf(field);
  const before = around.textContent ?? '';
  const count = (within: string, tag: string): number => essence(within).split(tag).length;
  const isNewChip = (tag: string): boolean =>
    count(around.textContent ?? '', tag) > count(before, tag) && hasChip(around, tag);
  return (held) =>
    SEPARATORS.some((separator) => {
      const tags = text.split(separator).map(essence).filter(Boolean);
      if (essence(held) !== '' && tags.pop() !== essence(held)) return false;
      return tags.length > 0 && tags.every(isNewChip);
    });
}
