// The protocol's indexed text: another rendering of the snapshot, through the frames of a page.
import { ignore, within } from '../../../core/async.ts';
import { clip, inert } from '../../../core/text.ts';
import type { Frame } from '../../../drivers/cdp/frames.ts';
import type { CdpPage } from '../../../drivers/cdp/page.ts';
import { probe } from '../../../drivers/cdp/probe.ts';
import type { Place, Visit } from '../../../drivers/cdp/visit.ts';
import type { IndexedLine } from '../../../injected/dsb-lines.ts';
import type { Tab } from './tab.ts';

const FRAME_LIMIT_MS = 5000;
const MAX_INDENT = 6;
const MAX_LABEL_CHARS = 160;
const MAX_VALUE_CHARS = 2000;
const ESCAPES: Record<string, string> = {
  '&': '&amp;',
  "'": '&#39;',
  '<': '&lt;',
  '>': '&gt;',
  '\r': '\\r',
  '\n': '\\n',
  '\t': '\\t',
};

interface Scope {
  /** Pixels beyond the viewport, or -1 for the whole page. */
  margin: number;
  /** How many elements to describe. */
  maxElements: number;
  /** Frames of other origins too. */
  allFrames: boolean;
}

interface IndexedPage {
  text: string;
  elements: object[];
  frames: object[];
  /** Frames of other origins that were left out. */
  skippedFrames: number;
}

interface Part {
  frame: Frame;
  lines: IndexedLine[];
  readError?: string;
  skipped?: boolean;
}

/** Page text must not read as an element or as a frame's header. */
const harmless = (text: string): string =>
  text.replace(/\[(\d+)\](?=\s*<)/g, '($1)').replace(/-{3,}(?= frame\[)/g, '--');

async function readFrame(page: CdpPage, { frame, world }: Place, scope: Scope): Promise<Part[]> {
  const { frames, reader } = page;
  await probe(frames, frame, world, 'whole');
  const { lines, frames: shown } = await world.call('dsbLines', scope.margin, scope.maxElements);
  await reader.record(frame, world, { added: [], removed: [], frames: shown });
  const children = lines.flatMap(({ frameId }) => frames.get(frameId) ?? []);
  const inner = children.map(async (child): Promise<Part[]> => {
    const { world: its } = child;
    if (!its) return [{ frame: child, lines: [], readError: 'it has not loaded' }];
    if (!scope.allFrames && its.origin !== world.origin && !child.url.startsWith('about:'))
      return [{ frame: child, lines: [], skipped: true }];
    const parts =
      (await reader.responds(its)) &&
      (await within(FRAME_LIMIT_MS, readFrame(page, { frame: child, world: its }, scope).catch(ignore)));
    return parts || [{ frame: child, lines: [], readError: 'it does not respond' }];
  });
  return [{ frame, lines: lines.filter(({ text, control }) => text || control) }, ...(await Promise.all(inner)).flat()];
}

function printLine({ depth, text, control }: IndexedLine, tab: Tab, redact: (text: string) => string): string {
  const indent = '\t'.repeat(Math.min(depth, MAX_INDENT));
  if (!control) return indent + harmless(text);
  const attributes = control.attributes.map(([name, value]) => {
    const limit = name === 'value' ? MAX_VALUE_CHARS : MAX_LABEL_CHARS;
    const escaped = clip(redact(value), limit).replace(/[&'<>\r\n\t]/g, (char) => ESCAPES[char] ?? char);
    return `${name}='${inert(escaped)}'`;
  });
  const index = control.ref ? `[${tab.indexOf(control.ref)}]` : '';
  return `${indent}${index}<${control.tag} ${attributes.join(' ')}${text && `>${harmless(text)}`}/>`;
}

export async function readIndexed(visit: Visit, tab: Tab, scope: Scope): Promise<IndexedPage> {
  const { page } = visit;
  const main = await visit.main();
  const all = await readFrame(page, main, scope);
  const parts = all.filter(({ skipped }) => !skipped);
  const redact = (text: string): string => page.setting.rules.secrets.redact(text);
  page.reader.changes.clear();
  tab.number(main.world);
  const described = parts.map(({ frame, lines, readError }) => {
    const frameIndex = page.frames.all.indexOf(frame);
    const elements = lines.flatMap(({ control, text }) =>
      control?.ref
        ? [
            {
              index: tab.indexOf(control.ref),
              tag: control.tag,
              text,
              ...control.details,
              frameIndex: frameIndex || undefined,
            },
          ]
        : [],
    );
    const indices = elements.map(({ index }) => index).sort((a, b) => a - b);
    const indexRange = indices.length > 0 ? `${indices[0]}..${indices.at(-1)}` : undefined;
    const facts = [
      `frame[${frameIndex}]`,
      frame === main.frame && '(main)',
      page.setting.rules.shownUrl(frame.url),
      `elements=${elements.length}`,
      indexRange && `index=${indexRange}`,
      readError && `(not read: ${readError})`,
    ];
    const header = parts.length > 1 ? [`--- ${facts.filter(Boolean).join(' ')} ---`] : [];
    return {
      frame,
      readError,
      elements,
      indexRange,
      printed: [...header, ...lines.map((line) => printLine(line, tab, redact))],
    };
  });
  return {
    text: redact(described.flatMap(({ printed }) => printed).join('\n')),
    elements: described.flatMap(({ elements }) => elements),
    skippedFrames: all.length - parts.length,
    frames: page.frames.all.map((frame, index, frames) => {
      const { elements = [], indexRange, readError } = described.find((part) => part.frame === frame) ?? {};
      return {
        index,
        url: page.setting.rules.shownUrl(frame.url),
        name: frame.name,
        isMain: frame === main.frame,
        parentIndex: frames.findIndex(({ id }) => id === frame.parentId),
        depth: page.frames.lineage(frame).length - 1,
        elementCount: elements.length,
        indexRange,
        readError,
      };
    }),
  };
}
