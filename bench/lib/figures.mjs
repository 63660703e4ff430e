export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function figure(value) {
  if (value === undefined) return '-';
  return Number.isInteger(value) || value >= 20 ? Math.round(value).toLocaleString('en') : value.toFixed(1);
}

export const times = (ratio) => (Number.isFinite(ratio) ? `${ratio.toFixed(2)}x` : '-');

/** A Markdown table that also lines up in a terminal. Columns that `isText` does not name hold figures. */
export function markdownTable(header, rows, isText = (column) => column === 0) {
  const widths = header.map((title, column) => Math.max(3, title.length, ...rows.map((row) => row[column].length)));
  const rule = widths.map((width, column) => (isText(column) ? '-'.repeat(width) : `${'-'.repeat(width - 1)}:`));
  const pad = (cell, column) => (isText(column) ? cell.padEnd(widths[column]) : cell.padStart(widths[column]));
  return [header, rule, ...rows].map((row) => `| ${row.map(pad).join(' | ')} |`).join('\n');
}

/** Resolves to `{ms, result}`. */
export async function stopwatch(work) {
  const start = performance.now();
  const result = await work();
  return { ms: performance.now() - start, result };
}
