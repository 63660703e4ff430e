// Whether a page's text says what is waited for. Case and spacing do not count, but the edges of words and numbers do.
import { inert, literal } from '../core/text.ts';

const UNSPACED = ['Han', 'Hiragana', 'Katakana', 'Hangul', 'Thai', 'Lao', 'Khmer', 'Myanmar', 'Tibetan']
  .map((script) => `\\p{scx=${script}}`)
  .join('');
/** A letter of a script that puts spaces between its words. */
const LETTER = `(?:(?![${UNSPACED}])[\\p{L}\\p{M}])`;
const IS_LETTER = new RegExp(LETTER, 'u');
const GAP = ' *';

/** Neighbouring inline elements are drawn without a space between them, so a capital starts a word too. */
const folded = (text: string): string =>
  inert(text)
    .replace(/[\\|]|~~|(?<=\p{Ll})(?=\p{Lu})/gu, ' ')
    .toLowerCase();

function edgeBefore(first: string): string {
  if (/\d/.test(first)) return '(?<!\\d[.,]?)';
  return IS_LETTER.test(first) ? `(?<!${LETTER})` : '';
}

/** A word may go on ("result" is in "results"), but not into the next one ("saved" is not in "Save draft"). */
export function says(pageText: string, wanted: string): boolean {
  const words = folded(wanted)
    .split(' ')
    .filter(Boolean)
    .map((word) => [...word]);
  const characters = words.flat();
  const [first, last] = [characters[0], characters.at(-1)];
  if (first === undefined || last === undefined) return true;
  const start = edgeBefore(first);
  const end = /\d/.test(last) ? '(?!\\d|,\\d{3})' : '';
  const text = folded(pageText);
  const finds = (pattern: string): boolean => new RegExp(start + pattern + end, 'u').test(text);
  const spaced = characters.map(literal).join(GAP);
  if (!IS_LETTER.test(last)) return finds(spaced);
  const lastWord = words.at(-1) ?? [];
  const stem = lastWord.slice(lastWord.findLastIndex((character) => !IS_LETTER.test(character)) + 1);
  const lead = characters.slice(0, -stem.length).map(literal);
  return finds(`(?:${[...lead, stem.join('')].join(GAP)}|${spaced}(?!${LETTER}))`);
}
