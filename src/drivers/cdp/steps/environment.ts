// Steps that have no target.
import { ignore } from '../../../core/async.ts';
import { BrowserError } from '../../../core/errors.ts';
import type { StepOf } from '../../../core/steps.ts';
import { clip } from '../../../core/text.ts';
import { matchesUrl } from '../../../core/urls.ts';
import { setOffline } from '../network-guard.ts';
import type { Visit } from '../visit.ts';
import { callOffInterruptedDrag } from './held-drag.ts';

const POLL_MS = 25;

export async function answerDialog(visit: Visit, { accept, text }: StepOf<'dialog'>): Promise<void> {
  const { page, operation } = visit;
  const { dialog } = page;
  if (!dialog) throw new BrowserError('NO_DIALOG', 'No dialog is open on this page.');
  const promptText = text ?? dialog.defaultValue;
  const answer = dialog.type === 'prompt' ? ` with ${JSON.stringify(clip(promptText ?? '', 500))}` : '';
  if (accept && dialog.type !== 'alert')
    await visit.approve(`accept the dialog ${JSON.stringify(clip(dialog.message, 200))}${answer}`);
  visit.beginInput(undefined, undefined);
  await page.session.send('Page.handleJavaScriptDialog', { accept, promptText });
  await page.pulse.until(() => page.dialog !== dialog, Number.POSITIVE_INFINITY, operation.signal);
  await callOffInterruptedDrag(page);
  if (dialog.type === 'beforeunload' && accept)
    await visit.until(() => page.loader.pending || !page.loader.parsed, 500);
}

async function showsText(visit: Visit, text: string): Promise<boolean> {
  const { reader, frames } = visit.page;
  const { frame, world } = await visit.main();
  if (await world.call('showsText', text)) return true;
  if (frames.all.length === 1) return false;
  if (reader.knows(world)) await reader.record(frame, world);
  const others = reader.visibleFrames().filter((other) => other !== frame);
  const answers = others.map(
    async (other) =>
      other.world && (await reader.responds(other.world)) && other.world.call('showsText', text).catch(ignore),
  );
  return (await Promise.all(answers)).includes(true);
}

export async function wait(visit: Visit, { until, timeoutMs }: StepOf<'wait'>): Promise<void> {
  const { page } = visit;
  const end = performance.now() + timeoutMs;
  const holds = async (): Promise<boolean> => {
    if (page.loader.pending) return false;
    if ('url' in until) return matchesUrl(page.frames.main.url, until.url) && page.loader.parsed;
    return visit.read(async () =>
      'text' in until ? showsText(visit, until.text) : !(await showsText(visit, until.gone)),
    );
  };
  for (;;) {
    const began = performance.now();
    if (await holds()) return;
    if (page.dialog) return page.tell('The wait was cut short by a dialog.');
    if (performance.now() >= end) break;
    // On a large page, looking must not take most of the page's own time.
    await visit.until(() => false, Math.min(end - performance.now(), Math.max(POLL_MS, performance.now() - began)));
  }
  const unmet =
    'url' in until
      ? `the address is still ${page.url}`
      : 'text' in until
        ? `${JSON.stringify(until.text)} has not appeared`
        : `${JSON.stringify(until.gone)} is still there`;
  throw new BrowserError('TIMEOUT', `After ${timeoutMs} ms, ${unmet}. Take a snapshot to see the page.`);
}

export async function emulate(visit: Visit, { width, height, colorScheme, offline }: StepOf<'emulate'>): Promise<void> {
  const { page } = visit;
  const resizes = width !== undefined || height !== undefined;
  if (resizes && page.habitat.embedder)
    throw new BrowserError('UNSUPPORTED', "The sidebar's size belongs to DSH. Ask the person to resize it.");
  const { world } = await visit.enter(undefined);
  await visit.answer(world.call('beginAction'));
  const sessions = new Set(page.frames.all.flatMap((frame) => frame.world?.session ?? []));
  visit.beginInput(undefined, 'emulate');
  // Zero leaves a side as the window has it.
  if (resizes)
    await page.resize({ width: width ?? page.viewport?.width ?? 0, height: height ?? page.viewport?.height ?? 0 });
  for (const session of sessions) {
    if (colorScheme)
      await visit.answer(
        session.send('Emulation.setEmulatedMedia', {
          features: [{ name: 'prefers-color-scheme', value: colorScheme }],
        }),
      );
    if (offline === undefined) continue;
    await visit.answer(setOffline(session, page.setting.rules.network, offline));
  }
  await visit.answer(world.call('nextFrame'));
  await visit.answer(world.call('redrawAll'));
}
