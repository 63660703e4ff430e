import { z } from 'zod';
import { parseTarget } from '../../core/targets.ts';
import { plural } from '../../core/text.ts';
import { ownTurn } from '../../core/turns.ts';
import { visibleHtml } from '../../drivers/cdp/content.ts';
import { requireCdp } from '../../drivers/cdp/page.ts';
import type { Secrets } from '../../policy/secrets.ts';
import { inWorker } from '../../workers/pool.ts';
import type { Table } from '../../workers/tables.ts';
import { defineTool } from '../tool.ts';
import { number, onPage, optional, pageId, word } from './common.ts';
import { toCsv } from './csv.ts';
import { type Paging, paginate, pagingFields, renderPaging } from './paging.ts';
import { newsFields, renderNews } from './receipt.ts';

const ROWS_PER_TURN = 200;

/** Parts are made of whole lines, so a line that no part could hold is broken, at a space where there is one. */
function fitted(line: string, maxChars: number): string {
  const pieces: string[] = [];
  let at = 0;
  while (line.length - at > maxChars) {
    const window = line.slice(at, at + maxChars);
    const piece = window.slice(0, window.lastIndexOf(' ') + 1 || undefined).replace(/(?<=.)[\ud800-\udbff]$/s, '');
    pieces.push(piece);
    at += piece.length;
  }
  return at === 0 ? line : [...pieces, line.slice(at)].join('\n');
}

/** Again, since conversion joins text that tags had split. */
async function redacted(tables: Table[], secrets: Secrets): Promise<Table[]> {
  const clean: Table[] = [];
  for (const table of tables) {
    const rows: string[][] = [];
    for (let at = 0; at < table.rows.length; at += ROWS_PER_TURN) {
      await ownTurn();
      rows.push(...secrets.redactJson(table.rows.slice(at, at + ROWS_PER_TURN)));
    }
    clean.push({ caption: secrets.redact(table.caption), rows });
  }
  return clean;
}

const headingOf = ({ caption, rows }: Table, index: number): string =>
  `Table ${index + 1}${caption ? ` ${JSON.stringify(caption)}` : ''}, ${plural(rows.length, 'row')}`;

/** One JSON array a row, and where in the text each row lies. */
function printTables(tables: Table[], maxChars: number): { text: string; spans: [start: number, end: number][][] } {
  let text = '';
  const add = (line: string): [number, number] => {
    const start = text.length;
    text += `${fitted(line, maxChars)}\n`;
    return [start, text.length - 1];
  };
  const spans = tables.map((table, index) => {
    add(headingOf(table, index));
    return table.rows.map((row) => add(JSON.stringify(row)));
  });
  return { text: text.slice(0, -1), spans };
}

/** The rows that the part shows in full. */
function tablesIn(part: Paging & { text: string }, tables: Table[], spans: [number, number][][]): Table[] {
  const from = part.offset ?? 0;
  const isShown = ([start, end] = [-1, 0]): boolean => start >= from && end <= from + part.text.length;
  return tables
    .map(({ caption, rows }, index) => ({ caption, rows: rows.filter((_, row) => isShown(spans[index]?.[row])) }))
    .filter(({ rows }) => rows.length > 0);
}

export const readTool = defineTool({
  name: 'browser_read',
  description:
    "The page's main content, or one ref, as Markdown; or its tables as rows. csv saves the tables to a file instead.",
  effect: 'read',
  input: z.strictObject({
    pageId,
    ref: optional(z.string()),
    format: optional(word(['markdown', 'tables', 'csv'])),
    offset: optional(number(z.int().min(0))),
  }),
  output: () =>
    z.object({
      ...newsFields(),
      ...pagingFields(),
      url: z.string(),
      title: z.string(),
      content: z.string(),
      tables: z.array(z.object({ caption: z.string(), rows: z.array(z.array(z.string())) })).optional(),
      path: z.string().optional(),
    }),
  run({ pageId, ref, format = 'markdown', offset = 0 }, call) {
    const { runtime } = call;
    const { secrets } = runtime.rules;
    const maxChars = runtime.config.snapshotMaxChars;
    const part = ref ? parseTarget(ref) : format === 'markdown' ? 'main' : 'all';
    return onPage(call, { pageId, kind: 'look' }, async (driver, operation) => {
      const html = await visibleHtml(requireCdp(driver, 'browser_read').visit(operation), part);
      const facts = { url: driver.url, title: driver.title };
      if (format === 'markdown') {
        const lines = secrets.redact(await inWorker('markdown', html, operation.signal)).split('\n');
        const whole = lines.map((line) => fitted(line, maxChars)).join('\n');
        const { text, ...paging } = await paginate(runtime, whole, offset, 'md');
        return { ...facts, ...paging, content: text };
      }
      const tables = await redacted(await inWorker('tables', html, operation.signal), secrets);
      if (format === 'csv') {
        const { text, ...paging } = await paginate(runtime, tables.map(headingOf).join('\n'), offset, 'txt');
        const path = tables.length > 0 ? await runtime.artifacts.save('table', 'csv', toCsv(tables)) : undefined;
        return { ...facts, ...paging, content: text, path };
      }
      const printed = printTables(tables, maxChars);
      const shown = await paginate(runtime, printed.text, offset, 'txt');
      const { text, ...paging } = shown;
      return { ...facts, ...paging, content: text, tables: tablesIn(shown, tables, printed.spans) };
    });
  },
  render(value, { format = 'markdown' }) {
    const empty = format === 'markdown' ? 'No text is shown there.' : 'No table is shown there.';
    return [
      `${value.url} ${JSON.stringify(value.title)}`,
      ...renderNews(value, value.url),
      value.totalChars === 0 ? empty : value.content,
      ...renderPaging(value),
      ...(value.path ? [`Saved ${value.path}`] : []),
    ].join('\n');
  },
});
