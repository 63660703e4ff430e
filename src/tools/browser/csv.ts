import type { Table } from '../../workers/tables.ts';

/** A spreadsheet runs such a cell. One without letters, such as -1,200.50 or +44 20 7946, can call nothing. */
const FORMULA = /^\s*[=+\-@].*[a-z]/is;

function field(cell: string): string {
  const text = FORMULA.test(cell) ? `'${cell}` : cell;
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** An empty line stands between tables. The last row is ended too, so that the files of a paged table can be joined. */
export function toCsv(tables: Table[]): string {
  return tables.map(({ rows }) => rows.map((row) => `${row.map(field).join(',')}\n`).join('')).join('\n');
}
