// A form, and the query of a link, are sent in their page's encoding. Node can only decode these, so each is read backwards.

const range = (from: number, to: number): number[] => Array.from({ length: to - from + 1 }, (_, at) => from + at);

const ONE_BYTE = ['shift_jis', 'iso-8859-2', 'koi8-r', 'windows-874', ...range(1250, 1258).map((n) => `windows-${n}`)];
const TWO_BYTES = ['shift_jis', 'gbk', 'big5', 'euc-jp', 'euc-kr'];
const HIGH_BYTES = range(0x80, 0xff);
const TRAIL_BYTES = range(0x40, 0xfe);

/** The byte sequences that differ in their last byte alone. */
interface Row {
  start: number[];
  ends: number[];
  /** What each of them reads as, a line each. */
  text: string;
}

function rowsOf(encodings: string[], start: number[], ends: number[]): Row[] {
  // A byte that starts no character may swallow the next, so a space shields the line break.
  const lines = ends.map((end) => String.fromCharCode(...start, end, 0x20));
  const bytes = Buffer.from(lines.join('\n'), 'latin1');
  return encodings.map((encoding) => ({ start, ends, text: new TextDecoder(encoding).decode(bytes) }));
}

let rows: Row[] | undefined;

/** The bytes of a character outside ASCII, in each common encoding that has it. The longest come first. */
export function legacyBytesOf(char: string): number[][] {
  rows ??= [
    ...HIGH_BYTES.flatMap((lead) => rowsOf(TWO_BYTES, [lead], TRAIL_BYTES)),
    ...rowsOf(ONE_BYTE, [], HIGH_BYTES),
  ];
  return rows.flatMap(({ start, ends, text }) => {
    const end = text.includes(char) ? ends[text.split('\n').indexOf(`${char} `)] : undefined;
    return end === undefined ? [] : [[...start, end]];
  });
}
