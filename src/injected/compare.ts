// The difference between two drawings of the same parts of a page, in linear time.
import { type ChangedLine, REF, withoutRef } from '../core/snapshot-lines.ts';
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

const CONTEXT_LINES = 3;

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

/** A list that is drawn afresh gives new refs to look-alike controls. Only the unchanged text beside them tells them apart. */
function contextOf(after: Entry[], changed: Set<Entry>, removed: string[]): Map<Entry, string> {
  const lost = new Set(removed);
  const lostLooks = new Set(removed.filter((text) => REF.test(text)).map(withoutRef));
  const context = new Map<Entry, string>();
  let lead: Entry[] = [];
  let nameless: Line | undefined;
  for (const entry of after) {
    const { line } = entry;
    if (line && !line.element) {
      if (nameless && line.role === 'text') context.set(entry, nameless.text);
      lead = [...(/^(row|listitem)$/.test(line.role) ? [] : lead), entry].slice(-CONTEXT_LINES);
      nameless = undefined;
      continue;
    }
    const renewed = line && changed.has(entry) && !lost.has(line.text) && lostLooks.has(withoutRef(line.text));
    if (renewed) for (const before of lead) context.set(before, line.text);
    nameless = renewed && line.words === '' ? line : undefined;
    if (renewed || !line) lead = [];
  }
  return context;
}

/** The chosen lines, each indented only under those of its ancestors that are chosen too. */
function nested(entries: Entry[], changed: Set<Entry>, context: Map<Entry, string>): ChangedLine[] {
  const chosen = entries.filter((entry) => changed.has(entry) || context.has(entry));
  const lines: ChangedLine[] = [];
  let ancestors: number[] = [];
  let next = 0;
  for (const entry of entries) {
    if (!entry.line) continue;
    ancestors = ancestors.filter((depth) => depth < entry.depth);
    if (entry !== chosen[next]) continue;
    const holdsNext = (chosen[++next]?.depth ?? 0) > entry.depth;
    if (isBare(entry.line) && entry.line.children && !holdsNext) continue;
    const explains = changed.has(entry) ? undefined : context.get(entry);
    lines.push(explains ? [ancestors.length, entry.line.text, explains] : [ancestors.length, entry.line.text]);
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
  const changed = new Set(now.filter((entry) => entry.line && (span.has(entry) || !keptSet.has(entry))));
  const removed = old.flatMap((entry) =>
    entry.line && !stayedSet.has(entry) && !(isBare(entry.line) && entry.line.children) ? [entry.line.text] : [],
  );
  const context = removed.some((text) => REF.test(text)) ? contextOf(after, changed, removed) : new Map();
  return { added: nested(context.size > 0 ? after : now, changed, context), removed, reordered: moved.length > 0 };
}
