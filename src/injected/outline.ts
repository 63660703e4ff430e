// The page as it was last drawn, and what has changed since.
import { printed } from '../core/snapshot-lines.ts';
import { type Changes, compare, type Entry, flatten } from './compare.ts';
import { fieldLine } from './compose.ts';
import { findHoverHosts } from './hints.ts';
import { type Block, type Item, visit } from './lines.ts';
import { countDisturbances, markStale, observe, takeDirt } from './mutations.ts';
import { isField } from './roles.ts';
import { closest } from './tree.ts';
import { drawAlone, OPEN_SURROUNDINGS, SMALL_PART, Walk } from './walk.ts';

export interface Printout {
  text: string;
  focusLine: number;
  /** The lines below which a child frame's own text goes. */
  frames: { frameId: string; line: number; depth: number }[];
}

/** Up to this many elements, drawing a whole page again is worth what it may find. */
const MODEST_PAGE = 5000;

const frameIds = new WeakMap<Element, string>();
const frameOwners = new Map<string, WeakRef<Element>>();
let blocks = new WeakMap<Element, Block>();
let root: Block | undefined;
let drawnAt: number | undefined;

export function learnFrame(owner: Element, frameId: string): void {
  frameIds.set(owner, frameId);
  frameOwners.set(frameId, new WeakRef(owner));
}

export const frameOwner = (frameId: string): Element | undefined => frameOwners.get(frameId)?.deref();
export const frameIdOf = (element: Element): string | undefined => frameIds.get(element);
export const isDrawn = (): boolean => root?.owner === document.documentElement;

export function shownFrames(): string[] {
  return [...frameOwners.keys()].filter((frameId) => {
    const owner = frameOwner(frameId);
    if (!owner?.isConnected) frameOwners.delete(frameId);
    const block = owner && blocks.get(owner);
    return block?.alive && block.items.length > 0;
  });
}

function liveBlockAround(element: Element): Block | undefined {
  const owner = closest(element, (candidate) => blocks.get(candidate)?.alive === true);
  return owner && blocks.get(owner);
}

/** Draws the whole page, which becomes what later changes are measured against. */
export function drawPage(urls = false): Item[] {
  observe(document);
  takeDirt();
  drawnAt = document.getAnimations().length === 0 ? countDisturbances() : undefined;
  if (!document.documentElement) return [];
  findHoverHosts();
  blocks = new WeakMap();
  root = {
    owner: document.documentElement,
    items: [],
    parent: undefined,
    around: OPEN_SURROUNDINGS,
    size: 0,
    alive: true,
  };
  blocks.set(root.owner, root);
  new Walk({ blocks, onShadowRoot: observe }).redraw(root, false);
  return urls ? drawAlone(root.owner, { urls }) : root.items;
}

/** The last drawing, if no node and no field has changed since. That no style has is for the driver to establish. */
export function undisturbedDrawing(): Item[] | undefined {
  if (!root || !isDrawn() || drawnAt !== countDisturbances()) return undefined;
  let same = true;
  visit(root.items, {
    line: ({ element, role, text }) => {
      if (role !== 'link' && isField(element)) same &&= fieldLine(element, role, false).text === text;
    },
  });
  return same ? root.items : undefined;
}

export const drawnSize = (): number => root?.size ?? 0;

/** Whether a redraw of the changed parts can miss something that an affordable redraw of the page would find. */
export const isWorthRedrawing = (): boolean => drawnSize() > SMALL_PART && drawnSize() <= MODEST_PAGE;

/** Has the surroundings of an element drawn again, as far as that is cheap. */
export function refreshAround(element: Element): void {
  if ((blocks.get(element)?.size ?? 0) <= SMALL_PART) markStale(element);
}

/** What a reader should be shown first: a modal dialog, else the first thing at or below the top of the viewport. */
function focusElement(): Element | undefined {
  const modals = [...document.querySelectorAll('dialog:modal,[aria-modal=true]')];
  const modal = modals.findLast((candidate) => blocks.get(candidate)?.alive);
  if (modal || scrollY === 0 || !root) return modal;
  let block = root;
  for (;;) {
    const children: Block[] = [];
    visit(block.items, { line: () => {}, block: (child) => children.push(child) < 0 });
    const next = children.find(({ owner, items }) => {
      if (items.length === 0 || owner.getBoundingClientRect().bottom <= 0) return false;
      return !/fixed|sticky/.test(getComputedStyle(owner).position);
    });
    if (!next) return block.owner;
    block = next;
    if (block.size < 12) return block.owner;
  }
}

export function print(items: Item[], whole: boolean): Printout {
  const lines: string[] = [];
  const frames: Printout['frames'] = [];
  const focus = whole ? focusElement() : undefined;
  let focusLine = 0;
  visit(items, {
    block: ({ owner }) => {
      if (owner === focus) focusLine = lines.length;
      return true;
    },
    line: ({ role, text, element }, depth) => {
      const frameId = role === 'iframe' && element ? frameIds.get(element) : undefined;
      if (frameId) frames.push({ frameId, line: lines.length, depth });
      lines.push(printed(text, depth));
    },
  });
  return { text: lines.join('\n'), focusLine, frames };
}

/** The part to draw again for a change at an element: the largest small part around it. */
function partAround(element: Element): Block | undefined {
  let part = element.isConnected ? liveBlockAround(element) : undefined;
  while (part?.parent && part.parent.size <= SMALL_PART) part = part.parent;
  return part;
}

const depthOf = (block: Block): number => (block.parent ? depthOf(block.parent) + 1 : 0);

/** Draws again only the parts that changed. A document that was never drawn is all new. */
export function takeChanges(): Changes {
  if (!isDrawn()) return compare([], flatten(drawPage(), new Set()));
  const { touched, stale } = takeDirt();
  const parts = new Set([...touched, ...stale].flatMap((element) => partAround(element) ?? []));
  const walk = new Walk({ blocks, stale, onShadowRoot: observe });
  const before: Entry[][] = [];
  const after: Entry[][] = [];
  for (const part of [...parts].sort((a, b) => depthOf(a) - depthOf(b))) {
    if (!part.alive) continue;
    const old = part.items;
    walk.reused.clear();
    walk.redraw(part, part.size > SMALL_PART);
    before.push(flatten(old, walk.reused, (replaced) => Object.assign(replaced, { alive: false })));
    after.push(flatten(part.items, walk.reused));
  }
  return compare(before.flat(), after.flat());
}
