import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { ignore } from '../../core/async.ts';
import { BrowserError, toBrowserError } from '../../core/errors.ts';
import type { Operation } from '../../core/operation.ts';
import type { Receipt } from '../../core/receipt.ts';
import type { Step, StepOf, Target } from '../../core/steps.ts';
import { historyOf } from '../cdp/active-page.ts';
import type { CdpPage } from '../cdp/page.ts';
import { perform } from '../cdp/perform.ts';
import { coverSecrets } from '../cdp/screenshot.ts';
import { Gate, LASTING } from '../cdp/snippets/commands.ts';
import { ANSWERED } from '../cdp/steps/navigate.ts';
import type { Visit } from '../cdp/visit.ts';
import type { Capture, ConsoleLevel, Dialog, News, Outline, PageDriver } from '../contract.ts';
import { dialogOpenError } from '../failures.ts';
import type { Daemon, Turn } from './daemon.ts';
import { invocationOf, snippetInvocation, targetText, unsupported } from './invocations.ts';
import { refsIn, withoutValues } from './output.ts';
import type { Passage } from './showcase.ts';

const PASSWORDS = `(function find(root) {
  return [...root.querySelectorAll('*')].flatMap((element) =>
    element.matches('input[type=password]') ? element.value : element.shadowRoot ? find(element.shadowRoot) : []);
})(document)`;

/** A read's commands. Input that an earlier, timed-out command still wants to send is refused. */
const READING: Passage = {
  pass: async (session, { method }, forward) => {
    if (/^(Runtime\.(evaluate|callFunctionOn)|DOM\.scrollIntoViewIfNeeded)$/.test(method)) return forward(session);
    throw new Error(`${method} is no part of a read.`);
  },
};

function checkRef({ exhibit }: Turn, target: Target | undefined): void {
  if (target && 'ref' in target && !exhibit.refs.has(target.ref))
    throw new BrowserError(
      'STALE_REF',
      `${target.ref} is not in this page's latest snapshot. Take a snapshot for fresh refs.`,
    );
}

/**
 * A page that playwright-cli reads and acts on. Our own connection stays beside it as a witness: it applies the
 * network policy, and reports requests, dialogs, popups and the console.
 */
export class CliPage implements PageDriver {
  readonly events: PageDriver['events'];
  readonly #witness: CdpPage;
  readonly #daemon: Daemon;

  constructor(witness: CdpPage, daemon: Daemon) {
    this.#witness = witness;
    this.#daemon = daemon;
    this.events = witness.events;
  }

  get url(): string {
    return this.#witness.url;
  }

  get title(): string {
    return this.#witness.title;
  }

  get dialog(): Dialog | undefined {
    return this.#witness.dialog;
  }

  async perform(steps: Step[], operation: Operation): Promise<Omit<Receipt, 'pageId'>> {
    if (steps.length > 1) throw unsupported('A batch of steps');
    const crashed = this.#witness.pulse.failure?.code === 'PAGE_CRASHED';
    // playwright-cli closes a crashed tab, and an unanswered dialog would block a page for good.
    const ours = (step: Step): boolean => step.action === 'dialog' || crashed;
    const parts = steps.map((step) =>
      ours(step)
        ? step
        : { action: 'custom' as const, name: step.action, run: (visit: Visit) => this.#act(visit, step) },
    );
    const receipt = await perform(this.#witness.visit(operation), parts);
    // The witness numbers elements in its own way, which means nothing to playwright-cli.
    const changes = receipt.changes.replace(/ \[ref=\w+\]/g, '');
    const notes = changes === receipt.changes ? receipt.notes : [...(receipt.notes ?? []), 'Take a snapshot for refs.'];
    return { ...receipt, changes, notes };
  }

  snapshot({ target, urls }: { target?: Target; urls?: boolean }, operation: Operation): Promise<Outline> {
    if (target) throw unsupported('A snapshot of one part');
    return this.#daemon.onPage(this.#witness, { name: 'snapshot' }, operation, async (turn) => {
      const before = await this.#passwords(operation);
      const output = await turn.run(READING);
      const whole = withoutValues(output, [...before, ...(await this.#passwords(operation))]);
      turn.exhibit.refs = refsIn(whole);
      return { text: urls ? whole : whole.replace(/^ *- \/url: .*\n?/gm, '').trimEnd(), focusLine: 0 };
    });
  }

  async screenshot({ format, fullPage, target }: Capture, operation: Operation): Promise<Buffer> {
    if (format === 'pdf') throw unsupported('A PDF');
    const name = `screenshot.${format}`;
    const options = [`--filename=${name}`, ...(fullPage && !target ? ['--full-page'] : [])];
    const invocation = { name: 'screenshot', options, texts: target ? [targetText(target)] : [] };
    return this.#daemon.onPage(this.#witness, invocation, operation, async (turn) => {
      checkRef(turn, target);
      await this.#witness.visit(operation).answer(coverSecrets(this.#witness));
      const capture = (): Promise<string> => turn.run(READING);
      await (this.#witness.habitat.embedder?.whileShown(operation, capture) ?? capture());
      const file = join(turn.folder, name);
      return readFile(file).finally(() => rm(file, { force: true }));
    });
  }

  /** Resolves to the JSON text of what the snippet returns. */
  async runCode(body: string, operation: Operation): Promise<string | undefined> {
    const visit = this.#witness.visit(operation);
    const gate = new Gate(visit, `run this code:\n${body}`);
    await gate.approve();
    await this.#witness.habitat.embedder?.reveal(operation);
    return this.#daemon.onPage(this.#witness, snippetInvocation(body), operation, async (turn) => {
      let lasts = false;
      visit.beginInput(undefined, `run ${body}`);
      try {
        const output = await turn.run({
          pass(session, command, forward) {
            lasts ||= LASTING.has(command.method);
            return gate.pass(session, command, forward);
          },
        });
        operation.endInput();
        if (!this.dialog) return output || undefined;
        // The rest of the snippet must not run in a later turn.
        lasts = true;
        throw dialogOpenError(this.dialog);
      } catch (error) {
        const { code, detail } = toBrowserError(error);
        if (code !== 'CLI_FAILURE') throw error;
        operation.endInput();
        throw new BrowserError('SCRIPT_ERROR', `${detail}\nWhat the snippet did before that has happened.`);
      } finally {
        this.#witness.effects.end();
        // A route that nobody may answer any more would hold the page's requests for ever.
        if (lasts) turn.exhibit.view.close();
      }
    });
  }

