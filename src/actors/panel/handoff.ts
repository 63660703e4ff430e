// The wait inside `browser_handoff`.
import { waitFor } from 'xstate';
import { abortable, ignore, within } from '../../core/async.ts';
import { BrowserError } from '../../core/errors.ts';
import type { Operation } from '../../core/operation.ts';
import type { Receipt } from '../../core/receipt.ts';
import { CdpPage, requireCdp } from '../../drivers/cdp/page.ts';
import type { PageDriver } from '../../drivers/contract.ts';
import type { Page } from '../page.ts';
import { explainVerdict } from '../verdicts.ts';
import { audienceOf } from './audience.ts';
import { type HelpRequest, isDrivenByPerson, takeoversOf } from './takeover.ts';

/** People hand back right after their last click, before its page has loaded. */
const ARRIVAL_MS = 3000;

const unreachable = (why: string): BrowserError =>
  new BrowserError('UNSUPPORTED', `No person can be reached: ${why} Tell the user what you need instead.`);

/** Throws at once when a request would not be seen, or could not be acted on. */
export function checkReachable(page: Page, { requestHandoff }: Operation['caller']): void {
  const { driver, session } = page;
  const { runtime } = session;
  const windowless = driver instanceof CdpPage && driver.habitat.viewport !== undefined;
  if (requestHandoff && windowless) throw unreachable('the browser has no window. It needs headless: false.');
  if (requestHandoff || audienceOf(runtime).present) return;
  throw unreachable('that takes an open DSH window or, over MCP, headless: false and a client with elicitation.');
}

/** Resolves when the page is no longer the person's, and rejects when it is no longer anyone's. */
async function handedBack(page: Page, signal: AbortSignal): Promise<void> {
  const { actor } = page;
  const facts =
    actor &&
    (await waitFor(actor, ({ context }) => !context.human || context.closing || context.crashed || !context.linked, {
      signal,
    }).then(({ context }) => context, ignore));
  signal.throwIfAborted();
  const loss = !facts || facts.closing ? 'closed' : facts.crashed ? 'crashed' : facts.linked ? undefined : 'detached';
  if (loss) throw page.explain(loss) ?? explainVerdict(loss);
}

async function answerOf(page: Page, request: HelpRequest, operation: Operation, signal: AbortSignal): Promise<true> {
  const inWindow = operation.caller.requestHandoff?.(request.reason, signal).then((answer) => {
    if (answer === 'unavailable') throw unreachable('the client could not show the request.');
    request.declined = answer === 'rejected';
  });
  await abortable(Promise.race([handedBack(page, signal), ...(inWindow ? [inWindow] : [])]), signal);
  return true;
}

async function waitForPerson(page: Page, reason: string, operation: Operation): Promise<void> {
  const takeovers = takeoversOf(page.session);
  const { handoffTimeoutMs } = page.session.runtime.config;
  const request = {
    reason,
    expiresAt: Date.now() + handoffTimeoutMs,
    accepted: isDrivenByPerson(page),
    declined: false,
  };
  const ended = new AbortController();
  const signal = AbortSignal.any([operation.signal, ended.signal]);
  // A cancel settles the call at once, and the agent's next one must find the page free.
  signal.addEventListener('abort', () => {
    takeovers.requests.delete(page);
    if (!request.accepted) takeovers.handBack(page);
  });
  takeovers.requests.set(page, request);
  takeovers.lockOut(page);
  try {
    // Our clock starts first, so that it ends the wait before a host's own limit on the question does.
    const answer = Promise.resolve().then(() => answerOf(page, request, operation, signal));
    const answered = await operation.untimed(within(handoffTimeoutMs, answer));
    if (request.declined)
      throw new BrowserError(
        'HANDOFF_DECLINED',
        'The person declined. The page is yours again. Ask them how to go on.',
      );
    if (answered) return;
    throw new BrowserError(
      'TIMEOUT',
      request.accepted
        ? `The person is still driving after ${handoffTimeoutMs} ms. Call browser_handoff again to go on waiting.`
        : `Nobody handed the page back within ${handoffTimeoutMs} ms. It is yours again. Tell the user what you need.`,
    );
  } finally {
    ended.abort();
  }
}

/** Locks the agent out, waits for the person, and reports what they changed. */
export async function handOff(
  page: Page,
  driver: PageDriver,
  reason: string,
  operation: Operation,
): Promise<Omit<Receipt, 'pageId'>> {
  const tab = requireCdp(driver, 'browser_handoff');
  const before = { url: tab.url, documents: tab.loader.documents };
  if (operation.caller.requestHandoff) tab.session.send('Page.bringToFront').catch(ignore);
  await waitForPerson(page, reason, operation);
  await tab.visit(operation).until(() => !tab.loader.pending && tab.loader.parsed, ARRIVAL_MS);
  const receipt = await tab.perform([], operation);
  const navigated = receipt.url !== before.url || tab.loader.documents !== before.documents;
  return { ...receipt, navigated: navigated || undefined };
}
