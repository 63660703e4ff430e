// The columns of a table that have no cell of their own in a row, because another cell spans them.

const MAX_SPAN = 50;

let sections = new WeakMap<Element, Map<Element, number>>();

export function forgetColumns(): void {
  sections = new WeakMap();
}

function skipsIn(section: Element): Map<Element, number> {
  const skips = new Map<Element, number>();
  if (!(section instanceof HTMLTableSectionElement) || !section.querySelector('[colspan],[rowspan]')) return skips;
  const coveredUntilRow: number[] = [];
  for (const [at, row] of [...section.rows].entries()) {
    let [column, written] = [0, 0];
    for (const cell of row.cells) {
      if (!cell.checkVisibility()) continue;
      while ((coveredUntilRow[column] ?? 0) > at) column++;
      if (column > written) skips.set(cell, column - written);
      written = column + 1;
      const end = column + Math.min(cell.colSpan, MAX_SPAN);
      for (; column < end; column++) coveredUntilRow[column] = at + (cell.rowSpan || Number.POSITIVE_INFINITY);
    }
  }
  return skips;
}

/** How many such columns lie between a cell and the one before it. */
export function columnsSkippedBefore(cell: Element): number {
  const section = cell.parentElement?.parentElement;
  if (!section) return 0;
  let skips = sections.get(section);
  if (!skips) {
    skips = skipsIn(section);
    sections.set(section, skips);
  }
  return skips.get(cell) ?? 0;
}
