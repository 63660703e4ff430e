/** At most `max` characters, marked when cut, and never ending in half a surrogate pair. */
export function clip(text: string, max: number): string {
  return text.length <= max ? text : `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters to be rid of
const SPACING = /[\s\u0000-\u001f\u007f-\u009f]+/g;
// With lone surrogates, which would pair up into a hidden character once what stands between them is gone.
const UNSEEN = /[\u200b\u00ad\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}\p{Cs}]/gu;
const SUSPECT = /[^ -<>-~]| {2}/;

/** Page text as one line that holds nothing invisible and nothing that reads as a ref. */
export function inert(text: string): string {
  if (!SUSPECT.test(text)) return text.trim();
  return text.replace(UNSEEN, '').replace(SPACING, ' ').trim().replaceAll('[ref=', '[ref\\=');
}

/** The source of a regular expression that matches this very text. */
export function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
