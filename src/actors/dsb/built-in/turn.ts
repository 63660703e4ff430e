import { ignore } from '../../../core/async.ts';
import type { Caller } from '../../../core/caller.ts';
import type { Config } from '../../../core/config.ts';
import { BrowserError, hasCode } from '../../../core/errors.ts';
import type { Receipt } from '../../../core/receipt.ts';
import type { Step } from '../../../core/steps.ts';
import { requireCdp } from '../../../drivers/cdp/page.ts';
import { type CustomStep, perform } from '../../../drivers/cdp/perform.ts';
import type { Visit } from '../../../drivers/cdp/visit.ts';
import type { CallKind } from '../../../machines/page-admission.ts';
import type { ServedTask, Setting } from './served-task.ts';
import type { Tab } from './tab.ts';

export type Done = Omit<Receipt, 'pageId'>;
type Work<T> = (visit: Visit, tab: Tab) => Promise<T> | T;

interface Terms {
  kind?: CallKind;
  /** Added to the deadline. */
  extraMs?: number;
}

const MAX_DIALOGS = 20;
const MAX_REREADS = 3;
const POLL_MS = 50;

function merged(first: Done, second: Done): Done {
  const both = <T>(a: T[] = [], b: T[] = []): T[] | undefined => (a.length + b.length > 0 ? [...a, ...b] : undefined);
  return {
    ...second,
    steps: first.steps,
    dialog: first.dialog ?? second.dialog,
    changes: [first.changes, second.changes].filter(Boolean).join('\n'),
    navigated: first.navigated || second.navigated,
    status: second.status ?? first.status,
    requests: both(first.requests, second.requests),
    opened: both(first.opened, second.opened),
    downloads: both(first.downloads, second.downloads),
    notes: both(first.notes, second.notes),
  };
}

/** One command's way to its task's current tab. Dialogs are answered here, as the task has been set to. */
export class Turn {
  readonly task: ServedTask;
  readonly caller: Caller;
  /** The reply keeps the fields that a compact one leaves out. */
  readonly whole: boolean;
  /** Fixed at first use, so that no part of a command lands on another tab. */
  #tab: Tab | undefined;

  constructor(task: ServedTask, caller: Caller, whole: boolean) {
    this.task = task;
    this.caller = caller;
    this.whole = whole;
  }

  get config(): Config {
    return this.task.session.runtime.config;
  }

  get tab(): Tab | undefined {
    return this.#tab;
  }

  /** A read is made again when a dialog or a navigation gets in its way. */
  read<T>(work: Work<T>, terms: Terms = {}): Promise<T> {
    return this.visit((visit, tab) => visit.read(async () => work(visit, tab)), terms);
  }

  /** Like `read`, for work that does its own waiting. It must send no input. */
  async visit<T>(work: Work<T>, { kind = 'read', extraMs }: Terms = {}): Promise<T> {
    for (let dialogs = 0; ; dialogs++) {
      await this.#answerDialogs(await this.#enter(kind));
      try {
        return await this.#onPage({ kind, extraMs }, work);
      } catch (error) {
        if (!hasCode(error, 'DIALOG_OPEN') || dialogs >= MAX_REREADS) throw error;
      }
    }
  }

  /** Reads until `check` gives something other than undefined. */
  poll<T>(ms: number, unmet: string, check: Work<T | undefined>): Promise<T> {
    const end = performance.now() + ms;
    return this.visit(
      async (visit, tab) => {
        for (;;) {
          const began = performance.now();
          const value = await visit.read(async () => check(visit, tab));
          if (value !== undefined) return value;
          if (performance.now() >= end) throw new BrowserError('TIMEOUT', `After ${ms} ms, ${unmet}.`);
          await visit.until(
            () => false,
            Math.min(end - performance.now(), Math.max(POLL_MS, performance.now() - began)),
          );
        }
      },
      { extraMs: ms },
    );
  }

  /** Performs the steps once. `plan` may read the page, but sends nothing. */
  async act(plan: Work<(Step | CustomStep)[]>, { kind = 'action', extraMs }: Terms = {}): Promise<Done> {
    const tab = await this.#enter(kind);
    await this.#answerDialogs(tab);
    const done = await this.#onPage({ kind, extraMs }, async (visit) => perform(visit, await plan(visit, tab)));
    try {
      return (await this.#answerDialogs(tab)).reduce(merged, done);
    } catch (cause) {
      const detail = 'The action was carried out, but the dialog that it opened could not be answered. Read the state.';
      throw new BrowserError('OUTCOME_UNKNOWN', detail, { cause });
    }
  }

  /** Sets something for every tab of the task, and for the current one at once. */
  async applyToTask(name: string, setting: Setting): Promise<void> {
    this.task.set(name, setting);
    if (this.task.current) await this.visit(ignore);
  }

  /** A read moves on to another tab when the current one has closed. An action was meant for that one, and is refused. */
  async #enter(kind: CallKind): Promise<Tab> {
    if (this.#tab) return this.#tab;
    const { current, intended } = this.task;
    const acts = kind === 'action' || (kind === 'navigation' && current);
    if (intended && intended !== current) {
      const { ending } = intended.page;
      if (acts)
        throw new BrowserError(
          'PAGE_CLOSED',
          `The current tab has closed, so nothing was sent. ${ending} Read the state to go on with another.`,
        );
      this.task.notes.push(`This is another tab than before. ${ending}`);
    }
    this.#tab = current ?? (await this.task.openTab('about:blank', this.caller)).tab;
    this.task.select(this.#tab);
    return this.#tab;
  }

  async #onPage<T>({ kind = 'read', extraMs = 0 }: Terms, work: Work<T>): Promise<T> {
    const { task, caller, config } = this;
    const tab = await this.#enter(kind);
    const request = { pageId: tab.page.pageId, kind, caller, timeoutMs: config.timeoutMs + extraMs };
    return task.session.onPage(request, async (driver, operation) => {
      const page = requireCdp(driver, 'The built-in dsb service');
      const visit = page.visit(operation);
      if (kind !== 'answer' && !page.pulse.failure) await visit.answer(task.prepare(tab, page));
      return work(visit, tab);
    });
  }

  /** One whose acceptance the person does not approve is dismissed. */
  async #answerDialogs({ page }: Tab): Promise<Done[]> {
    const answers: Done[] = [];
    const answer = (accept: boolean): Promise<Done> =>
      this.#onPage({ kind: 'answer' }, (visit) => perform(visit, [{ action: 'dialog', accept }]));
    for (let count = 0; page.driver?.dialog && count < MAX_DIALOGS; count++) {
      this.task.noteDialog(page.driver.dialog);
      try {
        answers.push(await answer(!this.task.dismissesDialogs));
      } catch (error) {
        if (hasCode(error, 'BLOCKED'))
          answers.push({
            ...(await answer(false)),
            notes: ['The dialog was dismissed, since accepting it was not approved.'],
          });
        else if (!hasCode(error, 'NO_DIALOG')) throw error;
      }
    }
    return answers;
  }
}
