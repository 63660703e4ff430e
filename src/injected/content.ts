// What a person can see of a document, as plain HTML: a few tags, no script, no style, and all text escaped.
import { LIMITS } from '../core/limits.ts';
import type { Target } from '../core/steps.ts';
import { inert } from '../core/text.ts';
import { Flow } from './flow.ts';
import { forgetInks, showsText } from './ink.ts';
import { frameIdOf } from './outline.ts';
import { isPassword } from './passwords.ts';
import { Refusal } from './refusal.ts';
import { CELLS, type Field, isEditingHost, isField, roleOf } from './roles.ts';
import { fieldValue } from './states.ts';
import { resolve } from './targets.ts';
import { allElements, childrenOf, closest, contains, parentOf } from './tree.ts';
import { isConcealed, UNDRAWN } from './visibility.ts';

const MEDIA = /^(canvas|video|audio)$/;
const KEPT = /^(h[1-6]|ul|li|blockquote|code)$/;
const RENAMED = new Map(Object.entries({ strong: 'b', b: 'b', em: 'i', i: 'i', kbd: 'code', menu: 'ul' }));
const TABLES = 'table,[role=table],[role=grid],[role=treegrid]';
const FURNITURE = 'nav,[role=navigation],[role=banner],[role=contentinfo],:is(header,footer):not(article *,section *)';
/** The converter's time grows with the square of the number of siblings, so long runs of them are grouped. */
const GROUP_SIZE = 100;
const MAX_CHARS = 16_000_000;

interface Within {
  /** `rows` is inside a table and outside its cells, where the HTML parser allows no other tag. */
  table?: 'rows' | 'cell';
  pre?: boolean;
}

const isUnread = (tag: string): boolean => UNDRAWN.has(tag) || MEDIA.test(tag);

