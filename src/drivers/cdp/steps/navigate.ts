import { ignore } from '../../../core/async.ts';
import { BrowserError } from '../../../core/errors.ts';
import type { StepOf } from '../../../core/steps.ts';
import { historyOf } from '../active-page.ts';
import type { CdpPage } from '../page.ts';
import type { Visit } from '../visit.ts';

const ANSWER_WAIT_MS = 2900;
const START_WAIT_MS = 1000;
/** An error status with an empty body is reported as a failure, but it is an answer like any other. */
export const ANSWERED = /ERR_HTTP_RESPONSE_CODE_FAILURE|ERR_INVALID_AUTH_CREDENTIALS|ERR_ABORTED/;

function failure({ network, setting: { rules } }: CdpPage, url: string, errorText: string): BrowserError {
  if (errorText === 'net::ERR_BLOCKED_BY_CLIENT') {
    const refused = network.exchanges.findLast(({ type, error }) => type === 'Document' && error);
    const reason = (refused && rules.network.refusalOf(refused.url)) ?? '';
    return new BrowserError(
      'BLOCKED',
      `${rules.shownUrl(url)} led to an address that the network policy refuses. ${reason}`.trim(),
    );
  }
  const cause = errorText
    .replace(/^net::ERR_/, '')
    .replaceAll('_', ' ')
    .toLowerCase();
  return new BrowserError(
    'NAVIGATION_FAILED',
    `${rules.shownUrl(url)} could not be loaded: ${cause} (${errorText}). Check the address and its server.`,
  );
}

async function goTo(visit: Visit, url: string): Promise<void> {
  const { page, operation } = visit;
  const { rules } = page.setting;
  rules.network.checkNavigation(url);
  rules.secrets.refuseMarks(url, 'Follow a link to that address instead.');
  await rules.confirm(`go to ${rules.shownUrl(url)}`, [url], operation);
  const crashed = page.pulse.failure?.code === 'PAGE_CRASHED';
  visit.beginInput(undefined, `navigate ${url}`);
  if (crashed) page.pulse.failure = undefined;
  const navigation = page.session.send('Page.navigate', { url });
  if (crashed) navigation.then(() => page.revive(), ignore);
  const answer = await page.pulse.race(navigation, () => page.dialog, ANSWER_WAIT_MS, operation.signal);
  const { errorText, isDownload, loaderId } = answer?.value ?? {};
  if (loaderId && !errorText) await visit.until(() => page.loader.loaderId === loaderId, START_WAIT_MS);
  if (!errorText || isDownload || ANSWERED.test(errorText)) return;
  await visit.until(() => !page.loader.pending, START_WAIT_MS);
  page.takeNewsButDownloads();
  operation.endInput();
  throw failure(page, url, errorText);
}

/** The commands below answer before the navigation has begun. */
async function start(visit: Visit, action: string, send: () => Promise<unknown>): Promise<void> {
  const { page } = visit;
  const { loader, frames } = page;
  const before = { documents: loader.documents, moves: loader.moves };
  visit.beginInput(undefined, `${action} ${frames.main.url}`);
  await visit.answer(send());
  await visit.until(
    () => loader.pending || loader.documents !== before.documents || loader.moves !== before.moves,
    START_WAIT_MS,
  );
}

async function reload(visit: Visit): Promise<void> {
  const { page } = visit;
  const { url } = page.frames.main;
  if (page.network.documentOf(page.loader.loaderId)?.method === 'POST') {
    throw new BrowserError(
      'BLOCKED',
      'This page is the answer to a form, and a reload would send that form again. Navigate to a URL instead.',
    );
  }
  if (page.pulse.failure?.code === 'PAGE_CRASHED') return goTo(visit, url);
  await visit.approve('reload');
  // Chromium applies Page.reload on a guest to the window around it, which would destroy every guest.
  const { session, habitat } = page;
  return start(visit, 'reload', () =>
    habitat.embedder
      ? session.send('Runtime.evaluate', { expression: 'location.reload()' })
      : session.send('Page.reload', {}),
  );
}

async function traverse(visit: Visit, way: 'back' | 'forward'): Promise<void> {
  const { session, setting, frames } = visit.page;
  const { rules } = setting;
  const { currentIndex, entries } = await visit.answer(historyOf(session));
  const index = currentIndex + (way === 'back' ? -1 : 1);
  const entry = entries[index];
  if (!entry || (index === 0 && entry.url.startsWith('about:blank'))) {
    throw new BrowserError('NAVIGATION_FAILED', `There is no page to go ${way} to in this tab's history.`);
  }
  rules.network.checkNavigation(entry.url);
  await rules.confirm(`go ${way} to ${rules.shownUrl(entry.url)}`, [frames.main.url, entry.url], visit.operation);
  await start(visit, way, () => session.send('Page.navigateToHistoryEntry', { entryId: entry.id }));
}

export function navigate(visit: Visit, { to }: StepOf<'navigate'>): Promise<void> {
  if (typeof to === 'object') return goTo(visit, to.url);
  return to === 'reload' ? reload(visit) : traverse(visit, to);
}
