// What the look of running text adds to its characters: gaps, raised digits and lines struck through it.

/** As shares of the height of the text. A highlight's padding is narrower than this gap, and a space is wider. */
const GAP = 0.18;
const SHIFT = 0.2;
const SMALLER = 0.85;
const TAIL_CHARS = 16;
const STRIKING = 'del,s,strike';
/** These are padded for their background. */
const INSIDE_WORDS = 'mark,code,kbd';

const ENDS_WORD = /^(?:.?[\p{L}\p{N}]|\d[.,%\p{Sc}]|\s[%€])$/su;
const STARTS_WORD = /^(?:[\p{L}\p{N}\p{Sc}]|[-+−.,]\d)/u;
const WHOLE_PRICE = /\p{Sc}\s?\d+([.,]\d{3})*$/u;
/** Has a currency sign or cents, or is a number with at most a short word beside it. */
const PRICE = /\p{Sc}|\d[.,]\d\d(?!\d)|^\s*(?:\p{L}{1,3}\.?\s?)?\d[\d\s.,'’-]{0,20}(?:\p{L}{1,3}\.?\s*)?$/u;

/** Each range that is alive slows every change to the page. */
const range = new Range();

function boxesOf(node: Text): DOMRect[] {
  range.selectNodeContents(node);
  return [...range.getClientRects()];
}

const areOneRun = (first: Text, second: Text): boolean =>
  first.parentNode === second.parentNode && first.nextElementSibling === second.nextElementSibling;

/** Two raised digits are cents in a price, whichever side its currency is on. */
function centsMark(before: string, raised: Text): string {
  const after = raised.parentElement?.nextSibling?.textContent ?? '';
  if (!WHOLE_PRICE.test(before) && !/^\s*\p{Sc}/u.test(after)) return '^';
  return /\.\d{3}$/.test(before) ? ',' : '.';
}

/** Follows the text nodes of a line. Geometry and style are read only where they could change what the text says. */
export class Flow {
  #last: Text | undefined;
  #tail = '';
  #struck = false;
  #metStrikingTag = false;

  /** Must be told of each element before its text. `isRoot` is for one whose ancestors it has not been told of. */
  enter(element: Element, tag: string, isRoot: boolean): void {
    this.#metStrikingTag ||= isRoot
      ? element.closest(STRIKING) !== null
      : tag === 'del' || tag === 's' || tag === 'strike';
  }

  /** What comes next does not touch what came before. */
  part(): void {
    this.#last = undefined;
  }

  endLine(): void {
    this.#last = undefined;
    this.#struck = false;
  }

  /** What to write before this text, so that it does not run into the one before. */
  jointBefore(node: Text, data: string): string {
    const last = this.#last;
    const tail = this.#tail;
    this.#last = node;
    this.#tail = data;
    if (!last) return '';
    const end = tail.slice(-TAIL_CHARS);
    this.#tail = end + data;
    if (!STARTS_WORD.test(data) || !ENDS_WORD.test(end.slice(-2)) || areOneRun(last, node)) return '';
    const [left, right] = [boxesOf(last).at(-1), boxesOf(node)[0]];
    if (!left || !right) return '';
    const digitsMeet = /\d$/.test(end) && /^[-+−]?\d/.test(data);
    const [low, high] = [Math.min(left.height, right.height), Math.max(left.height, right.height)];
    if (right.top >= left.bottom || right.bottom <= left.top) return digitsMeet ? ' ' : '';
    const gap = Math.max(right.left - left.right, left.left - right.right);
    const rise = left.bottom - right.bottom;
    if (digitsMeet && rise > SHIFT * high && right.height <= left.height && gap < low / 2)
      return /^\d\d\s*$/.test(data) ? centsMark(end, node) : '^';
    if (!digitsMeet && [last, node].some(({ parentElement }) => parentElement?.matches(INSIDE_WORDS))) return '';
    return gap > GAP * low || (digitsMeet && (low < SMALLER * high || Math.abs(rise) > SHIFT * high)) ? ' ' : '';
  }

  /** A line drawn by CSS is looked for on a price, and on what follows struck text. */
  isStruck(data: string, parent: Element, style: CSSStyleDeclaration): boolean {
    this.#struck =
      (this.#metStrikingTag && parent.closest(STRIKING) !== null) ||
      // Unlike `text-decoration`, this property has the lines that ancestors draw.
      ((this.#struck || PRICE.test(data)) &&
        style.getPropertyValue('-webkit-text-decorations-in-effect').includes('line-through'));
    return this.#struck;
  }
}

/** A line of text that is being put together, with what is struck out between `~~`. */
export class Phrase {
  readonly flow = new Flow();
  #text = '';
  #striking = false;

  get isEmpty(): boolean {
    return this.#text === '';
  }

  /** For a space, or for text that is not drawn as such. */
  addApart(text: string): void {
    this.#text += text;
    if (text !== '') this.flow.part();
  }

  add(node: Text, data: string, parent: Element, style: CSSStyleDeclaration): void {
    const joint = this.flow.jointBefore(node, data);
    const struck = this.flow.isStruck(data, parent, style);
    if (!struck) this.#endStrike();
    this.#text += joint + (struck && !this.#striking ? data.replace(/^\s*/, '$&~~') : data);
    this.#striking = struck;
  }

  take(): string {
    this.#endStrike();
    this.flow.endLine();
    const text = this.#text;
    this.#text = '';
    return text;
  }

  #endStrike(): void {
    if (!this.#striking) return;
    const words = this.#text.trimEnd();
    this.#text = `${words}~~${this.#text.slice(words.length)}`;
    this.#striking = false;
  }
}
