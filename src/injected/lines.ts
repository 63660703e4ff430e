// A snapshot before it is printed.

export interface Line {
  role: string;
  /** What follows the dash. */
  text: string;
  /** The visible words of the line, or the control's name. */
  words: string;
  /** Set on lines that have a ref. */
  element: Element | undefined;
  children: Item[] | undefined;
}

/** What an ancestor passes down to the elements inside it. */
export interface Surroundings {
  pointer: boolean;
  inControl: boolean;
  /** Text is left out, because it already is a control's name. */
  muted: boolean;
  preformatted: boolean;
  /** The nearest ancestor that listens for clicks, perhaps on behalf of its children. */
  delegate: Element | undefined;
}

/** The lines of one block element, kept so that it can be drawn again alone when it changes. */
export interface Block {
  owner: Element;
  items: Item[];
  parent: Block | undefined;
  around: Surroundings;
  /** How many elements drawing it visits. */
  size: number;
  alive: boolean;
}

export type Item = Line | Block;

const MAX_LINE_CHARS = 1000;
/** These hold most of a page, and it is plain without indentation what belongs to them. */
const UNINDENTED = new Set(['main', 'table']);

export function line(role: string, text: string, words: string, element?: Element, children?: Item[]): Line {
  return { role, text, words, element, children };
}

/** Long text becomes several lines, since a snapshot is cut only between lines. */
export function pushText(items: Item[], text: string, role = 'text'): void {
  for (let start = 0; start < text.length; ) {
    let end = start + MAX_LINE_CHARS;
    if (end < text.length) {
      const space = text.lastIndexOf(' ', end);
      if (space > start + MAX_LINE_CHARS / 2) end = space;
      else if (/[\udc00-\udfff]/.test(text.charAt(end))) end--;
    }
    const words = start === 0 && end >= text.length ? text : text.slice(start, end).trim();
    items.push(line(role, `${role}: ${words}`, words));
    start = end;
  }
}

/** The topmost lines among items. */
export function topLines(items: Item[], lines: Line[] = []): Line[] {
  for (const item of items) {
    if ('owner' in item) topLines(item.items, lines);
    else lines.push(item);
  }
  return lines;
}

export interface Visitor {
  line(line: Line, depth: number): void;
  /** Returns whether to look inside. */
  block?(block: Block): boolean;
}

export function visit(items: Item[], visitor: Visitor, depth = 0): void {
  for (const item of items) {
    if ('owner' in item) {
      if (visitor.block?.(item) ?? true) visit(item.items, visitor, depth);
    } else {
      visitor.line(item, depth);
      if (item.children) visit(item.children, visitor, UNINDENTED.has(item.role) ? depth : depth + 1);
    }
  }
}
