// What a row or a card holds: its text, and the values and pictures that tell apart rows of the same text.
import { isField } from './roles.ts';

const MAX_RECORD_CHARS = 400;
const MAX_NODES = 300;
const MAX_STAND_IN_CHARS = 2000;
const NO_VALUE = /^(hidden|password|checkbox|radio|submit|reset|button|image)$/;
/** Neither is in the text of a parsed document. */
const BETWEEN_PIECES = '\r';
const BEFORE_CONTENT = '\0';

interface Piece {
  text: string;
  parent: Element;
}

interface Holdings {
  pieces: Piece[];
  holders: Element[];
  /** All of it in one string, which is what a ref remembers. */
  written: string;
}

/** A row is read once for all its controls. The page cannot change before the running script has ended. */
let read: Map<Element, Holdings> | undefined;

function holdsContent(element: Element): boolean {
  if (element.localName === 'img') return !element.closest('button');
  return isField(element) && !NO_VALUE.test(element.type);
}

/** A picture that is loaded lazily has a stand-in until it is scrolled to. */
function pictureIn(image: Element): string | null {
  const source = image.getAttribute('data-src') ?? image.getAttribute('src');
  const standsIn = source?.startsWith('data:') && source.length < MAX_STAND_IN_CHARS;
  return image.getAttribute('alt') || (standsIn ? '' : source);
}

function contentOf(element: Element): string {
  const content = isField(element) ? element.value : pictureIn(element);
  return content?.slice(-MAX_RECORD_CHARS) ?? '';
}

function collect(record: Element): Holdings {
  const pieces: Piece[] = [];
  const holders: Element[] = [];
  let [chars, nodes] = [0, 0];
  const visit = (parent: Element): void => {
    // A framework may write "INV-" and "7" as two nodes.
    let run: Piece | undefined;
    for (
      let node = parent.firstChild;
      node && chars < MAX_RECORD_CHARS && nodes++ < MAX_NODES;
      node = node.nextSibling
    ) {
      if (node instanceof Element) {
        run = undefined;
        if (holdsContent(node)) holders.push(node);
        else visit(node);
      } else if (node instanceof Text) {
        const text = node.data.slice(0, MAX_RECORD_CHARS - chars);
        if (run) run.text += text;
        else if (text.trim() === '') continue;
        else {
          run = { text, parent };
          pieces.push(run);
        }
        chars += text.length;
      }
    }
  };
  visit(record);
  const text = pieces.map((piece) => piece.text).join(BETWEEN_PIECES);
  return { pieces, holders, written: [text, ...holders.map(contentOf)].join(BEFORE_CONTENT) };
}

export function holdingsOf(record: Element): Holdings {
  if (!read) {
    read = new Map();
    queueMicrotask(() => {
      read = undefined;
    });
  }
  const holdings = read.get(record) ?? collect(record);
  read.set(record, holdings);
  return holdings;
}

export function partsOf(written: string): { pieces: string[]; text: string; contents: string[] } {
  const [text = '', ...contents] = written.split(BEFORE_CONTENT);
  const pieces = text.split(BETWEEN_PIECES);
  return { pieces, text: pieces.join(''), contents };
}
