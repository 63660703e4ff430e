// The tasks of the worker pool. Each takes one argument.
import type { Table } from './tables.ts';

export { type Match, matches } from './matches.ts';

export async function markdown(html: string): Promise<string> {
  return (await import('./markdown.ts')).toMarkdown(html);
}

export async function tables(html: string): Promise<Table[]> {
  return (await import('./markdown.ts')).toTables(html);
}
