// Runs steps in order, and writes the receipt.
import { ignore } from '../../core/async.ts';
import { BrowserError } from '../../core/errors.ts';
import { CARRIED_OUT, type Receipt } from '../../core/receipt.ts';
import { excerpt, offsetOfLine } from '../../core/snapshot-lines.ts';
import type { Step } from '../../core/steps.ts';
import { Settling } from './settling.ts';
import { callOffInterruptedDrag } from './steps/held-drag.ts';
import { runStep } from './steps/index.ts';
import { type Judged, judge } from './steps/judge.ts';
import type { Visit } from './visit.ts';

/** A receipt is a glance: a snapshot gives the rest. */
const MAX_CHANGE_CHARS = 3000;

/** Readies its target, calls `visit.beginInput`, and sends its input. One that sends none is a read. */
export interface CustomStep {
  action: 'custom';
  name: string;
  run(visit: Visit): Promise<void>;
}

async function performStep(visit: Visit, step: Step | CustomStep): Promise<Judged> {
  const { page, operation } = visit;
  const { documents } = page.loader;
  visit.places = [];
  visit.sent = undefined;
  let known = true;
  try {
    await callOffInterruptedDrag(page);
    await (step.action === 'custom' ? step.run(visit) : runStep(visit, step));
    if (!visit.sent) return { pending: false };
    page.inputTaken = true;
    const settled = await new Settling(visit, documents, step.action === 'fill' || step.action === 'type').run();
    return judge(visit, page.dialog ? { ...settled, delivery: undefined, unmet: undefined } : settled);
  } catch (error) {
    for (const { world } of visit.places) world.call('standDown').catch(ignore);
    // A dialog, or a popup's closing, is the page's answer to the input.
    const answered =
      error instanceof BrowserError &&
      (error.code === 'DIALOG_OPEN' ||
        (error.code === 'PAGE_CLOSED' && page.inputTaken && page.setting.isPopup === true));
    known = !visit.sent || answered || !operation.signal.aborted;
    if (!visit.sent || !answered) throw error;
    operation.endInput();
    return { pending: page.session.ended !== undefined && page.effects.own.some(({ status }) => status === undefined) };
  } finally {
    page.effects.end(known);
  }
}

async function changesOf(visit: Visit, fresh: boolean): Promise<string> {
  const { page } = visit;
  const { reader, loader, frames } = page;
  const { config, secrets } = page.setting.rules;
  const maxChars = Math.min(config.snapshotMaxChars, MAX_CHANGE_CHARS);
  if (page.dialog || page.session.ended || loader.pending) return reader.changes.take(maxChars);
  return visit.read(async () => {
    const { frame, world } = await visit.main();
    if (reader.knows(world)) {
      if (!fresh) await reader.record(frame, world).then(() => reader.recordFrames());
      if (visit.sent) await reader.confirmStillness(frame, world);
      return reader.changes.take(maxChars);
    }
    const outline = await reader.snapshot(frames.main, world, undefined, false);
    const text = secrets.redact(outline.text);
    const shown = excerpt(text, text.length > maxChars ? offsetOfLine(text, outline.focusLine) : 0, maxChars);
    if (shown.text === text) return text;
    return `${shown.text}\n(characters ${shown.start}-${shown.end} of ${text.length}: browser_snapshot has the rest)`;
  });
}

/** A fill that submits is two steps, so that Enter is pressed only once the field is known to hold the text. */
function partsOf(step: Step | CustomStep): (Step | CustomStep)[] {
  if (step.action !== 'fill' || !step.submit) return [step];
  return [step, { action: 'press', chord: { key: 'Enter', modifiers: [] }, inFilledField: true }];
}

export async function perform(visit: Visit, steps: (Step | CustomStep)[]): Promise<Omit<Receipt, 'pageId'>> {
  const { page, operation } = visit;
  const { loader, habitat } = page;
  const before = { documents: loader.documents, url: page.url };
  const ran: NonNullable<Receipt['steps']> = [];
  let pending = false;
  if (steps.some(({ action }) => action !== 'wait')) await habitat.embedder?.reveal(operation);
  for (const [index, step] of steps.entries()) {
    const earlier =
      index === 0
        ? 'No step ran before it'
        : `${index === 1 ? 'Step 1' : `Steps 1-${index}`} ran and must not be repeated`;
    if (steps.length > 1)
      operation.progress = `That was step ${index + 1} (${step.action}) of ${steps.length}. ${earlier}; later ones did not run.`;
    // What follows an unanswered request or a dialog would act on a page that is not what the caller expected.
    if (index > 0 && step.action !== 'wait' && (pending || page.session.ended)) break;
    if (index > 0 && page.dialog && step.action !== 'dialog') break;
    let target: string | undefined;
    let noEnter: string | undefined;
    for (const part of partsOf(step)) {
      if (part !== step && (page.dialog || noEnter)) {
        page.tell(`Enter was not pressed, because ${noEnter ?? 'a dialog opened first'}.`);
        break;
      }
      const judged = await performStep(visit, part);
      noEnter = judged.noEnter;
      pending =
        part.action === 'wait'
          ? pending && (page.effects.hasOpenWrite || loader.pending !== undefined)
          : judged.pending;
      target ??= visit.sent?.label;
    }
    ran.push({ action: step.action === 'custom' ? step.name : step.action, target });
  }
  if (ran.length < steps.length)
    page.tell(`Stopped after step ${ran.length} of ${steps.length}. The others did not run.`);
  if (page.session.ended)
    page.tell(pending ? 'The page was then closed, so the answer cannot be seen here.' : 'The page was then closed.');
  if (page.chooser) page.tell('A file chooser opened. To give it files, use an upload step on the same element.');
  page.chooser = undefined;

  operation.progress = ran.length > 0 ? CARRIED_OUT : '';
  const changes = await changesOf(visit, visit.sent !== undefined && !pending).catch((error: unknown) => {
    if (!(error instanceof BrowserError) || ran.length === 0 || operation.signal.aborted) throw error;
    if (!page.dialog) page.tell(`The page could not be read afterwards. ${error.detail}`);
    return '';
  });
  const document = loader.documents === before.documents ? undefined : page.network.documentOf(loader.loaderId);
  if (document?.error) {
    const refusal = page.setting.rules.network.refusalOf(document.url);
    page.tell(`The page could not be loaded: ${refusal ?? `${document.error}.`}`);
  }
  return {
    url: page.url,
    title: page.title,
    outcome: pending ? 'pending' : 'done',
    changes,
    navigated: loader.documents !== before.documents || page.url !== before.url || undefined,
    status: document?.status,
    dialog: page.dialog && { type: page.dialog.type, message: page.dialog.message },
    steps: ran,
    ...page.takeNews(true),
  };
}
