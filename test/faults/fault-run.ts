// Strikes agents in DSH's own runtime with faults while they place orders. The seed fixes the plan; timing still varies.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { ignore, within } from '../../src/core/async.ts';
import { startDsh } from '../support/dsh.ts';
import { scratch } from '../support/tools.ts';
import { HABITATS } from './habitats.ts';
import { orphansIn } from './processes.ts';
import { judge, startShop } from './shop.ts';
import { Shopper } from './shopper.ts';

/** Stops the page's thread without using the processor. */
const block = (name) =>
  `{ const wait = new XMLHttpRequest(); wait.open('GET', '/click?page=${name}', false); wait.send(); }`;

/** Each finds its aim, and returns the strike. A strike may return what lifts the fault again. */
const PAGE_FAULTS = {
  'renderer crash': async ({ tab }) => {
    const { session } = await tab();
    return () => void session.send('Page.crash').catch(ignore);
  },
  'tab closed by the person': async ({ tab }) => {
    const { session, targetId } = await tab();
    return () => void session.connection.root.send('Target.closeTarget', { targetId }).catch(ignore);
  },
  'hung page': async ({ tab, shop, plan }) => {
    const { session } = await tab();
    return () => {
      const name = randomUUID();
      const resume = shop.stall(name);
      session.send('Runtime.evaluate', { expression: plan.spins ? 'for (;;);' : block(name) }).catch(ignore);
      if (plan.lasts) return undefined;
      return plan.spins ? () => session.send('Runtime.terminateExecution').catch(ignore) : resume;
    };
  },
  deadline:
    ({ shop, shopper }) =>
    () =>
      shop.stall(shopper.page.name),
  cancel:
    ({ cancel }) =>
    () =>
      cancel.abort(),
  'session disposal':
    ({ shopper }) =>
    async () => {
      await shopper.agent.end();
      return () => Object.assign(shopper, { agent: undefined, page: undefined });
    },
};

/** These reach every agent at once. */
const BROWSER_FAULTS = {
  'browser kill': ({ browser }) => browser.kill(),
  'connection cut': ({ browser }) => browser.cut(),
  'plugin reload': ({ dsh }) => dsh.reload(),
};

export const FAULT_NAMES = Object.keys({ ...PAGE_FAULTS, ...BROWSER_FAULTS });

/** A round has one fault of each kind that reaches the whole browser, and the rest on single pages. */
const ROUND = 63;
/** The faults that cost no process come more often, which keeps a long run short. */
const ROTA = [...Object.keys(PAGE_FAULTS), 'cancel', 'deadline', 'hung page', 'cancel'];

const oneIn = (chances) => fc.nat(chances - 1).map((draw) => draw === 0);
const PLAN = fc.record({
  calls: fc.array(fc.constantFrom('click', 'click', 'click', 'fill', 'navigate', 'snapshot'), {
    minLength: 2,
    maxLength: 3,
  }),
  afterCalls: fc.nat(1),
  delayMs: fc.nat(5).chain((power) => fc.nat(2 ** (power + 2))),
  spins: oneIn(8),
  lasts: oneIn(4),
});

/** Queues the calls all at once, and strikes some way into them. */
async function strikeDuring(run, name, plan, calls, strike) {
  let open = calls.length;
  for (const call of calls) void call.then(() => open--);
  await Promise.all(calls.slice(0, plan.afterCalls));
  await Promise.race([sleep(plan.delayMs), Promise.all(calls)]);
  run.faults[name] = (run.faults[name] ?? 0) + 1;
  if (open > 0) run.struckMidCall++;
  const lift = await strike();
  await Promise.all(calls);
  await within(1000, Promise.resolve(lift?.()));
}

async function pageFault(run, shopper, name, plan) {
  if (!shopper.page) await shopper.recover();
  if (!shopper.page) throw new Error(`${name}: no page could be opened`);
  const { root } = await run.browser.connection();
  const attachments = [];
  async function tab() {
    const { targetInfos } = await root.send('Target.getTargets');
    const { targetId } = targetInfos.find(({ url }) => URL.parse(url)?.searchParams.get('page') === shopper.page.name);
    const { sessionId } = await root.send('Target.attachToTarget', { targetId, flatten: true });
    attachments.push(sessionId);
    return { targetId, session: root.connection.session(sessionId) };
  }
  const cancel = new AbortController();
  const strike = await PAGE_FAULTS[name]({ ...run, shopper, plan, tab, cancel });
  shopper.fault = name;
  const calls = plan.calls.map((kind) => shopper.act(kind, cancel.signal));
  await strikeDuring(run, name, plan, calls, strike);
  await shopper.recover();
  for (const sessionId of attachments) root.send('Target.detachFromTarget', { sessionId }).catch(ignore);
}

async function browserFault(run, shoppers, name, plan) {
  for (const shopper of shoppers) shopper.fault = name;
  const calls = shoppers.flatMap((shopper) => (shopper.page ? plan.calls.map((kind) => shopper.act(kind)) : []));
  await strikeDuring(run, name, plan, calls, () => BROWSER_FAULTS[name](run));
  await Promise.all(shoppers.map((shopper) => shopper.recover()));
}

/** `goesOn` is asked before each round. */
export async function runFaults({ count, seed, habitat, agents = 6, timeoutMs = 1500, goesOn = (_done) => true }) {
  const startedAt = performance.now();
  const problems = { unsettled: [], unhandled: [], unexplained: [], deadEnds: [], notStruck: [] };
  const noteUnhandled = (error) => problems.unhandled.push(String(error?.stack ?? error));
  const noteMiss = (error) => problems.notStruck.push(error.message);
  process.on('unhandledRejection', noteUnhandled).on('uncaughtException', noteUnhandled);
  const place = scratch();
  const shop = await startShop();
  const browser = await HABITATS[habitat](place.root);
  const dsh = await startDsh({ ...place.config, ...browser.config, timeoutMs });
  const run = {
    shop,
    browser,
    dsh,
    problems,
    orders: new Map(),
    faults: {},
    endings: {},
    struckMidCall: 0,
    pagesOpened: 0,
  };
  const shoppers = Array.from({ length: agents }, () => new Shopper(run));
  const plans = fc.sample(PLAN, { seed, numRuns: count, unbiased: true });
  const browserFaults = Object.keys(BROWSER_FAULTS);
  try {
    while (plans.length > 0 && goesOn(count - plans.length)) {
      const round = plans.splice(0, ROUND);
      const wide = round.splice(0, browserFaults.length);
      await Promise.all(
        shoppers.map(async (shopper) => {
          while (round.length > 0)
            await pageFault(run, shopper, ROTA[(round.length - 1) % ROTA.length], round.pop()).catch(noteMiss);
        }),
      );
      for (const [index, plan] of wide.entries())
        await browserFault(run, shoppers.slice(0, 2), browserFaults[index], plan);
      await Promise.all(shoppers.slice(2).map((shopper) => shopper.recover()));
    }
  } finally {
    await dsh.stop();
    await browser.stop();
    shop.close();
    problems.orphans = await orphansIn(place.root);
    place.remove();
    process.off('unhandledRejection', noteUnhandled).off('uncaughtException', noteUnhandled);
  }
  const { faults, struckMidCall, endings, orders } = run;
  return {
    ...{ habitat, seed, faults, struckMidCall, endings },
    actions: orders.size,
    received: shop.received.size,
    seconds: Math.round((performance.now() - startedAt) / 1000),
    problems: { ...judge(orders, shop.received), ...problems },
  };
}
