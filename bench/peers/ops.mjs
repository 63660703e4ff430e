// The operations. `sample(contestant, site, record)` takes one sample and throws unless it had its effect.
// `setup` runs once per contestant, untimed; `needs` says which contestants can take part.
// A "tokens" row records the texts themselves, which are counted when all timing is over.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { stopwatch } from '../lib/figures.mjs';
import { driverRssMb } from '../lib/processes.mjs';
import { findRef, refOf } from '../lib/refs.mjs';
import { TABLE_ROWS } from '../lib/shop.mjs';

const PAGES = ['form', 'table', 'docs'];
const LIGHT = { rounds: 11, warmUp: true };
const HEAVY = { rounds: 5 };
const PAUSE_MS = 40; // lets the previous contestant's browser finish painting

const fullText = (reply) => reply.full?.() ?? reply.text;
const evaluated = async (adapter, expression) => (await adapter.evaluate(expression)).value;

/** Runs `steps`, which pass each reply through `seen`; returns the time and what the model was sent. */
async function timed(steps) {
  const replies = [];
  const seen = async (pending) => {
    replies.push(await pending);
    return replies.at(-1);
  };
  await sleep(PAUSE_MS + Math.random() * 17); // the jitter avoids locking to the frame clock
  const { ms, result } = await stopwatch(() => steps(seen));
  return { ms, result, calls: replies.length, texts: replies.map((reply) => reply.text) };
}

async function load(adapter, site, name) {
  const { id, url } = site.visit(name);
  await adapter.navigate(url);
  return { id, snapshot: fullText(await adapter.snapshot('default')) };
}

const words = (text) => new Set(text.replace(/\\[nt]/g, ' ').match(/[A-Za-z0-9]{4,}/g));
const PAGE_FACTS = `({ search: location.search, state: document.readyState, text: document.body.innerText,
  controls: [...document.querySelectorAll('a[href],button,input,select,textarea')]
    .filter(e => e.checkVisibility({ visibilityProperty: true })).length })`;
const pageFacts = new Map();

/** The navigation arrived, and the snapshot holds 97% of the page's distinct words and refs for 90% of its controls. */
async function verifyRead(adapter, name, id, snapshot, mode) {
  if (!pageFacts.has(name)) pageFacts.set(name, await evaluated(adapter, PAGE_FACTS));
  assert.equal(await evaluated(adapter, 'location.search'), `?v=${id}`, 'the navigation did not arrive');
  const { text, controls } = pageFacts.get(name);
  const refs = snapshot.match(/\b(ref|uid)=\w+/g)?.length ?? 0;
  assert.ok(refs >= 0.9 * controls, `snapshot has ${refs} refs for ${controls} controls`);
  if (name === 'table') refOf(snapshot, 'button', `Edit ${TABLE_ROWS}`);
  if (mode === 'interactive') return;
  const have = words(snapshot),
    want = [...words(text)];
  const share = want.filter((word) => have.has(word)).length / want.length;
  assert.ok(share >= 0.97, `snapshot holds only ${(100 * share).toFixed(1)}% of the page's words`);
}

/** Always the first snapshot of a fresh document, so that nothing can be served from a cache. */
const readPage = (name, mode) => ({
  ...(name === 'form' ? LIGHT : HEAVY),
  needs: (adapter) => mode === 'default' || adapter.modes?.includes(mode),
  async sample({ adapter }, site, record) {
    const { id, url } = site.visit(name);
    const {
      ms,
      result: { navigateMs, reply },
    } = await timed(async () => {
      const start = performance.now();
      await adapter.navigate(url);
      return { navigateMs: performance.now() - start, reply: await adapter.snapshot(mode) };
    });
    const full = fullText(reply);
    await verifyRead(adapter, name, id, full, mode);
    const row = `${mode === 'default' ? 'snapshot' : mode}.${name}`;
    if (mode === 'default') record(`navigate.${name} ms`, navigateMs);
    record(`${row} ms`, ms - navigateMs);
    if (mode === 'default') record(`navigate+${row} ms`, ms);
    record.once(`${row} tokens`, [full]);
    if (mode === 'default' && name !== 'form') record.once(`${row} inline tokens`, [reply.text]);
  },
});