  consoleMessages(level: ConsoleLevel): Promise<string[]> {
    return this.#witness.consoleMessages(level);
  }

  refreshTitle(): Promise<void> {
    return this.#witness.refreshTitle();
  }

  takeNews(): News {
    return this.#witness.takeNews();
  }

  holdsWork(): Promise<boolean> {
    return this.#witness.holdsWork();
  }

  close(): Promise<void> {
    return this.#witness.close();
  }

  detach(): Promise<void> {
    return this.#witness.detach();
  }

  async #act(visit: Visit, step: Step): Promise<void> {
    const { operation } = visit;
    const { target, ...invocation } = invocationOf(step);
    const words = [invocation.name, ...(invocation.texts ?? [])];
    const gate = new Gate(visit, words.slice(0, 2).join(' '));
    const destination = step.action === 'navigate' ? [await this.#destinationOf(step.to)] : [];
    for (const url of destination) this.#witness.setting.rules.network.checkNavigation(url);
    await gate.approve(...destination);
    await this.#daemon.onPage(this.#witness, invocation, operation, async (turn) => {
      checkRef(turn, target);
      let sent = false;
      let refusal: unknown;
      visit.beginInput(undefined, words.join(' '));
      try {
        await turn.run({
          async pass(session, command, forward) {
            const isInput = command.method.startsWith('Input.') && command.params?.type !== 'mouseMoved';
            const noting: typeof forward = (...request) => {
              sent ||= isInput;
              return forward(...request);
            };
            try {
              const result = await gate.pass(session, command, noting);
              sent ||= /^Page\.(navigate|reload)/.test(command.method);
              return result;
            } catch (error) {
              if (error instanceof BrowserError) refusal = error;
              throw error;
            }
          },
        });
      } catch (error) {
        const { code, detail } = toBrowserError(error);
        const answered = ANSWERED.test(detail) || detail.includes('Download is starting');
        if (step.action === 'navigate' && code === 'CLI_FAILURE' && answered) return;
        const unloadable = step.action === 'navigate' && /net::ERR_/.test(detail);
        // Only playwright-cli's own report ends the doubt, and only if it had sent nothing.
        if (code !== 'CLI_FAILURE' || (sent && !unloadable)) throw error;
        operation.endInput();
        throw (
          refusal ??
          new BrowserError(unloadable ? 'NAVIGATION_FAILED' : code, unloadable ? detail : `Nothing was sent. ${detail}`)
        );
      }
    });
  }

  async #destinationOf(to: StepOf<'navigate'>['to']): Promise<string> {
    if (typeof to === 'object') return to.url;
    const { currentIndex, entries } = await historyOf(this.#witness.session);
    const url = entries[currentIndex + { back: -1, reload: 0, forward: 1 }[to]]?.url;
    if (url && (to === 'reload' || !url.startsWith('about:blank'))) return url;
    throw new BrowserError('NAVIGATION_FAILED', `There is no page to go ${to} to in this tab's history.`);
  }

  async #passwords(operation: Operation): Promise<string[]> {
    const asked = this.#witness.frames.all.map(async ({ world }) => {
      const request = { expression: PASSWORDS, contextId: world?.contextId, returnByValue: true };
      const reply = await world?.session.send('Runtime.evaluate', request).catch(ignore);
      return z.array(z.string()).safeParse(reply?.result.value).data ?? [];
    });
    return (await this.#witness.visit(operation).answer(Promise.all(asked))).flat();
  }
}
