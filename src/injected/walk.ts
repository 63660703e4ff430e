// One pass over the drawn tree.
import { LIMITS } from '../core/limits.ts';
import { inert } from '../core/text.ts';
import { columnsSkippedBefore, forgetColumns } from './columns.ts';
import * as compose from './compose.ts';
import { Phrase } from './flow.ts';
import { Hint } from './hint-bits.ts';
import { hintsOf } from './hints.ts';
import { pictureOf } from './image-maps.ts';
import { forgetInks, showsText } from './ink.ts';
import { type Block, type Item, line, pushText, type Surroundings, topLines } from './lines.ts';
import { declaredName, forgetLabels, namesAnother } from './names.ts';
import { Refusal } from './refusal.ts';
import { CELLS, CONTAINERS, isControlRole, isField, isStyledInput, roleOf } from './roles.ts';
import { oneLine, scrollState } from './states.ts';
import { isElement, isText, shadowOf } from './tree.ts';
import { useOf } from './uses.ts';
import { isConcealed, isRendered, takesInputUnseen, UNDRAWN } from './visibility.ts';

/** Up to this many elements, a part of the page is drawn as a whole. Only such parts merge their lines. */
export const SMALL_PART = 400;

export const OPEN_SURROUNDINGS: Surroundings = {
  pointer: false,
  inControl: false,
  muted: false,
  preformatted: false,
  delegate: undefined,
};

const OPAQUE = new Set(['iframe', 'canvas', 'video', 'audio']);
const FIELD_TAGS = new Set(['input', 'select', 'textarea']);
const NOT_BLANK = /\S/;

export interface WalkOptions {
  urls?: boolean;
  allOptions?: boolean;
  /** Where to keep the blocks that are drawn. */
  blocks?: WeakMap<Element, Block>;
  /** With it, kept blocks are used again, except in and below these elements. */
  stale?: Set<Element>;
  onShadowRoot?(root: ShadowRoot): void;
}

export class Walk {
  readonly reused = new Set<Block>();
  readonly #options: WalkOptions;
  readonly #phrase = new Phrase();
  #items: Item[] = [];
  #block: Block | undefined;
  #visited = 0;
  #depth = 0;
  #mayReuse = false;

  constructor(options: WalkOptions) {
    this.#options = options;
    forgetLabels();
    forgetInks();
    forgetColumns();
  }

  /** Draws a block's element again, into that same block. */
  redraw(block: Block, reuse: boolean): void {
    const before = this.#visited;
    this.#mayReuse = reuse;
    this.#block = block;
    this.#items = [];
    this.#element(block.owner, block.around);
    this.#flush(block.around);
    block.items = this.#items;
    block.size = this.#visited - before;
  }

