import type { Caller } from '../../core/caller.ts';
import { BrowserError } from '../../core/errors.ts';
import type { Page } from '../page.ts';
import type { Session } from '../session.ts';
import { explainVerdict } from '../verdicts.ts';
import { planOf } from './plan.ts';
import { registryOf } from './registry.ts';
import { sharedBrowserProblem } from './status.ts';

export type Claimed = { pageId: string; url: string; title: string; replacedExistingPageId?: string };

/** A fresh page actor would forget what keeps an action from being repeated, or the agent from acting. */
function checkReplaceable(former: Page, session: Session): void {
  const facts = former.actor?.getSnapshot().context;
  if (facts?.human) throw explainVerdict('human');
  if (former.session !== session || !(facts?.unread || facts?.held.length)) return;
  throw new BrowserError(
    facts.unread ? 'OUTCOME_UNKNOWN' : 'REQUEST_PENDING',
    `The visible page is already yours, as ${former.pageId}, and what came of an action on it is not known yet. Take a snapshot of it.`,
  );
}

/** Takes the tab that the person is looking at. Whatever pageId it had ends at once. */
export async function claim(session: Session, caller: Caller): Promise<Claimed> {
  const { runtime } = session;
  const plan = planOf(runtime);
  const problem = plan === 'launch' || plan === 'attach-or-launch' ? await sharedBrowserProblem(runtime) : undefined;
  if (problem) throw new BrowserError('UNSUPPORTED', `There is no page of the person's to claim. ${problem}`);

  const { page, replacedExistingPageId } = await session.onBrowser(caller, async (connection, operation) => {
    const { targetId } = await connection.claim(session.owner, operation);
    operation.signal.throwIfAborted();
    const formers = runtime.sessions.flatMap(({ pages }) => pages.filter((other) => other.targetId === targetId));
    for (const former of formers) checkReplaceable(former, session);
    const former = formers.at(-1) ?? registryOf(runtime).find(targetId);
    // The numbering goes on, so that a ref read under the former pageId can never name another element.
    const page = session.adopt({ targetId, source: 'claim', control: 'claimed', refs: former && { ...former.refs } });
    for (const replaced of formers) replaced.abandon('was claimed anew, which ended this pageId');
    return { page, replacedExistingPageId: former?.pageId };
  });
  const { pageId } = page;
  return session.onPage({ pageId, kind: 'log', caller }, ({ url, title }) => ({
    pageId,
    url,
    title,
    replacedExistingPageId,
  }));
}