function escaped(text: string): string {
  if (!/[^\s -!#-%'-;?-~]/.test(text)) return text;
  return text.replace(/\S+/g, inert).replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);
}

function isHidden(element: Element, style: CSSStyleDeclaration): boolean {
  const { display } = style;
  if (display === 'none') return true;
  return display !== 'contents' && isConcealed(element, style, display !== 'inline' && style.overflow !== 'visible');
}

function drawnChildren(element: Element, style: CSSStyleDeclaration): Iterable<Node> {
  if (element.localName === 'details' && !element.hasAttribute('open'))
    return [...element.children].filter(({ localName }) => localName === 'summary').slice(0, 1);
  return style.contentVisibility === 'hidden' ? [] : childrenOf(element);
}

/** Whether a walk down from the root would come to it. */
function isReached(element: Element): boolean {
  return !closest(element, (link) => {
    const parent = parentOf(link);
    if (isUnread(link.localName) || isHidden(link, getComputedStyle(link))) return true;
    return parent !== undefined && ![...drawnChildren(parent, getComputedStyle(parent))].includes(link);
  });
}

function fieldText(field: Field): string {
  if (field instanceof HTMLInputElement && /^(checkbox|radio)$/.test(field.type)) return field.checked ? '☑' : '☐';
  return escaped(fieldValue(field));
}

/** A table that only places things on the page is read as text. */
function holdsData(table: Element): boolean {
  if (/presentation|none/.test(table.getAttribute('role') ?? '')) return false;
  if (!(table instanceof HTMLTableElement) || table.querySelector(':scope > caption, :scope > * > tr > th'))
    return true;
  return table.querySelector(TABLES) === null && (table.rows.length > 1 || (table.rows[0]?.cells.length ?? 0) > 1);
}

function spansOf(cell: Element): string {
  const native = cell instanceof HTMLTableCellElement;
  const columns = native ? cell.colSpan : Number(cell.ariaColSpan);
  const rows = native ? cell.rowSpan : Number(cell.ariaRowSpan);
  return (columns > 1 ? ` colspan="${columns}"` : '') + (rows > 1 ? ` rowspan="${rows}"` : '');
}

function grouped(parts: string[]): string {
  if (parts.length <= GROUP_SIZE) return parts.join('');
  let run = 0;
  const marked = parts.map((part) => {
    if (++run < GROUP_SIZE || !/^<(div|h\d|table|pre)\b/.test(part)) return part;
    run = 0;
    return `</div><div>${part}`;
  });
  return `<div>${marked.join('')}</div>`;
}

class Writer {
  readonly #leftOut: string | undefined;
  readonly #flow = new Flow();
  #elements = 0;
  #chars = 0;
  #depth = 0;

  /** `leftOut` is a selector. */
  constructor(leftOut?: string) {
    this.#leftOut = leftOut;
    forgetInks();
  }

  element(element: Element, within: Within = {}): string {
    const tag = element.localName;
    if (isUnread(tag) || (this.#leftOut && element.matches(this.#leftOut))) return '';
    if (++this.#elements > LIMITS.elements || this.#chars > MAX_CHARS)
      throw new Refusal('LIMIT_EXCEEDED', 'The page is too large to read at once. Give a ref or a CSS selector.');
    this.#flow.enter(element, tag, this.#depth === 0);
    const style = getComputedStyle(element);
    const role = roleOf(element, tag);
    const isCell = within.table === 'rows' && CELLS.has(role);
    // A cell that keeps its place in the row keeps its column, too.
    if (isHidden(element, style)) return isCell && style.display !== 'none' ? '<td></td>' : '';
    const leaf = this.#leaf(element, role, within);
    if (leaf !== undefined) {
      this.#flow.part();
      return style.visibility === 'visible' ? leaf : '';
    }
    if (this.#depth >= LIMITS.domDepth) return `(content nested over ${LIMITS.domDepth} deep is left out)`;

    const inner = (changes?: Within): string[] => this.#children(element, style, { ...within, ...changes });
    if (isCell) return `<td${spansOf(element)}>${inner({ table: 'cell' }).join('')}</td>`;
    if (within.table === 'rows') {
      if (tag === 'caption') return `<caption>${inner({ table: 'cell' }).join('')}</caption>`;
      return role === 'row' ? `<tr>${inner().join('')}</tr>` : inner().join('');
    }
    const inline = /^(inline|contents|ruby)/.test(style.display);
    if (within.pre)
      return inner()
        .join('')
        .replace(/\n?$/, inline ? '$&' : '\n');
    if (!within.table && /^(table|grid|treegrid)$/.test(role) && holdsData(element))
      return `<table>${inner({ table: 'rows' }).join('')}</table>`;
    if (tag === 'pre' && !within.table) {
      const classes = `${element.className} ${element.firstElementChild?.className}`;
      const language = /\blang(?:uage)?-([\w+#-]{1,20})/.exec(classes)?.[1] ?? '';
      return `<pre><code class="language-${language}">${inner({ pre: true }).join('')}</code></pre>`;
    }
    return this.#wrap(element, role, inner(), inline ? style.display : 'block');
  }

  /** Undefined for an element whose content is to be read. */
  #leaf(element: Element, role: string, within: Within): string | undefined {
    const tag = element.localName;
    if (tag === 'br') return within.pre ? '\n' : '<br>';
    if (tag === 'hr') return '<hr>';
    if (isField(element)) return ` ${fieldText(element)} `;
    if (element.hasAttribute('contenteditable') && isEditingHost(element) && isPassword(element)) return ' [hidden] ';
    if (role === 'iframe') return element.clientHeight < 2 ? '' : `<frame ${frameIdOf(element) ?? ''}>`;
    if (tag !== 'img') return undefined;
    const alt = inert(element.getAttribute('alt') ?? '');
    return alt && element.clientHeight > 1 ? `<img alt="${escaped(alt)}">` : '';
  }

  #wrap(element: Element, role: string, parts: string[], display: string): string {
    if (parts.length === 0) return '';
    const tag = element.localName;
    const joined = (): string => parts.join('');
    if (element instanceof HTMLAnchorElement && /^(https?|mailto|tel):/.test(element.href)) {
      const local = element.getAttribute('href')?.startsWith('#') && !/^#[/!]/.test(element.hash);
      const link = local ? joined() : `<a href="${escaped(element.href)}">${joined()}</a>`;
      return display === 'block' ? `<div>${link}</div>` : display === 'inline' ? link : ` ${link} `;
    }
    if (element instanceof HTMLOListElement) return `<ol start="${element.start}">${joined()}</ol>`;
    const level = role === 'heading' && !KEPT.test(tag) && `h${/^[1-6]$/.exec(element.ariaLevel ?? '')?.[0] ?? 2}`;
    const name = level || (KEPT.test(tag) ? tag : RENAMED.get(tag));
    if (name) return `<${name}>${joined()}</${name}>`;
    if (display !== 'block') return display.startsWith('inline-') ? ` ${joined()} ` : joined();
    const [only = '', ...others] = parts.filter((part) => part.trim());
    return others.length === 0 && /^<(div|table)>/.test(only) && only.endsWith('>')
      ? only
      : `<div>${grouped(parts)}</div>`;
  }

  #children(element: Element, style: CSSStyleDeclaration, within: Within): string[] {
    const parts: string[] = [];
    let readable: boolean | undefined;
    const { display } = style;
    const isBlock = !/^(inline|contents|ruby)/.test(display);
    const standsApart = display !== 'inline' && display !== 'contents';
    if (standsApart) this.#flow.endLine();
    this.#depth++;
    for (const node of drawnChildren(element, style)) {
      if (node instanceof Element) {
        const part = this.element(node, within);
        if (part) parts.push(part);
      } else if (node instanceof Text && !/\S/.test(node.data)) {
        this.#flow.part();
        if (within.table !== 'rows') parts.push(within.pre ? node.data : ' ');
      } else if (node instanceof Text) {
        readable ??= showsText(element, style, isBlock);
        if (!readable) continue;
        this.#chars += node.length;
        parts.push(this.#text(node, element, style, within));
      }
    }
    this.#depth--;
    if (standsApart) this.#flow.endLine();
    return parts;
  }

  #text(node: Text, parent: Element, style: CSSStyleDeclaration, within: Within): string {
    const { data } = node;
    const joint = this.#flow.jointBefore(node, data);
    const text = escaped(data);
    if (within.pre) return joint + text;
    const lines = text.includes('\n') && style.whiteSpace.startsWith('pre') ? text.replaceAll('\n', '<br>') : text;
    return this.#flow.isStruck(data, parent, style) ? `<del>${joint}${lines}</del>` : joint + lines;
  }
}

const holdsSomething = (html: string): boolean => /<frame |(^|>)\s*[^\s<]/.test(html);

/** The page's `main` and any dialog over it, else the page without its navigation, header and footer. */
function mainContent(root: Element): string {
  const parts = [...allElements(document)].filter(
    (element) => element.matches('main,[role=main],dialog:modal,[aria-modal=true]') && isReached(element),
  );
  const outermost = parts.filter((part) => !parts.some((other) => other !== part && contains(other, part)));
  const mains = outermost.filter((part) => roleOf(part) === 'main');
  const write = (elements: Element[]): string => elements.map((part) => new Writer().element(part)).join('<hr>');
  const main = write(mains);
  if (holdsSomething(main))
    return [write(outermost.filter((part) => !mains.includes(part))), main].filter(Boolean).join('<hr>');
  const body = new Writer(FURNITURE).element(root);
  return holdsSomething(body) ? body : write([root]);
}

export const contentMethods = {
  /** A child frame is written as `<frame ID>`, for the driver to fill in. */
  visibleHtml(part: Target | 'main' | 'all'): string {
    const root = typeof part === 'object' ? resolve(part) : document.documentElement;
    if (!root || !isReached(root)) return '';
    if (part === 'main') return mainContent(root);
    const rows = /^(thead|tbody|tfoot)$/.test(root.localName) || roleOf(root) === 'row';
    return rows ? `<table>${new Writer().element(root, { table: 'rows' })}</table>` : new Writer().element(root);
  },
};
