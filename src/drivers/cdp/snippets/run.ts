// Runs one snippet on a page.
import { randomUUID } from 'node:crypto';
import { ignore, within } from '../../../core/async.ts';
import { BrowserError } from '../../../core/errors.ts';
import { clip } from '../../../core/text.ts';
import type { PlantedRef, ToRunner } from '../../../workers/snippet-protocol.ts';
import { dialogOpenError } from '../../failures.ts';
import type { CdpPage } from '../page.ts';
import type { Visit } from '../visit.ts';
import { Gate } from './commands.ts';
import type { Report, Runner } from './runner.ts';
import type { PageView } from './view.ts';

const USES_REFS = /(?<![\w.$-])ref\s*\(|\(ref\)/;
const QUOTED_REF = /(?<=['"`])(?:f\d+)?e\d+(?=['"`])/g;
/** How long a snippet's own listener has to answer a dialog. */
const LISTENER_MS = 3000;
const PULSE_MS = 500;
const MAX_ERROR_CHARS = 2000;

export interface SnippetResult {
  /** Undefined when it returned nothing. */
  json: string | undefined;
  logs: string[];
}

/** Hands the elements of the refs that the body names over to the page's own world, where Playwright can take them. */
async function plantRefs(visit: Visit, body: string): Promise<PlantedRef[]> {
  const planted: PlantedRef[] = [];
  for (const ref of new Set(body.match(QUOTED_REF))) {
    const { frame, world } = await visit.locate({ ref });
    const { session } = world;
    const { node } = await session.send('DOM.describeNode', { objectId: await world.handle('resolve', { ref }) });
    const place = { backendNodeId: node.backendNodeId, executionContextId: frame.pageContext?.id };
    const { objectId } = (await session.send('DOM.resolveNode', place)).object;
    const key = randomUUID();
    await session.send('Runtime.callFunctionOn', {
      objectId,
      functionDeclaration: 'function (key) { Object.defineProperty(window, key, { value: this, configurable: true }) }',
      arguments: [{ value: key }],
    });
    if (objectId) session.send('Runtime.releaseObject', { objectId }).catch(ignore);
    world.releaseHandles();
    planted.push({ ref, key, inMainFrame: frame === visit.page.frames.main });
  }
  return planted;
}

/** The process's answer. Undefined when it has ended, a rule has stopped it, or a dialog has stood unanswered for too long. */
async function ask(visit: Visit, runner: Runner, view: PageView, message: ToRunner): Promise<Report | undefined> {
  const { page, operation } = visit;
  let report: Report | undefined;
  const hear = (heard: Report): void => {
    if (heard.view === message.view) report ??= heard;
    page.pulse.beat();
  };
  const over = (): unknown => report ?? runner.fate ?? view.refusal?.fatal;
  runner.events.on('report', hear).on('ended', page.pulse.beat);
  try {
    runner.send(message);
    while (!over()) {
      await page.pulse.until(() => over() || page.dialog, Number.POSITIVE_INFINITY, operation.signal);
      const { dialog } = page;
      if (!over() && !(await page.pulse.until(() => over() || page.dialog !== dialog, LISTENER_MS, operation.signal)))
        break;
    }
    return report;
  } finally {
    runner.events.off('report', hear).off('ended', page.pulse.beat);
  }
}

/** Asks the page for nothing, and so learns its title and that its script is not stuck. */
async function responds({ frames, dialog, loader }: CdpPage): Promise<boolean> {
  const { world } = frames.main;
  return !world || dialog !== undefined || loader.pending !== undefined || world.responds(PULSE_MS);
}

/** Ends a snippet that has not ended by itself, and any script of its own that keeps the page busy. */
async function abandon(runner: Runner, view: PageView): Promise<void> {
  const { page, evaluating } = view;
  runner.stop();
  if (evaluating > 0 && !(await responds(page)) && !page.dialog)
    await within(PULSE_MS, page.session.send('Runtime.terminateExecution').catch(ignore));
}

/** Without this, a snippet that stops for a dialog would go on by itself once the dialog is answered. */
async function interruption(visit: Visit, runner: Runner, { refusal }: PageView): Promise<BrowserError> {
  const { page, operation } = visit;
  if (runner.fate) return new BrowserError('SCRIPT_ERROR', `The snippet's process ${runner.fate}.`);
  runner.stop();
  operation.endInput();
  if (refusal?.fatal)
    return refusal.error.reworded(
      `${refusal.error.detail} The snippet was stopped there: what came before has happened.`,
    );
  await visit.until(() => page.dialog, PULSE_MS);
  const stopped = 'The snippet was stopped at a dialog: what came before has happened, and the rest will not run.';
  return page.dialog
    ? new BrowserError('DIALOG_OPEN', `${stopped} ${dialogOpenError(page.dialog).detail}`)
    : new BrowserError('SCRIPT_ERROR', stopped);
}

function failure(error: string, logs: string[], { page, refusal }: PageView): BrowserError {
  const shorten = (text: string): string => clip(page.setting.rules.secrets.redact(text), MAX_ERROR_CHARS);
  const blocked = refusal?.error.code === 'BLOCKED' && error.includes(refusal.error.detail);
  const logged = logs.length > 0 ? `\nIt logged: ${shorten(logs.join('\n'))}` : '';
  return new BrowserError(
    blocked ? 'BLOCKED' : 'SCRIPT_ERROR',
    `${shorten(error)}${logged}\nWhat the snippet did before that has happened.`,
  );
}

/** Resolves when the process is connected to the page. */
async function prepare(visit: Visit, runner: Runner, id: number, view: PageView): Promise<void> {
  const report = await ask(visit, runner, view, { type: 'prepare', view: id });
  if (report?.type === 'ready' && !report.error) return;
  if (visit.page.dialog) throw dialogOpenError(visit.page.dialog);
  const cause = report?.type === 'ready' ? report.error : `its process ${runner.fate}. ${clip(runner.complaint, 600)}`;
  throw new BrowserError('SCRIPT_ERROR', `The snippet was not run: ${cause}`);
}

export async function runSnippet(visit: Visit, runner: Runner, body: string): Promise<SnippetResult> {
  const { page, operation } = visit;
  const gate = new Gate(visit, `run this code:\n${body}`);
  await visit.enter(undefined);
  await gate.approve();
  await page.habitat.embedder?.reveal(operation);
  const warm = runner.isConnectedTo(page);
  const [id, view] = runner.viewOf(page);
  let report: Report | undefined;
  view.lend(gate);
  try {
    if (!warm) await prepare(visit, runner, id, view);
    const refs = USES_REFS.test(body) ? await visit.answer(plantRefs(visit, body)) : [];
    visit.beginInput(undefined, `run ${body}`);
    // Playwright's own waits give up first, so that a missing element is a plain failure.
    const timeoutMs = Math.max(1, Math.round(operation.remainingMs() / 2));
    report = await ask(visit, runner, view, { type: 'run', view: id, body, refs, timeoutMs });
    if (report?.type !== 'finished') throw await interruption(visit, runner, view);
  } catch (error) {
    // A process that did not get ready in time may be kept busy by what an earlier snippet left running.
    if (visit.sent || operation.signal.aborted) await abandon(runner, view);
    else view.close();
    throw error;
  } finally {
    page.effects.end();
  }
  operation.endInput();
  if (view.takeBack(report.listens))
    page.tell("The snippet's listeners, routes, init scripts and emulation have ended with it.");
  if (page.frames.main.changed) await responds(page);
  if (report.error !== undefined) throw failure(report.error, report.logs, view);
  return { json: report.json, logs: report.logs };
}