const clickOn = (name, label, rounds) => ({
  ...rounds,
  setup: async ({ adapter }, site) => ({ ...(await load(adapter, site, name)), count: 0 }),
  async sample({ adapter, state }, _site, record) {
    const target = label(++state.count);
    const ref = refOf(state.snapshot, 'button', target);
    const { ms, texts } = await timed((seen) => seen(adapter.click(ref)));
    assert.deepEqual(
      await evaluated(adapter, '[clicks.length, clicks.at(-1)]'),
      [state.count, target],
      'the click did not land',
    );
    record(`click.${name} ms`, ms);
    record(`click.${name} tokens`, texts);
  },
});

/** Looks until `pattern` is in what the model received, and returns the match. Misses always cost time. */
async function see(adapter, seen, reply, pattern, { chargeMisses }) {
  const deadline = performance.now() + 5000;
  const mode = adapter.modes?.includes('compact') ? 'compact' : 'default';
  while (!pattern.test(reply.text)) {
    assert.ok(performance.now() < deadline, `never saw ${pattern}`);
    reply = await adapter.snapshot(mode);
    if (chargeMisses || pattern.test(reply.text)) await seen(reply);
  }
  return reply.text.match(pattern);
}

function recordFlow(record, row, { ms, calls, texts }) {
  record(`${row} ms`, ms);
  record(`${row} calls`, calls);
  record(`${row} tokens`, texts);
}

const CONFIRMED = /Order confirmed (K\d{6})/;
const outcome = (batched) => ({
  rounds: 7,
  needs: (adapter) => !batched || adapter.clickWaitSnapshot,
  async sample({ adapter }, site, record) {
    const { id, snapshot } = await load(adapter, site, 'app');
    const ref = refOf(snapshot, 'button', 'Place order');
    const flow = await timed(async (seen) => {
      let reply = await seen(
        batched ? adapter.clickWaitSnapshot(ref, 'Order confirmed') : adapter.click(ref, { see: true }),
      );
      if (!CONFIRMED.test(reply.text) && adapter.waitText) reply = await seen(adapter.waitText('Order confirmed'));
      return see(adapter, seen, reply, CONFIRMED, { chargeMisses: true });
    });
    assert.equal(flow.result[1], site.orders.get(id), 'wrong confirmation code');
    recordFlow(record, batched ? 'outcome.batched' : 'outcome', flow);
  },
});

// Navigate, snapshot, three fills, tick, submit, read. A snapshot is skipped when the last reply made it needless.
const task = (batched) => ({
  rounds: 7,
  needs: (adapter) => !batched || adapter.submitForm,
  async sample({ adapter }, site, record) {
    const { id, url } = site.visit('form');
    const want = { name: `Ada Moreno ${id}`, email: 'ada@example.test', message: 'Please call me back', agree: 'on' };
    const flow = await timed(async (seen) => {
      let { text } = await seen(adapter.navigate(url));
      if (!findRef(text, 'button', 'Send'))
        ({ text } = await seen(adapter.snapshot(adapter.modes?.includes('interactive') ? 'interactive' : 'default')));
      const control = (role, name, value) => ({ role, name, value, ref: refOf(text, role, name) });
      const form = {
        fields: [
          control('textbox', 'Full name', want.name),
          control('textbox', 'Email', want.email),
          control('textbox', 'Message', want.message),
        ],
        checkbox: control('checkbox', 'Accept terms'),
        submit: control('button', 'Send'),
        doneText: 'Message received',
      };
      if (!batched) {
        for (const { ref, value } of form.fields) await seen(adapter.fill(ref, value));
        await seen(adapter.click(form.checkbox.ref));
      }
      const reply = await (batched
        ? adapter.submitForm(form, seen)
        : seen(adapter.click(form.submit.ref, { see: true })));
      // A model is too slow to race the confirmation page, so a look that comes too early is not a call.
      return see(adapter, seen, reply, /Message received (K\d{6})/, { chargeMisses: false });
    });
    assert.deepEqual(
      site.submissions.get(want.name),
      { ...want, topic: 'Sales', code: flow.result[1] },
      'the server got other values',
    );
    recordFlow(record, batched ? 'task.batched' : 'task', flow);
  },
});

