// The indexed state of the page.
import { z } from 'zod';
import { readIndexed } from '../indexed-text.ts';
import { count, flag, method, number, text } from '../method.ts';
import { newsOf } from '../receipt.ts';
import { consoleOf } from './logs.ts';
import { requestsOf } from './network.ts';
import { tabsOf } from './tabs.ts';

const MAX_ELEMENTS = 200;
const MAX_DIFF_LINES = 200;
const viewportExpansion = number(z.int().min(-1)).default(0);
/** Accepted, but nothing is ever drawn on the page. */
const highlight = flag.optional();

/** The lines of `lines` that `others` does not have as often. */
function surplus(lines: string[], others: string[]): string[] {
  const left = new Map<string, number>();
  for (const line of others) left.set(line, (left.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    const had = left.get(line) ?? 0;
    left.set(line, had - 1);
    return had <= 0;
  });
}

export const stateMethods = {
  get_browser_state: method(
    {
      viewportExpansion,
      highlight,
      includeElements: flag.default(true),
      maxElements: count.default(MAX_ELEMENTS),
      includeFrames: flag.default(false),
      strictSnapshot: flag.optional(),
    },
    ({ viewportExpansion: margin, includeElements, maxElements, includeFrames }, turn) =>
      turn.read(
        async (visit, tab) => {
          const { page } = visit;
          const { task, config, whole } = turn;
          const scope = { margin, maxElements: includeElements ? maxElements : 0, allFrames: includeFrames };
          const { text, elements, frames, skippedFrames } = await readIndexed(visit, tab, scope);
          const { top, view, page: height } = await (await visit.main()).world.call('dsbMetrics');
          tab.text = text;
          const tabs = tabsOf(task);
          const summary = [
            ...tabs.map(
              ({ index, title, url }) =>
                `Browser tab: ${index + 1}, Title: ${JSON.stringify(title)}, URL: ${JSON.stringify(url)}.`,
            ),
            `current tab is: ${tabs.findIndex(({ current }) => current) + 1}`,
          ].join('\n');
          const saved =
            text.length > config.maxTextChars / 2
              ? await task.files.save(task.id, 'state', 'txt', `${summary}\n\n${text}`)
              : undefined;
          return {
            ...(whole && { url: page.url, title: page.title, browser_state: summary }),
            tabs,
            text,
            pixels_above: top,
            pixels_below: Math.max(0, height - view - top),
            viewport_height: view,
            page_height: height,
            elementCount: elements.length,
            ...(includeElements && {
              elements: elements.slice(0, maxElements),
              elementsTruncated: elements.length > maxElements,
            }),
            ...(includeFrames && { frames, frameCount: frames.length }),
            frameHint:
              skippedFrames > 0
                ? `Frames of other origins were left out (${skippedFrames}). Pass includeFrames: true.`
                : undefined,
            indicesUsable: true,
            snapshotConsistent: true,
            pageAppearsBlank: text === '',
            state_file: saved?.url,
            state_path: saved?.path,
            ...newsOf(page.takeNews(), turn),
          };
        },
        { kind: 'look' },
      ),
  ),
  list_frames: method({ refresh: flag.optional() }, (_, turn) =>
    turn.read(async (visit, tab) => {
      const { frames } = await readIndexed(visit, tab, { margin: -1, maxElements: 0, allFrames: true });
      return { count: frames.length, frames };
    }),
  ),
  get_interactive_map: method({}, (_, turn) =>
    turn.read(async (visit, tab) => {
      const { elements } = await readIndexed(visit, tab, { margin: -1, maxElements: MAX_ELEMENTS, allFrames: true });
      return {
        elements: elements.slice(0, MAX_ELEMENTS),
        elementCount: elements.length,
        elementsTruncated: elements.length > MAX_ELEMENTS,
      };
    }),
  ),
  diff_dom_text: method({ viewportExpansion, highlight }, ({ viewportExpansion: margin }, turn) =>
    turn.read(async (visit, tab) => {
      const { text } = await readIndexed(visit, tab, { margin, maxElements: 0, allFrames: false });
      const first = tab.text === undefined;
      const [before, after] = [tab.text ? tab.text.split('\n') : [], text ? text.split('\n') : []];
      const [added, removed] = [surplus(after, before), surplus(before, after)];
      tab.text = text;
      return {
        first,
        changed: added.length + removed.length > 0,
        added: added.slice(0, MAX_DIFF_LINES),
        removed: removed.slice(0, MAX_DIFF_LINES),
        truncated: Math.max(added.length, removed.length) > MAX_DIFF_LINES,
      };
    }),
  ),
  get_page_snapshot: method(
    { includeConsole: flag.default(false), includeRequests: flag.default(false), requestFilter: text.optional() },
    ({ includeConsole, includeRequests, requestFilter }, turn) =>
      turn.visit(
        ({ page }) => ({
          ...(turn.whole && { url: page.url, title: page.title }),
          tabs: tabsOf(turn.task),
          dialog: turn.task.lastDialog,
          loading: page.loader.pending !== undefined || !page.loader.loaded,
          ...(includeConsole && consoleOf(page)),
          ...(includeRequests && { requests: requestsOf(page, { filter: requestFilter }).requests }),
        }),
        { kind: 'log' },
      ),
  ),
};