  #flush({ preformatted, inControl }: Surroundings): void {
    if (this.#phrase.isEmpty) return;
    const text = (preformatted ? oneLine : inert)(this.#phrase.take());
    const separates = text.length === 1 && this.#items.length > 0 && !inControl && '.,|·•»›'.includes(text);
    if (!separates) pushText(this.#items, text);
  }

  #element(element: Element, around: Surroundings): void {
    const tag = element.localName;
    if (tag === 'br') {
      this.#phrase.addApart(around.preformatted ? '\n' : ' ');
      return;
    }
    if (UNDRAWN.has(tag)) return;
    if (tag === 'area') {
      this.#area(element, around);
      return;
    }
    const isRoot = element === this.#block?.owner;
    const reuse = this.#mayReuse && !this.#options.stale?.has(element);
    if (reuse && !isRoot && this.#reuse(element, around)) return;
    if (++this.#visited > LIMITS.elements) {
      throw new Refusal(
        'LIMIT_EXCEEDED',
        `The page has over ${LIMITS.elements} elements. Snapshot a part of it with ref, which takes a CSS selector.`,
      );
    }
    const style = getComputedStyle(element);
    const { display } = style;
    if (display === 'none') return;
    this.#phrase.flow.enter(element, tag, isRoot);
    const role = roleOf(element, tag);
    const overflow = display === 'inline' ? 'visible' : style.overflow;
    const overlay = (FIELD_TAGS.has(tag) || role === 'textbox') && takesInputUnseen(element, style);
    const concealed =
      !overlay && display !== 'contents' && isConcealed(element, style, overflow !== 'visible', display);
    if (CELLS.has(role)) this.#holdColumns(element, columnsSkippedBefore(element) + Number(concealed));
    if (concealed) return;

    const inline = display.startsWith('inline') || display === 'contents' || display === 'ruby';
    const outer = { items: this.#items, block: this.#block, visited: this.#visited, mayReuse: this.#mayReuse };
    const keeps = !isRoot && !around.inControl && (role === 'iframe' || (!inline && display !== 'table-cell'));
    if (!inline || keeps) this.#flush(around);
    else if (display !== 'inline' && display !== 'contents') this.#phrase.addApart(' ');
    const block = keeps ? this.#openBlock(element, around) : undefined;
    this.#mayReuse = reuse;
    if (this.#depth++ < LIMITS.domDepth) this.#content(element, tag, role, style, inline, overflow, around);
    else this.#items.push(line('note', `note: content nested over ${LIMITS.domDepth} deep is left out`, ''));
    this.#depth--;
    this.#mayReuse = outer.mayReuse;
    if (!inline) this.#flush(tag === 'pre' ? { ...around, preformatted: true } : around);
    else if (display !== 'inline' && display !== 'contents') this.#phrase.addApart(' ');
    if (!block) return;
    block.size = this.#visited - outer.visited + 1;
    this.#items = outer.items;
    this.#block = outer.block;
  }

  #holdColumns(cell: Element, count: number): void {
    if (count > 0 && this.#inRow(cell)) this.#items.push(...Array.from({ length: count }, compose.emptyCell));
  }

  /** An area is never displayed itself. */
  #area(element: Element, around: Surroundings): void {
    if (!element.hasAttribute('href') || !pictureOf(element)) return;
    this.#flush(around);
    this.#items.push(compose.controlLine({ element, role: 'link', content: [], use: '', extra: '' }));
  }

  #openBlock(owner: Element, around: Surroundings): Block {
    const block = { owner, items: [], parent: this.#block, around, size: 0, alive: true };
    this.#options.blocks?.set(owner, block);
    this.#items.push(block);
    this.#items = block.items;
    this.#block = block;
    return block;
  }

  #reuse(element: Element, around: Surroundings): boolean {
    const kept = this.#options.blocks?.get(element);
    if (!kept?.alive) return false;
    this.#flush(around);
    kept.parent = this.#block;
    this.#visited += kept.size;
    this.#items.push(kept);
    this.reused.add(kept);
    return true;
  }

  #content(
    element: Element,
    tag: string,
    role: string,
    style: CSSStyleDeclaration,
    inline: boolean,
    overflow: string,
    around: Surroundings,
  ): void {
    if (role !== '' && (OPAQUE.has(role) || (FIELD_TAGS.has(tag) && isField(element)))) {
      const speck =
        role === 'iframe'
          ? element.clientHeight < 2
          : element.ariaHidden === 'true' && (element.clientWidth < 8 || element.clientHeight < 8);
      if (style.visibility !== 'visible' || speck) return;
      this.#flush(around);
      const all = this.#options.allOptions ?? false;
      this.#items.push(isField(element) ? compose.fieldLine(element, role, all) : compose.opaqueLine(element, role));
      return;
    }
    if (tag === 'label' && element instanceof HTMLLabelElement && isField(element.control)) {
      this.#label(element, element.control, style, around);
      return;
    }
    if (tag === 'label' && namesAnother(element)) {
      this.#children(element, tag, style, inline, { ...around, muted: true, pointer: true });
      return;
    }
    const { cursor } = style;
    const control = role !== '' && isControlRole(role);
    let use = control ? '' : useOf(element, tag, cursor, around);
    if ((control || use) && style.visibility !== 'visible') {
      this.#children(element, tag, style, inline, around);
      return;
    }
    let extra = overflow === 'visible' ? '' : scrollState(element, overflow);
    const pointer = cursor !== 'auto' && /^(pointer|grab|move)$/.test(cursor);
    const inside =
      control || use || tag === 'pre' || pointer !== around.pointer
        ? {
            pointer,
            inControl: around.inControl || (control && role !== 'treeitem' && role !== 'combobox'),
            muted: around.muted && !control,
            preformatted:
              around.preformatted || tag === 'pre' || (role === 'textbox' && style.whiteSpaceCollapse !== 'collapse'),
            delegate:
              use === 'clickable' && !pointer && hintsOf(element) & Hint.click
                ? element
                : use
                  ? undefined
                  : around.delegate,
          }
        : around;
    if (role === '' && use === '' && extra === '') {
      this.#children(element, tag, style, inline, inside);
      return;
    }

    this.#flush(around);
    const outer = this.#items;
    const before = this.#visited;
    const content: Item[] = [];
    this.#items = content;
    const picture = role === 'img' && style.visibility === 'visible' ? compose.pictureLine(element) : undefined;
    if (picture) content.push(picture);
    else this.#children(element, tag, style, inline, inside);
    this.#flush(inside);
    this.#items = outer;

    if (role === 'link' && this.#options.urls && element instanceof HTMLAnchorElement) {
      extra += ` [url=${JSON.stringify(inert(element.href))}]`;
    }
    const small = this.#visited - before < SMALL_PART;
    if (use && !this.#isWorthARef(use, role, content, small)) use = '';
    for (const item of this.#compose({ element, role, content, use, extra }, control, small)) outer.push(item);
  }

  /** A wrapper around other controls adds nothing, and neither does a listener on a large part of the page. */
  #isWorthARef(use: string, role: string, content: Item[], small: boolean): boolean {
    if (use === 'dropzone' || use === 'draggable') return true;
    if (!small) return false;
    const lines = topLines(role === 'row' ? compose.unwrapCells(content) : content);
    if (use === 'hoverable') return lines[0] !== undefined && !lines[0].element;
    if (use === 'delegated') return lines.length > 0 && lines.every((item) => !item.element);
    return lines.length === 0 || lines.some((item) => !item.element && item.words !== '');
  }

  #compose(found: compose.Found, control: boolean, small: boolean): Item[] {
    const { element, role, content, use, extra } = found;
    if (control) return [compose.controlLine(found)];
    if (CONTAINERS.has(role)) {
      const container = compose.containerLine(found);
      if (container) return [container];
    }
    if (role === 'row') return small ? compose.rowLines(found) : compose.unwrapCells(content);
    if (small && role === 'heading') return compose.headingLines(found);
    if (small && /^(listitem|alert|status|progressbar)$/.test(role) && use !== 'delegated')
      return compose.groupLines(found);
    if (extra) return [compose.containerLine({ ...found, role: 'region' }) ?? []].flat();
    if (use && (content.length > 0 || isRendered(element)) && element.getBoundingClientRect().height > 0) {
      const word = CELLS.has(role) && role !== 'cell' ? role : use === 'delegated' ? 'clickable' : use;
      return [compose.controlLine({ ...found, role: word })];
    }
    return CELLS.has(role) && this.#inRow(element) ? [compose.cellLine(found)] : content;
  }

  #inRow(cell: Element): boolean {
    if (cell === this.#block?.owner) return false;
    const parent = cell.parentElement;
    return parent !== null && (parent.localName === 'tr' || parent.closest('[role=row]') !== null);
  }

  /** A label's text is its field's name, and stands in for a checkbox that is itself not drawn. */
  #label(
    label: HTMLLabelElement,
    field: Parameters<typeof compose.fieldLine>[0],
    style: CSSStyleDeclaration,
    around: Surroundings,
  ): void {
    if (style.visibility !== 'visible') return;
    const drawn = isRendered(field);
    const muted =
      (drawn || isStyledInput(field)) && (declaredName(field) === '' || field.hasAttribute('aria-labelledby'));
    this.#flush(around);
    const start = this.#items.length;
    this.#children(label, 'label', style, false, { ...around, muted, pointer: true, delegate: undefined });
    this.#flush(around);
    const missing = label.contains(field)
      ? !topLines(this.#items.slice(start)).some((item) => item.element === field)
      : !drawn;
    if (missing && isStyledInput(field)) this.#items.splice(start, 0, compose.fieldLine(field, roleOf(field), false));
  }

  #children(element: Element, tag: string, style: CSSStyleDeclaration, inline: boolean, around: Surroundings): void {
    const shadow = shadowOf(element);
    if (shadow) this.#options.onShadowRoot?.(shadow);
    if (!inline && tag !== 'td' && style.contentVisibility === 'hidden') return;
    if (tag === 'details' && !element.hasAttribute('open')) {
      const summary = element.querySelector(':scope > summary');
      if (summary) this.#element(summary, around);
      return;
    }
    const assigned = tag === 'slot' && element instanceof HTMLSlotElement ? element.assignedNodes() : undefined;
    const slotted = assigned?.length ? assigned : undefined;
    let readable: boolean | undefined;
    let index = 0;
    let node: Node | null | undefined = slotted ? slotted[0] : (shadow ?? element).firstChild;
    for (; node; node = slotted ? slotted[++index] : node.nextSibling) {
      if (isElement(node)) {
        this.#element(node, around);
      } else if (isText(node) && !around.muted) {
        const { data } = node;
        if (!NOT_BLANK.test(data)) {
          if (!this.#phrase.isEmpty) this.#phrase.addApart(data);
          continue;
        }
        readable ??= showsText(element, style, !inline);
        if (readable) this.#phrase.add(node, data, element, style);
      }
    }
  }
}

/** Draws one element by itself, leaving what is remembered of the page as it is. */
export function drawAlone(owner: Element, options: WalkOptions = {}, around: Surroundings = OPEN_SURROUNDINGS): Item[] {
  const block: Block = { owner, items: [], parent: undefined, around, size: 0, alive: true };
  new Walk(options).redraw(block, false);
  return block.items;
}