const eachPage = (prefix, make) => Object.fromEntries(PAGES.map((name) => [`${prefix}.${name}`, make(name)]));

export const OPS = {
  cold: {
    rounds: 5,
    ownsSession: true,
    async sample(contestant, site, record) {
      try {
        const { ms, result } = await timed(async () => {
          await contestant.start(site.visit('form').url);
          return contestant.adapter.snapshot('default');
        });
        refOf(fullText(result), 'button', 'Send');
        record('cold ms', ms);
        record('rss.cold MB', driverRssMb(contestant.adapter.pids()));
      } finally {
        await contestant.stop();
      }
    },
  },
  schema: {
    rounds: 1,
    needs: (adapter) => adapter.schema,
    sample: async ({ adapter }, _site, record) => record('schema tokens', [await adapter.schema()]),
  },
  'click.form': clickOn('form', () => 'Save draft', LIGHT),
  fill: {
    ...LIGHT,
    setup: async ({ adapter }, site) => ({ ...(await load(adapter, site, 'form')), count: 0 }),
    async sample({ adapter, state }, _site, record) {
      const ref = refOf(state.snapshot, 'textbox', 'Full name'),
        text = `Ada Moreno the ${++state.count}th`;
      const { ms } = await timed(() => adapter.fill(ref, text));
      assert.equal(await evaluated(adapter, 'typed.name'), text, 'the text did not arrive');
      record('fill ms', ms);
    },
  },
  evaluate: {
    ...LIGHT,
    setup: async ({ adapter }, site) => ({ ...(await load(adapter, site, 'form')), count: 0 }),
    async sample({ adapter, state }, _site, record) {
      const { ms, result } = await timed(() =>
        adapter.evaluate('(window.calls = (window.calls ?? 0) + 1) + document.title'),
      );
      assert.equal(result.value, `${++state.count}Contact us`);
      record('evaluate ms', ms);
    },
  },
  screenshot: {
    ...LIGHT,
    rounds: 7,
    setup: async ({ adapter }, site) => ({ ...(await load(adapter, site, 'form')), count: 0 }),
    async sample({ adapter, state }, _site, record) {
      await adapter.evaluate(`document.querySelector('h1').textContent = 'Shot ${++state.count}'`);
      const { ms, result } = await timed(() => adapter.screenshot());
      const image = result.image();
      assert.match(image.toString('latin1', 0, 12), /^\x89PNG|^\xff\xd8|WEBP$/, 'not an image');
      assert.ok(!state.previous?.equals(image), 'the screenshot is stale');
      state.previous = image;
      record('screenshot ms', ms);
    },
  },
  outcome: outcome(false),
  'outcome.batched': outcome(true),
  task: task(false),
  'task.batched': task(true),
  ...eachPage('snapshot', (name) => readPage(name, 'default')),
  ...eachPage('compact', (name) => readPage(name, 'compact')),
  ...eachPage('interactive', (name) => readPage(name, 'interactive')),
  'click.table': clickOn('table', (count) => `Edit ${1 + ((count * 613) % TABLE_ROWS)}`, HEAVY),
  rss: { rounds: 1, sample: async ({ adapter }, _site, record) => record('rss.end MB', driverRssMb(adapter.pids())) },
};
