// Reads of the page's text, and scripts.

import { z } from 'zod';
import { BrowserError } from '../../../../core/errors.ts';
import { LIMITS } from '../../../../core/limits.ts';
import { literal } from '../../../../core/text.ts';
import { visibleHtml } from '../../../../drivers/cdp/content.ts';
import type { Visit } from '../../../../drivers/cdp/visit.ts';
import { findMatches, inWorker } from '../../../../workers/pool.ts';
import { readUpload } from '../../workspace-files.ts';
import { bounded, count, filled, flag, method, milliseconds, number, text } from '../method.ts';
import { newsOf } from '../receipt.ts';
import { runScript, withVars } from '../script.ts';
import { frame, type Named, scopeOf, selector } from '../targets.ts';
import type { Turn } from '../turn.ts';

const MAX_CHARS = 20_000;
const MAX_LINKS = 200;
const MAX_MATCHES_COUNTED = 10_000;
const PREVIEW_ROWS = 3;
const LINK = /(?<!\\)\[((?:[^\]\\\n]|\\.){0,500})\]\(((?:[^)\\\s]|\\.){0,2500})\)/g;
const part = { selector: selector.optional(), frame, nth: count.optional() };

export async function visibleText(visit: Visit, named: Named): Promise<string> {
  const scope = scopeOf(visit, named) ?? { selector: ':root' };
  const whole = await (await visit.locate(scope)).world.call('dsbContent', scope, 'text');
  return visit.page.setting.rules.secrets.redact(whole);
}

const htmlOf = (turn: Turn, named: Named): Promise<string> =>
  turn.visit((visit) => visibleHtml(visit, scopeOf(visit, named) ?? 'all'));

async function markdownOf(turn: Turn, named: Named): Promise<{ markdown: string; links: object[] }> {
  const markdown = await inWorker('markdown', await htmlOf(turn, named), turn.caller.signal);
  const plain = (escaped = ''): string => escaped.replace(/\\(.)/g, '$1');
  const links = [...markdown.matchAll(LINK)]
    .slice(0, MAX_LINKS)
    .map(([, text, href]) => ({ text: plain(text), href: plain(href) }));
  return { markdown, links };
}

export const contentMethods = {
  extract_markdown: method(
    { ...part, includeLinks: flag.default(false), maxChars: count.default(MAX_CHARS) },
    async (params, turn) => {
      const { markdown, links } = await markdownOf(turn, params);
      const { text, ...extent } = bounded(markdown, params.maxChars);
      const { url, title } = turn.tab?.page ?? {};
      return {
        markdown: text,
        ...extent,
        source: params.selector ?? 'body',
        url,
        title,
        links: params.includeLinks ? links : undefined,
      };
    },
  ),
  extract_structured_data: method(
    { query: text.optional(), extractLinks: flag.default(false) },
    async ({ query, extractLinks }, turn) => {
      const { markdown, links } = await markdownOf(turn, {});
      return {
        query,
        ...bounded(markdown.replace(LINK, '$1'), MAX_CHARS),
        limit: MAX_CHARS,
        links: extractLinks ? links : undefined,
      };
    },
  ),
  list_tables: method({ frame }, (params, turn) =>
    turn.read(async (visit) => {
      const { world } = await visit.locate(scopeOf(visit, params));
      const tables = (await world.call('dsbTables', PREVIEW_ROWS)).map((table) => ({
        ...table,
        selector: `table >> nth=${table.index}`,
      }));
      return { count: tables.length, tables };
    }),
  ),
  find_text: method(
    {
      ...part,
      text: filled,
      regex: flag.default(false),
      contextChars: number(z.int().min(0).max(2000)).default(80),
      maxMatches: number(z.int().min(0).max(1000)).default(20),
    },
    async (params, turn) => {
      const { contextChars, maxMatches } = params;
      const whole = await turn.read((visit) => visibleText(visit, params));
      const pattern = params.regex ? params.text : literal(params.text);
      const found = await findMatches(
        { pattern, flags: 'm', texts: [whole], limit: MAX_MATCHES_COUNTED },
        turn.caller.signal,
      );
      let [line, counted] = [1, 0];
      const matches = found.slice(0, maxMatches).map(({ index, match }) => {
        line += whole.slice(counted, index).split('\n').length - 1;
        counted = index;
        const end = index + match.length;
        return {
          index,
          line,
          match,
          before: whole.slice(Math.max(0, index - contextChars), index),
          after: whole.slice(end, end + contextChars),
        };
      });
      return { matchCount: found.length, returned: matches.length, truncated: matches.length < found.length, matches };
    },
  ),
  execute_js: method(
    {
      body: filled.optional(),
      bodyFile: filled.optional(),
      vars: z.record(z.string(), z.json()).optional(),
      frame,
      timeoutMs: milliseconds.optional(),
    },
    async ({ body, bodyFile, vars, frame, timeoutMs }, turn) => {
      if (!body === !bodyFile) throw new BrowserError('INVALID_INPUT', 'Give exactly one of body and bodyFile.');
      const source =
        body ?? (await readUpload(bodyFile ?? '', turn.caller.workspace, LIMITS.codeChars * 4)).content.toString();
      const { value, frameUrl, done } = await runScript(turn, {
        body: withVars(source, vars),
        frame,
        extraMs: timeoutMs,
      });
      if (JSON.stringify(value).length > turn.config.maxResponseBytes) {
        throw new BrowserError(
          'LIMIT_EXCEEDED',
          'The script ran, but its result is over maxResponseBytes. Return less.',
        );
      }
      const actionStatus = done.outcome === 'pending' ? done.outcome : undefined;
      return { result: value, awaited: true, frameUrl, actionStatus, dialog: done.dialog, ...newsOf(done, turn) };
    },
  ),
};
