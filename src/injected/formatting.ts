// Whether a field has only formatted what was typed into it, or has changed it.
import { amountIn, isSameAmount } from './amounts.ts';
import { essence } from './essence.ts';

const PARTS = /[\p{L}\p{M}\p{N}]+/gu;
/** A phone, card or account number, a date, a key: its punctuation is the mask's to choose. */
const CODE = /^[+(]*[\p{L}\p{N}](?:[\p{L}\p{N} ()-]|(?<=\d)[.,/:](?= ?\d))*$/u;
/** The parts of a date, a time or an address mean something else when they are cut at other places. */
const HAS_FIELDS = /\d[.,/:] ?\d|^\d{4}-\d\d?-\d\d?$|^\d\d?-\d\d?-\d{4}$/;
const MAX_CODE_CHARS = 200;

function plain(text: string): string {
  return text
    .normalize('NFKC')
    .replace(/\p{Cf}/gu, '')
    .replace(/[٠-٩۰-۹]/g, (digit) => String(digit.charCodeAt(0) % 16))
    .replaceAll('٫', '.')
    .replaceAll('٬', ',')
    .replace(/[\p{Pd}−]/gu, '-')
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/\s+/g, ' ')
    .trim();
}

const partsOf = (text: string): string[] => text.match(PARTS) ?? [];

/** The places, counted in letters and digits, at which something else stands between them. */
function cutsOf(text: string): number[] {
  let passed = 0;
  return partsOf(text).map((part) => {
    passed += part.length;
    return passed;
  });
}

function keepsCuts(held: string, typed: string): boolean {
  const cuts = new Set(cutsOf(held));
  return cutsOf(typed).every((cut) => cuts.has(cut));
}

/** A country code may take the place of the 0 that is dialled within the country. */
function gainedCountryCode(held: string, typed: string): boolean {
  if (!held.startsWith('+') || !/^[\d(][\d ().\-/]{5,}$/.test(typed)) return false;
  return new RegExp(`^\\d{1,3}0?${essence(typed).replace(/^0/, '')}$`).test(essence(held));
}

function isPaddedWithZeros(held: string, typed: string): boolean {
  const [shown, parts] = [partsOf(held), partsOf(typed)];
  return (
    parts.length > 1 &&
    shown.length === parts.length &&
    parts.every((part, at) => shown[at] === part.padStart(2, '0') || shown[at] === part)
  );
}

function isSameCode(held: string, typed: string): boolean {
  if (gainedCountryCode(held, typed) || isPaddedWithZeros(held, typed)) return true;
  if (essence(held) !== essence(typed)) return false;
  if (keepsCuts(held, typed)) return true;
  if (HAS_FIELDS.test(held)) return false;
  // Parts of full width can still be told apart once they are run together.
  return !HAS_FIELDS.test(typed) || (partsOf(held).length === 1 && !/\b\d[.,/:-]|[.,/:]\d\b/.test(typed));
}

/** Prose, an address or a password has to keep every sign and every gap. */
function isSameText(held: string, typed: string): boolean {
  const squeezed = (text: string): string => text.replaceAll(' ', '');
  return squeezed(held).includes(squeezed(typed)) && essence(held) === essence(typed) && keepsCuts(held, typed);
}

export function holdsTyped(value: string, given: string, language: string = document.documentElement.lang): boolean {
  const written = plain(given);
  const [held, typed] = [plain(value).toLowerCase(), written.toLowerCase()];
  if (held === typed) return true;
  if (typed === '') return !/[\p{L}1-9]/u.test(held.replace(/^\+\d{1,3}/, ''));
  const [shown, meant] = [amountIn(held.replaceAll('_', '').trim()), amountIn(typed)];
  if (shown && meant) return isSameAmount(shown, meant, language) || gainedCountryCode(held, typed);
  const isWords = !/\d/.test(written) && /\p{Ll}/u.test(written) && /[ -]/.test(written);
  const isCode = !isWords && typed.length <= MAX_CODE_CHARS && CODE.test(typed);
  return isCode ? isSameCode(held, typed) : isSameText(held, typed);
}
