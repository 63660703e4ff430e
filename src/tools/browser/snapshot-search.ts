const indentOf = (line: string): number => line.indexOf('-');
const MAX_CHILDREN_SHOWN = 12;
const MAX_ITEM_LINES = 8;

/** The numbers of the first `limit` lines that are nested in a line. */
function linesUnder(lines: string[], index: number, limit: number): number[] {
  const indent = indentOf(lines[index] ?? '');
  const under: number[] = [];
  for (let at = index + 1; under.length < limit && indentOf(lines[at] ?? '') > indent; at++) under.push(at);
  return under;
}

/** The lines that hold the text in any case, each with the lines that it is under, those under it and its neighbours. */
export function findLines(text: string, query: string): { text: string; matches: number } {
  const wanted = query.trim().replace(/\s+/g, ' ').toLowerCase();
  const escaped = JSON.stringify(wanted).slice(1, -1);
  const lines = text.split('\n');
  const kept = new Set<number>();
  const ancestors: number[] = [];
  let matches = 0;
  for (const [index, line] of lines.entries()) {
    const indent = indentOf(line);
    while (ancestors.length > 0 && indentOf(lines[ancestors.at(-1) ?? 0] ?? '') >= indent) ancestors.pop();
    const folded = line.toLowerCase();
    if (folded.includes(wanted) || folded.includes(escaped)) {
      matches++;
      for (const at of [...ancestors, index, ...linesUnder(lines, index, MAX_CHILDREN_SHOWN)]) kept.add(at);
      // A short list item is shown whole: its controls would otherwise seem to be missing.
      const parent = ancestors.at(-1);
      if (parent !== undefined && /^\s*- listitem/.test(lines[parent] ?? '')) {
        const under = linesUnder(lines, parent, MAX_ITEM_LINES + 1);
        if (under.length <= MAX_ITEM_LINES) for (const at of under) kept.add(at);
      }
      // What a piece of text is about, or a control for, is usually next to it.
      for (const at of [index - 1, index + 1])
        if (indentOf(lines[at] ?? '') === indent && !/^\s*- row/.test(line)) kept.add(at);
    }
    ancestors.push(index);
  }
  const shown = [...kept].sort((a, b) => a - b).map((index) => lines[index]);
  return { text: shown.join('\n'), matches };
}
