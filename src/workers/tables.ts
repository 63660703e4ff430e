const MAX_COLUMNS = 200;

export type Table = { caption: string; rows: string[][] };

/** Rows of equal length. A cell that spans rows or columns is repeated in each, so that a row can be read alone. */
export function gridOf(table: Element, textOf: (cell: Element) => string): string[][] {
  const lines = Array.from(table.querySelectorAll('tr'));
  const rows = lines.map((): (string | undefined)[] => []);
  for (const [at, line] of lines.entries()) {
    let column = 0;
    for (const cell of Array.from(line.childNodes).filter(isCell)) {
      while (rows[at]?.[column] !== undefined) column++;
      const span = (name: string): number => Number(cell.getAttribute(name)) || 1;
      const end = column + Math.max(1, Math.min(span('colspan'), MAX_COLUMNS - column));
      const text = textOf(cell);
      for (const row of rows.slice(at, at + span('rowspan'))) for (let to = column; to < end; to++) row[to] = text;
      column = end;
    }
  }
  const width = rows.reduce((widest, row) => Math.max(widest, row.length), 0);
  return rows.filter((row) => row.some(Boolean)).map((row) => Array.from({ length: width }, (_, at) => row[at] ?? ''));
}

function isCell(node: Node): node is Element {
  return node.nodeName === 'TD' || node.nodeName === 'TH';
}
