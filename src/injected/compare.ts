// The difference between two drawings of the same parts of a page, in linear time.
import type { ChangedLine } from '../core/snapshot-lines.ts';
import { type Block, type Item, type Line, topLines, visit } from './lines.ts';

export interface Changes {
  added: ChangedLine[];
  removed: string[];
  /** Some of the added lines were there before, in another order. */
  reordered?: boolean;
}

/** A line, or a block that was not drawn again and only holds its place. */
export interface Entry {
  key: string | Block;
  line?: Line;
  depth: number;
}

const isBare = ({ words, element }: Line): boolean => words === '' && !element;

export function flatten(items: Item[], reused: Set<Block>, onBlock?: (block: Block) => void): Entry[] {
  const entries: Entry[] = [];
  visit(items, {
    // A row with no text of its own is known by what it starts with.
    line: (line, depth) =>
      void entries.push({
        key: isBare(line) ? line.text + topLines(line.children ?? [])[0]?.text : line.text,
        line,
        depth,
      }),
    block(block) {
      if (reused.has(block)) entries.push({ key: block, depth: 0 });
      else onBlock?.(block);
      return !reused.has(block);
    },
  });
  return entries;
}

/** The entries that have a twin among the others, each twin serving once. */
function shared(entries: Entry[], others: Entry[]): Entry[] {
  const twins = new Map<Entry['key'], number>();
  for (const { key } of others) twins.set(key, (twins.get(key) ?? 0) + 1);
  return entries.filter(({ key }) => {
    const left = twins.get(key) ?? 0;
    twins.set(key, left - 1);
    return left > 0;
  });
}

/** Lines that occur more than once cannot be followed, so only the others show whether the order has changed. */
function unique(entries: Entry[], all: Entry[]): Entry[] {
  const counts = new Map<Entry['key'], number>();
  for (const { key } of all) counts.set(key, (counts.get(key) ?? 0) + 1);
  return entries.filter(({ key }) => counts.get(key) === 2);
}

/** The chosen lines, each indented only under those of its ancestors that are chosen too. */
function nested(entries: Entry[], chosen: (entry: Entry) => boolean): ChangedLine[] {
  const lines: ChangedLine[] = [];
  let ancestors: number[] = [];
  for (const entry of entries) {
    if (!entry.line) continue;
    ancestors = ancestors.filter((depth) => depth < entry.depth);
    if (!chosen(entry)) continue;
    lines.push([ancestors.length, entry.line.text]);
    ancestors.push(entry.depth);
  }
  return lines;
}

export function compare(before: Entry[], after: Entry[]): Changes {
  let [start, fromEnd] = [0, 0];
  const shorter = Math.min(before.length, after.length);
  while (start < shorter && before[start]?.key === after[start]?.key) start++;
  while (start + fromEnd < shorter && before.at(-1 - fromEnd)?.key === after.at(-1 - fromEnd)?.key) fromEnd++;
  const old = before.slice(start, before.length - fromEnd);
  const now = after.slice(start, after.length - fromEnd);

  const [stayed, kept] = [shared(old, now), shared(now, old)];
  const oldOrder = unique(stayed, [...old, ...now]);
  const moved = unique(kept, [...old, ...now]).filter(({ key }, index) => key !== oldOrder[index]?.key);
  const [first, last] = [moved[0], moved.at(-1)];
  const span = new Set(first && last ? now.slice(now.indexOf(first), now.indexOf(last) + 1) : []);
  const [stayedSet, keptSet] = [new Set(stayed), new Set(kept)];
  return {
    added: nested(now, (entry) => span.has(entry) || !keptSet.has(entry)),
    removed: old.flatMap((entry) =>
      entry.line && !stayedSet.has(entry) && !(isBare(entry.line) && entry.line.children) ? [entry.line.text] : [],
    ),
    reordered: moved.length > 0,
  };
}
