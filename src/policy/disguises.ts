// The forms in which a page gives a value back.
import { literal } from '../core/text.ts';
import { legacyBytesOf } from './legacy-encodings.ts';

/** A shorter value would turn up by chance in Base64, or in another case. */
const DISTINCTIVE_CHARS = 8;
const MIN_STUB_CHARS = 4;
const ENTITIES = new Map(Object.entries({ '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' }));

const hex = (code: number, digits: number): string =>
  code
    .toString(16)
    .padStart(digits, '0')
    .replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);

const percent = (byte: number): string => `%(?:25){0,2}${hex(byte, 2)}`;

/** A character that the page's encoding lacks is sent as a character reference. */
function legacyFormsOf(char: string): string[] {
  const spell = (byte: number): string =>
    byte < 0x80 ? `(?:${percent(byte)}|${literal(String.fromCharCode(byte))})` : percent(byte);
  const spellings = new Set(legacyBytesOf(char).map((bytes) => bytes.map(spell).join('')));
  return [...spellings, `%26%23${char.codePointAt(0)}%3[bB]`];
}

/** Encoders differ in which characters they escape, so each character is matched in any of its forms. */
function formsOf(char: string): string {
  const code = char.codePointAt(0) ?? 0;
  const entity = ENTITIES.get(char);
  const forms = [
    [...Buffer.from(char)].map(percent).join(''),
    ...(code < 0x80 ? [] : legacyFormsOf(char)),
    char
      .split('')
      .map((unit) => `(?:\\\\{1,4}|%)u${hex(unit.charCodeAt(0), 4)}`)
      .join(''),
    `\\\\{1,4}x${hex(code, 2)}`,
    `&(?:amp;)?(?:#0{0,4}${code}|#[xX]0{0,4}${hex(code, 1)}${entity ? `|${entity}` : ''});`,
    /[\p{L}\p{N}]/u.test(char) ? char : `\\\\{0,7}${literal(char)}`,
  ];
  return forms.join('|');
}

/** Text is shown with its runs of spaces and line breaks made one. */
const SPACING = '(?:\\s|\\+|%(?:25){0,2}(?:20|0[9aAdD]|2[bB])|\\\\{1,4}[nrt]|&nbsp;|&#(?:32|10|13|9);|<br>){1,64}';

/** The part of its Base64 that does not depend on its neighbours, at each of the three alignments. */
function base64Forms(value: string): string[] {
  const bytes = Buffer.from(value);
  return [0, 1, 2].map((shift) => {
    const encoded = Buffer.concat([Buffer.alloc(shift), bytes]).toString('base64');
    const inner = encoded.slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3));
    return inner.replace(/[+/]/g, (char) => (char === '+' ? '(?:[+-]|%2B)' : '(?:\\\\?/|_|%2F)'));
  });
}

/** The field for a code often draws each character in a slot of its own, which reads as a word or a line. */
function slotForms(value: string): string[] {
  return /^[a-z\d]{4,16}$/i.test(value) ? [`\\b${[...value].join('(?:[\\s+-]|text:|separator){1,64}')}\\b`] : [];
}

/** Matches the value as it is, and escaped for a URL, a form, JSON, JavaScript, HTML, Markdown or Base64. */
export function disguisesOf(value: string): RegExp {
  const core = value.trim();
  const spell = (word: string): string[] => [...word].map((char) => `(?:${formsOf(char)})`);
  const digits = /^\d+([ -]\d+)*$/.test(core) ? core.replace(/\D/g, '') : '';
  // Pages group the digits of a card or an account in their own way.
  const spelled =
    digits.length >= DISTINCTIVE_CHARS
      ? spell(digits).join(`(?:${SPACING})?(?:(?:${formsOf('-')})(?:${SPACING})?)?`)
      : core
          .split(/\s+/)
          .map((word) => spell(word).join(''))
          .join(SPACING);
  const forms = [spelled, ...slotForms(core)];
  if (core.length < DISTINCTIVE_CHARS) return new RegExp(forms.join('|'), 'g');
  return new RegExp([...forms, ...base64Forms(core)].join('|'), 'gi');
}

/** The length of the longest end of `left` that is also a start of `right`, if that is long enough to tell. */
function overlap(left: string, right: string): number {
  if (right.length < MIN_STUB_CHARS) return 0;
  const start = right.slice(0, MIN_STUB_CHARS);
  for (let at = left.indexOf(start, left.length - right.length); at >= 0; at = left.indexOf(start, at + 1))
    if (right.startsWith(left.slice(at))) return left.length - at;
  return 0;
}

/** A text that was cut may end in the start of the value. The console cuts out the middle, which leaves its end too. */
export function withoutStubs(text: string, value: string, mark: string): string {
  const parts = text.split('…');
  const mended = parts.map((part, index) => {
    const head = index > 0 ? overlap(value, part) : 0;
    const rest = part.slice(head);
    const tail = index < parts.length - 1 ? overlap(rest, value) : 0;
    return (head ? mark : '') + rest.slice(0, rest.length - tail) + (tail ? mark : '');
  });
  return mended.join('…');
}
