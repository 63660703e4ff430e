// What a snippet is given, and how its result and its failure are written down.
import { formatWithOptions, inspect, stripVTControlCharacters } from 'node:util';
import { compileFunction } from 'node:vm';
import type { ElementHandle, Frame, Page } from 'playwright-core';
import type { PlantedRef } from './snippet-protocol.ts';

const MAX_RESULT_CHARS = 16_000_000;
const MAX_LOG_CHARS = 100_000;
const FILE_NAME = 'snippet';

export const refuse = (reason: string) => (): Promise<never> => Promise.reject(new Error(reason));

export class SnippetLog {
  readonly lines: string[] = [];
  #chars = 0;

  /** A line is kept whole or not at all: the host could not recognise half of a secret. */
  readonly add = (...parts: unknown[]): void => {
    if (this.#chars > MAX_LOG_CHARS) return;
    const line = formatWithOptions({ maxStringLength: null, breakLength: Number.POSITIVE_INFINITY }, ...parts);
    this.#chars += line.length + 1;
    this.lines.push(this.#chars > MAX_LOG_CHARS ? '(the rest of the log is left out)' : line);
  };
}

/** Playwright's objects are event emitters, though its types do not say so. */
export function listenerCount(page: Page, event?: string): number {
  const emitters: (object & Partial<Pick<NodeJS.EventEmitter, 'eventNames' | 'listenerCount'>>)[] = [
    page,
    page.context(),
  ];
  return emitters
    .flatMap((emitter) =>
      (event ? [event] : (emitter.eventNames?.() ?? [])).map((name) => emitter.listenerCount?.(name) ?? 0),
    )
    .reduce((sum, count) => sum + count, 0);
}

async function takeElement(frame: Frame, key: string): Promise<ElementHandle> {
  const handle = await frame.evaluateHandle((name): unknown => {
    const planted = Reflect.get(window, name);
    Reflect.deleteProperty(window, name);
    return planted;
  }, key);
  return handle.asElement() ?? Promise.reject(new Error('The element has gone.'));
}

async function refLookup(page: Page, refs: PlantedRef[]): Promise<(ref: string) => ElementHandle> {
  const elements = new Map<string, ElementHandle>();
  for (const { ref, key, inMainFrame } of refs) {
    const frames = inMainFrame ? [page.mainFrame()] : page.frames();
    elements.set(ref, await Promise.any(frames.map((frame) => takeElement(frame, key))));
  }
  return (ref) => {
    const element = elements.get(ref);
    if (element) return element;
    throw new Error(`ref takes a ref that is written out in the snippet, such as ref('e5').`);
  };
}

/** What JSON would drop or choke on is given its nearest form. */
function jsonable(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint' || value instanceof RegExp || value instanceof Error) return String(value);
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  if (value instanceof Promise) return '[a promise: await it]';
  if (typeof value !== 'object' || value === null) return value;
  if ('_guid' in value && '_type' in value) return `[${value._type}]`;
  return '_frame' in value && '_selector' in value ? `[${value}]` : value;
}

/** Resolves to the JSON text of what the body returns. */
export async function runBody(
  body: string,
  page: Page,
  refs: PlantedRef[],
  log: SnippetLog,
): Promise<string | undefined> {
  const console = {
    log: log.add,
    info: log.add,
    warn: log.add,
    error: log.add,
    debug: log.add,
    table: log.add,
    dir: log.add,
  };
  const make = compileFunction(`return async () => {${body}\n}`, ['page', 'ref', 'console'], { filename: FILE_NAME });
  const value: unknown = await make(page, await refLookup(page, refs), console)();
  const json: string | undefined = JSON.stringify(value, jsonable);
  if (json !== undefined && json.length > MAX_RESULT_CHARS)
    throw new Error(`The snippet ran to its end, but its result has over ${MAX_RESULT_CHARS} characters. Return less.`);
  return json;
}

export function explain(error: unknown): string {
  if (!(error instanceof Error)) return typeof error === 'string' ? error : inspect(error, { maxStringLength: null });
  const line = new RegExp(`\\b${FILE_NAME}:(\\d+)`).exec(error.stack ?? '')?.[1];
  const denied = /ERR_ACCESS_DENIED|has been restricted/.test(`${Reflect.get(error, 'code')} ${error.message}`);
  if (/dynamic import callback|^require is not defined/.test(error.message))
    return 'A snippet cannot load modules. It has page, ref and console.';
  const message = denied
    ? 'A snippet cannot write files, read outside the workspace or start programs. Return the data, or use browser_screenshot.'
    : stripVTControlCharacters(error.message).trim();
  return `${line ? `Line ${line}: ` : ''}${error.name === 'Error' ? '' : `${error.name}: `}${message}`;
}
