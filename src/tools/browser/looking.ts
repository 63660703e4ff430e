import { z } from 'zod';
import { LIMITS } from '../../core/limits.ts';
import { screenshotPrefix } from '../../core/page-id.ts';
import { offsetOfLine } from '../../core/snapshot-lines.ts';
import { parseTarget } from '../../core/targets.ts';
import { defineTool } from '../tool.ts';
import { flag, number, onPage, optional, pageId, word } from './common.ts';
import { paginate, pagingFields, renderPaging } from './paging.ts';
import { newsFields, renderNews } from './receipt.ts';
import { findLines } from './snapshot-search.ts';

const DEFAULT_MESSAGES = 50;

export const snapshotTool = defineTool({
  name: 'browser_snapshot',
  description:
    "The page's visible text and controls, with refs. On a long page: find (lines holding that text), ref (one part) or offset. urls adds link targets.",
  effect: 'read',
  input: z.strictObject({
    pageId,
    find: optional(z.string()),
    ref: optional(z.string()),
    offset: optional(number(z.int().min(0))),
    urls: optional(flag),
  }),
  output: () =>
    z.object({
      ...newsFields(),
      ...pagingFields(),
      url: z.string(),
      title: z.string(),
      snapshot: z.string(),
      matches: z.number().optional(),
    }),
  async run({ pageId, find, ref, offset, urls }, call) {
    const { runtime } = call;
    const target = ref ? parseTarget(ref) : undefined;
    const { outline, ...facts } = await onPage(call, { pageId, kind: 'look' }, async (driver, operation) => ({
      outline: await driver.snapshot({ target, urls }, operation),
      url: driver.url,
      title: driver.title,
    }));
    const whole = runtime.rules.secrets.redact(outline.text);
    const found = find ? findLines(whole, find) : undefined;
    const scrolledTo =
      found || whole.length <= runtime.config.snapshotMaxChars ? 0 : offsetOfLine(whole, outline.focusLine);
    const { text, ...paging } = await paginate(runtime, found?.text ?? whole, offset ?? scrolledTo, 'txt');
    return { ...facts, ...paging, snapshot: text, matches: found?.matches };
  },
  render(value) {
    const empty = value.matches === 0 ? 'No line holds that text.' : 'The page shows nothing.';
    const body = value.totalChars === 0 ? empty : value.snapshot;
    return [
      `${value.url} ${JSON.stringify(value.title)}`,
      ...renderNews(value, value.url),
      body,
      ...renderPaging(value),
    ].join('\n');
  },
});

export const screenshotTool = defineTool({
  name: 'browser_screenshot',
  description: 'Save a picture of the viewport, the full page or one target ref, or a PDF. For text, use a snapshot.',
  effect: 'read',
  input: z.strictObject({
    pageId,
    fullPage: optional(flag),
    target: optional(z.string()),
    format: optional(word(['png', 'jpeg', 'pdf'])),
  }),
  output: () => z.object({ ...newsFields(), path: z.string() }),
  run({ pageId, fullPage, target, format = 'png' }, call) {
    const { artifacts, config } = call.runtime;
    const prefix = screenshotPrefix(call.session.owner.sessionId);
    const capture = { format, fullPage, target: target ? parseTarget(target) : undefined };
    return onPage(call, { pageId, kind: 'look', timeoutMs: config.screenshotTimeoutMs }, async (driver, operation) => ({
      path: await artifacts.save(prefix, format, await driver.screenshot(capture, operation)),
    }));
  },
  render: (value) => [`Saved ${value.path}`, ...renderNews(value)].join('\n'),
  picture: ({ path }, { format = 'png' }) => (format === 'pdf' ? undefined : { path, mediaType: `image/${format}` }),
});

export const consoleTool = defineTool({
  name: 'browser_console',
  description: 'The latest console messages and uncaught errors, at level (default info) or worse.',
  effect: 'read',
  input: z.strictObject({
    pageId,
    level: optional(word(['error', 'warning', 'info', 'debug'])),
    limit: optional(number(z.int().min(1).max(LIMITS.logEntries))),
  }),
  output: () => z.object({ ...newsFields(), messages: z.string() }),
  run: ({ pageId, level = 'info', limit = DEFAULT_MESSAGES }, call) =>
    onPage(call, { pageId, kind: 'log' }, async (driver, operation) => {
      const all = await driver.consoleMessages(level, operation);
      const latest = all.slice(-limit);
      while (latest.join('\n').length > call.runtime.config.maxTextChars)
        latest.splice(0, Math.ceil(latest.length / 10));
      const cut = latest.length < all.length ? [`(${all.length - latest.length} earlier messages are left out)`] : [];
      return { messages: [...cut, ...latest].join('\n') };
    }),
  render: (value) => [value.messages || 'No messages.', ...renderNews(value)].join('\n'),
});
