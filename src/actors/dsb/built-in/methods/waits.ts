import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { BrowserError } from '../../../../core/errors.ts';
import type { StepOf } from '../../../../core/steps.ts';
import type { CdpPage } from '../../../../drivers/cdp/page.ts';
import { wait } from '../../../../drivers/cdp/steps/environment.ts';
import type { Visit } from '../../../../drivers/cdp/visit.ts';
import { dialogOpenError } from '../../../../drivers/failures.ts';
import { explainVerdict } from '../../../verdicts.ts';
import { sha256 } from '../files.ts';
import { bounded, count, filled, method, milliseconds, seconds, timeoutSeconds } from '../method.ts';
import { runScript } from '../script.ts';
import { bySelector, countOf, selector, selectorTarget } from '../targets.ts';
import type { Turn } from '../turn.ts';
import { visibleText } from './content.ts';
import { orHidden } from './elements.ts';

const NETWORK_QUIET_MS = 500;
const STABLE_TEXT_CHARS = 2000;

const inflightOf = ({ network }: CdpPage): number => network.open.filter(({ type }) => type !== 'EventSource').length;
/** Changes whenever a request starts or ends. */
const trafficOf = (page: CdpPage): string => `${page.network.exchanges.at(-1)?.id} ${inflightOf(page)}`;

/** Follows a value, and tells when it has been the same for long enough. */
function steadiness(quietMs: number): { changes: number; holds(value: string): boolean } {
  let last: string | undefined;
  let since = 0;
  return {
    changes: 0,
    holds(value) {
      if (value !== last) {
        if (last !== undefined) this.changes++;
        [last, since] = [value, performance.now()];
      }
      return performance.now() - since >= quietMs;
    },
  };
}

async function timed<T extends object>(work: Promise<T>): Promise<T & { waitedMs: number }> {
  const began = performance.now();
  return { ...(await work), waitedMs: Math.round(performance.now() - began) };
}

function waitUntil(turn: Turn, until: StepOf<'wait'>['until'], ms: number): Promise<{ url: string }> {
  const end = performance.now() + ms;
  return turn.visit(
    async (visit) => {
      await wait(visit, { action: 'wait', until, timeoutMs: Math.max(0, Math.round(end - performance.now())) });
      if (visit.page.dialog) throw dialogOpenError(visit.page.dialog);
      return { url: visit.page.url };
    },
    { extraMs: ms },
  );
}

async function isShown(visit: Visit, named: { selector: string }): Promise<boolean> {
  const target = selectorTarget(visit.page, named);
  return (await (await visit.locate(target)).world.call('dsbFacts', target).catch(orHidden)).visible;
}

export const waitMethods = {
  wait: method({ seconds }, async ({ seconds: ms }, { caller: { signal } }) => {
    await sleep(ms, undefined, { signal }).catch(() => Promise.reject(explainVerdict('aborted')));
    return { waitedMs: ms };
  }),
  wait_for_text: method({ text: filled, timeoutSeconds }, ({ text, timeoutSeconds: ms }, turn) =>
    timed(waitUntil(turn, { text }, ms)),
  ),
  wait_for_url: method({ url: filled, timeoutSeconds }, ({ url, timeoutSeconds: ms }, turn) =>
    timed(waitUntil(turn, { url }, ms)),
  ),
  wait_for_element: method({ ...bySelector, timeoutSeconds }, (params, turn) =>
    timed(
      turn.poll(
        params.timeoutSeconds,
        `nothing that matches ${JSON.stringify(params.selector)} is shown`,
        async (visit) => ((await isShown(visit, params)) ? { found: true } : undefined),
      ),
    ),
  ),
  wait_for_load: method(
    { state: z.enum(['load', 'domcontentloaded', 'networkidle']).default('load'), timeoutSeconds },
    ({ state, timeoutSeconds: ms }, turn) => {
      const traffic = steadiness(NETWORK_QUIET_MS);
      return turn.poll(ms, `the page has not reached ${state}`, ({ page }) => {
        const { pending, parsed, loaded } = page.loader;
        const quiet = state !== 'networkidle' || (traffic.holds(trafficOf(page)) && inflightOf(page) === 0);
        return !pending && (state === 'domcontentloaded' ? parsed : loaded) && quiet ? { state } : undefined;
      });
    },
  ),
  wait_for_function: method(
    { expression: filled, timeoutSeconds },
    async ({ expression, timeoutSeconds: ms }, turn) => {
      const { value } = await runScript(turn, { body: expression, until: { ms, passes: Boolean } });
      if (!value)
        throw new BrowserError('TIMEOUT', `After ${ms} ms, the expression is still ${JSON.stringify(value)}.`);
      return { result: value };
    },
  ),
  wait_for_count: method(
    { ...bySelector, min: count.optional(), max: count.optional(), equals: count.optional(), timeoutSeconds },
    (params, turn) => {
      const { equals, min = equals, max = equals } = params;
      if (min === undefined && max === undefined) throw new BrowserError('INVALID_INPUT', 'Give min, max or equals.');
      return timed(
        turn.poll(
          params.timeoutSeconds,
          `${JSON.stringify(params.selector)} has not reached that count`,
          async (visit) => {
            const count = await countOf(visit, selectorTarget(visit.page, params));
            return count >= (min ?? 0) && count <= (max ?? count) ? { matched: true, count } : undefined;
          },
        ),
      );
    },
  ),
  wait_for_stable: method(
    { selector: selector.optional(), quietMs: milliseconds.default(800), timeoutSeconds },
    (params, turn) => {
      const content = steadiness(params.quietMs);
      return turn.poll(params.timeoutSeconds, 'the text is missing or still changing', async (visit) => {
        const whole = await visibleText(visit, params).catch(orHidden);
        const steady = content.holds(JSON.stringify(whole));
        if (typeof whole !== 'string' || !steady) return undefined;
        return {
          stable: true,
          changes: content.changes,
          fingerprint: sha256(Buffer.from(whole)).slice(0, 16),
          ...bounded(whole, STABLE_TEXT_CHARS),
        };
      });
    },
  ),
  wait_for_idle: method(
    { selector: selector.optional(), text: filled.optional(), quietMs: milliseconds.default(500), timeoutSeconds },
    (params, turn) => {
      const { selector, text = '' } = params;
      const activity = steadiness(params.quietMs);
      return timed(
        turn.poll(params.timeoutSeconds, 'the page is still busy, or lacks what was asked for', async (visit) => {
          const whole = await visibleText(visit, {});
          const quiet = activity.holds(`${trafficOf(visit.page)} ${whole}`) && inflightOf(visit.page) === 0;
          const idle = quiet && whole.includes(text) && (!selector || (await isShown(visit, { selector })));
          return idle ? { idle, mutations: activity.changes, inflight: 0 } : undefined;
        }),
      );
    },
  ),
};
