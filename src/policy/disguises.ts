// The forms in which a page gives a value back.

/** A shorter value would turn up by chance in Base64, or in another case. */
const DISTINCTIVE_CHARS = 8;
const ENTITIES = new Map(Object.entries({ '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' }));

const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

const hex = (code: number, digits: number): string =>
  code
    .toString(16)
    .padStart(digits, '0')
    .replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);

/** Encoders differ in which characters they escape, so each character is matched in any of its forms. */
function formsOf(char: string): string {
  const code = char.codePointAt(0) ?? 0;
  const entity = ENTITIES.get(char);
  const forms = [
    [...Buffer.from(char)].map((byte) => `%(?:25){0,2}${hex(byte, 2)}`).join(''),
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

/** Matches the value as it is, and escaped for a URL, a form, JSON, JavaScript, HTML, Markdown or Base64. */
export function disguisesOf(value: string): RegExp {
  const core = value.trim();
  const spelled = core
    .split(/\s+/)
    .map((word) => [...word].map((char) => `(?:${formsOf(char)})`).join(''))
    .join(SPACING);
  if (core.length < DISTINCTIVE_CHARS) return new RegExp(spelled, 'g');
  return new RegExp([spelled, ...base64Forms(core)].join('|'), 'gi');
}
