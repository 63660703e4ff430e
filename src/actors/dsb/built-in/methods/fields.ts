// Text, options and files.
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { z } from 'zod';
import { BrowserError } from '../../../../core/errors.ts';
import { LIMITS } from '../../../../core/limits.ts';
import type { Step, Target } from '../../../../core/steps.ts';
import { parseUrl } from '../../../../core/urls.ts';
import type { Visit } from '../../../../drivers/cdp/visit.ts';
import { filled, method, milliseconds, text } from '../method.ts';
import { receiptOf } from '../receipt.ts';
import type { Tab } from '../tab.ts';
import { byEither, bySelector, type Named, namedTarget, targetOf } from '../targets.ts';
import type { Turn } from '../turn.ts';

const entry = { text, mode: z.enum(['auto', 'native', 'type', 'js']).optional() };
export const typed = filled.refine(
  (value) => value.length <= LIMITS.typedChars,
  `may have ${LIMITS.typedChars} characters`,
);

const fillStep = (target: Target, text: string): Step => ({ action: 'fill', target, value: { text } });

async function input(
  turn: Turn,
  { text, mode }: { text: string; mode?: string },
  find: (visit: Visit, tab: Tab) => Promise<Target> | Target,
): Promise<object> {
  // A line break that is typed is Enter, which would send the form.
  const byKeys = mode === 'type' && text !== '' && text.length <= LIMITS.typedChars && !/[\r\n]/.test(text);
  const done = await turn.act(async (visit, tab) => {
    const target = await find(visit, tab);
    return byKeys ? [fillStep(target, ''), { action: 'type', target, text }] : [fillStep(target, text)];
  });
  return {
    ...receiptOf(done, turn),
    mode: byKeys ? 'type' : 'native',
    committed: done.steps?.length === (byKeys ? 2 : 1),
  };
}

const inputAt = (params: Named & { text: string; mode?: string }, turn: Turn): Promise<object> =>
  input(turn, params, (visit, tab) => targetOf(visit, tab, params));

interface Source {
  path?: string;
  contentBase64?: string;
  filename?: string;
  url?: string;
}

async function fileFrom({ path, contentBase64, filename, url }: Source, turn: Turn): Promise<string> {
  const { files, session } = turn.task;
  if ([path, contentBase64, url].filter((source) => source !== undefined).length === 1) {
    if (path) return files.forUpload(path, turn.caller.workspace);
    if (url) {
      const address = parseUrl(url);
      const { rules } = session.runtime;
      rules.network.checkNavigation(address);
      await turn.visit(({ operation }) => rules.confirm(`fetch ${rules.shownUrl(address)}`, [address], operation));
      const { base64 } = await turn.read(async (visit) =>
        (await visit.main()).world.call('dsbFetch', address, turn.config.maxUploadBytes),
      );
      return files.stage(filename ?? new URL(address).pathname, Buffer.from(base64, 'base64'));
    }
    const base64 = contentBase64?.replace(/^data:[^,]*;base64,/, '') ?? '';
    if (/[^\w+/=\s-]/.test(base64)) throw new BrowserError('INVALID_INPUT', 'contentBase64 is not base64.');
    if (filename) return files.stage(filename, Buffer.from(base64, 'base64'));
  }
  throw new BrowserError('INVALID_INPUT', 'Give exactly one of path, url, and contentBase64 with filename.');
}

export const fieldMethods = {
  input_text: method({ ...byEither, ...entry }, inputAt),
  input_text_by_selector: method({ ...bySelector, ...entry }, inputAt),
  input_text_by_label: method({ label: filled, ...entry }, (params, turn) =>
    input(turn, params, (visit) => namedTarget(visit, undefined, params.label)),
  ),
  clear_text: method(byEither, async (params, turn) => ({
    ...(await inputAt({ ...params, text: '' }, turn)),
    value: '',
  })),
  select_dropdown_option: method({ ...byEither, text }, inputAt),
  type_text: method({ ...byEither, text: typed }, async (params, turn) =>
    receiptOf(
      await turn.act((visit, tab) => [{ action: 'type', target: targetOf(visit, tab, params), text: params.text }]),
      turn,
    ),
  ),
  upload_file: method(
    {
      ...byEither,
      path: filled.optional(),
      contentBase64: z.string().optional(),
      filename: filled.optional(),
      url: filled.optional(),
      timeoutMs: milliseconds.optional(),
    },
    async (params, turn) => {
      const path = await fileFrom(params, turn);
      const { size } = await stat(path);
      const done = await turn.act(
        (visit, tab) => [{ action: 'upload', target: targetOf(visit, tab, params), paths: [path] }],
        { extraMs: params.timeoutMs },
      );
      return { ...receiptOf(done, turn), filename: basename(path), size, filesLength: 1 };
    },
  ),
};
