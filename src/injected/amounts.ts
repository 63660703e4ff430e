// Amounts as any locale writes them, and whether two of them are the same.

export interface Amount {
  negative: boolean;
  /** A currency or a measure, in lower case. */
  unit: string;
  /** The digits, with the marks between them. */
  figure: string;
  /** Two for a figure such as 1.250, whose mark may set off thousands or a fraction. */
  readings: Reading[];
}

interface Reading {
  whole: string;
  fraction: string;
  decimalMark: string;
}

const UNIT = String.raw`(\p{L}{0,3}[\p{Sc}%°]\p{L}?|\p{L}{1,4}\.?)?`;
const AMOUNT = new RegExp(
  String.raw`^([-+(]?) ?${UNIT} ?(-?) ?([.,]?\d(?:[\d.,' ]*\d)?)(?:[.,]-?)? ?${UNIT} ?([-)]?)$`,
  'u',
);
/** In threes, or in twos before the last three, as in India. */
const GROUPED = /^[1-9]\d{0,2}([.,' ])(?:(?:\d{3}\1)*|(?:\d\d\1)+)\d{3}$/;
const MAX_CHARS = 64;

const isCurrencyCode = (unit: string): boolean => Intl.supportedValuesOf('currency').includes(unit.toUpperCase());

function readingsOf(figure: string): Reading[] {
  const [, start = '', mark = '', end = ''] = /^(.*)([.,])(\d+)$/.exec(figure) ?? [];
  const reading = (whole: string, decimalMark: string, fraction: string): Reading[] =>
    /^\d*$/.test(whole) || GROUPED.test(whole)
      ? [{ whole: whole.replace(/\D/g, '') || '0', decimalMark, fraction: fraction.replace(/0+$/, '') }]
      : [];
  return [...reading(figure, '', ''), ...(mark && !start.includes(mark) ? reading(start, mark, end) : [])];
}

/** Takes text in lower case, with plain spaces, dashes and apostrophes. */
export function amountIn(text: string): Amount | undefined {
  const parts = text.length <= MAX_CHARS ? AMOUNT.exec(text) : null;
  const [, opening, before = '', dash, figure = '', after = '', closing] = parts ?? [];
  const readings = figure ? readingsOf(figure) : [];
  if (readings.length === 0) return undefined;
  // A dash also joins the parts of a code, and a mask ends an unfinished one with a dash or a bracket.
  const negative =
    opening === '-' ||
    (dash === '-' && (!/\p{L}$/u.test(before) || isCurrencyCode(before) || text.includes(' -'))) ||
    (closing !== '' && /[.,\p{Sc}]/u.test(text));
  return { negative, unit: (before + after).replaceAll('.', ''), figure, readings };
}

function signOf(unit: string): string {
  if (!isCurrencyCode(unit)) return unit;
  const format = new Intl.NumberFormat('en', { style: 'currency', currency: unit, currencyDisplay: 'narrowSymbol' });
  return format.formatToParts(0)[0]?.value.toLowerCase() ?? unit;
}

/** A field may add any unit, but drop only a currency or a percent sign: 5k is not 5. */
function keepsUnit(held: string, typed: string): boolean {
  if (typed === '' || typed === held) return true;
  if (held === '') return /[\p{Sc}%]/u.test(typed) || isCurrencyCode(typed);
  return signOf(typed) === held || signOf(held) === typed;
}

function decimalMarkOf(language: string): string {
  try {
    return (0.5).toLocaleString(language || 'en').includes(',') ? ',' : '.';
  } catch {
    return '.';
  }
}

/** What was meant by 1,250 or 1.250 is told by the field, if it kept the mark and added cents, else by the language. */
function meantReading(held: Amount, typed: Amount, decimalMark: string): Reading | undefined {
  const [first, asFraction] = typed.readings;
  if (!asFraction) return first;
  if (held.readings.length > 1) return undefined;
  if (asFraction.decimalMark !== decimalMark) return first;
  if (held.figure.startsWith(typed.figure) && /^[.,]/.test(held.figure.slice(typed.figure.length))) return first;
  // A model may write 1,250 for a thousand on a page of any language.
  return decimalMark === '.' ? asFraction : undefined;
}

export function isSameAmount(held: Amount, typed: Amount, language: string): boolean {
  if (held.negative !== typed.negative || !keepsUnit(held.unit, typed.unit)) return false;
  if (held.figure === typed.figure) return true;
  const decimalMark = decimalMarkOf(language);
  const meant = meantReading(held, typed, decimalMark);
  return held.readings.some((shown, index) => {
    if (shown.fraction !== meant?.fraction) return false;
    if (index > 0 && shown.decimalMark !== decimalMark && shown.decimalMark !== meant.decimalMark) return false;
    // Zeros at the start of a whole number may be part of a code.
    const width = meant.decimalMark ? Math.max(shown.whole.length, meant.whole.length) : shown.whole.length;
    return shown.whole.padStart(width, '0') === meant.whole.padStart(width, '0');
  });
}
