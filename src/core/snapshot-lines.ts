/** A line with `explains` has not changed. It tells whose control the changed line with that text is. */
export type ChangedLine = [depth: number, text: string, explains?: string];

export const REF = / \[ref=(\w+)\]/;

export const withoutRef = (text: string): string => text.replace(REF, '');

// One space a level: it joins the dash in one token, where two spaces would cost a token of their own on each line.
const INDENTS = Array.from({ length: 16 }, (_, depth) => `${' '.repeat(depth)}- `);

export function printed(text: string, depth: number): string {
  return INDENTS[Math.min(depth, INDENTS.length - 1)] + text;
}

export interface Excerpt {
  text: string;
  start: number;
  end: number;
}

/** The whole lines that fit in `maxChars`, from the line that holds `offset`. */
export function excerpt(text: string, offset: number, maxChars: number): Excerpt {
  const start = offset <= 0 ? 0 : offset >= text.length ? text.length : text.lastIndexOf('\n', offset - 1) + 1;
  const end = start + maxChars >= text.length ? text.length : Math.max(start, text.lastIndexOf('\n', start + maxChars));
  return { text: text.slice(start, end), start, end };
}

export function offsetOfLine(text: string, line: number): number {
  let offset = 0;
  for (let passed = 0; passed < line; passed++) offset = text.indexOf('\n', offset) + 1;
  return offset;
}
