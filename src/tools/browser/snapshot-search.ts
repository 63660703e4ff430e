const indentOf = (line: string): number => line.indexOf('-');
const MAX_CHILDREN_SHOWN = 12;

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
      for (const at of [...ancestors, index]) kept.add(at);
      for (let at = index + 1; at <= index + MAX_CHILDREN_SHOWN && indentOf(lines[at] ?? '') > indent; at++)
        kept.add(at);
      // What a piece of text is about, or a control for, is usually next to it.
      for (const at of [index - 1, index + 1])
        if (indentOf(lines[at] ?? '') === indent && !/^\s*- row/.test(line)) kept.add(at);
    }
    ancestors.push(index);
  }
  const shown = [...kept].sort((a, b) => a - b).map((index) => lines[index]);
  return { text: shown.join('\n'), matches };
}
