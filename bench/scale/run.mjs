// How the product grows: with the page, with the number of sessions, and what it adds to DSH's start.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { figure, markdownTable, median, stopwatch, times } from '../lib/figures.mjs';
import { HOSTS } from '../lib/hosts.mjs';
import { readOptions, select } from '../lib/options.mjs';
import { driverRssMb, rendererRssMb, run } from '../lib/processes.mjs';
import { refOf } from '../lib/refs.mjs';
import { inRig } from '../lib/rig.mjs';
import { startShop, TABLE_ROWS } from '../lib/shop.mjs';

const SESSIONS = 8;
const CLICKS = 5;
const WARM_UP_SECONDS = 1;
const LOAD_LIMIT_MS = 100;

async function withHost(via, rig, work) {
  const box = rig.sandbox();
  const host = await HOSTS[via](box);
  rig.atEnd(host.close);
  try {
    return await work(host, box);
  } finally {
    await host.close();
  }
}

/** One sample, in a server and a browser of its own, so that no memory is left from the last. */
function sampleTable(rig, shop, rows) {
  return withHost('mcp', rig, async ({ call, pids }) => {
    const { pageId } = (await call('browser_open', { url: shop.visit('form').url })).data;
    const timed = (tool, input) => stopwatch(() => call(tool, { pageId, ...input }));
    const memory = () => ({ renderer: rendererRssMb(pids()), host: driverRssMb(pids()) });
    const before = memory();
    const navigation = await timed('browser_navigate', { url: shop.visit('table').url });
    const snapshot = await timed('browser_snapshot');
    const { data } = snapshot.result;
    const whole = data.truncated ? readFileSync(data.snapshotPath, 'utf8') : data.snapshot;
    refOf(whole, 'button', `Edit ${rows}`);
    const after = memory();
    const clicks = [];
    for (let n = 1; n <= CLICKS; n++) {
      const label = `Edit ${Math.ceil((rows * n) / CLICKS)}`;
      const { ms, result } = await timed('browser_click', { ref: refOf(whole, 'button', label) });
      assert.ok(result.text.includes(`Selected: ${label}`), 'the receipt lacks the change');
      clicks.push({ ms, chars: result.text.length });
    }
    return {
      'Navigate (ms)': navigation.ms,
      'Snapshot (ms)': snapshot.ms,
      'Navigate and snapshot (ms)': navigation.ms + snapshot.ms,
      'Whole snapshot (characters)': whole.length,
      'Renderer memory, over the form (MB)': after.renderer - before.renderer,
      'Host memory, over the form (MB)': after.host - before.host,
      'Click (ms)': median(clicks.map(({ ms }) => ms)),
      "Click's receipt (characters)": median(clicks.map(({ chars }) => chars)),
    };
  });
}

/** `samples` holds a list for each of the two columns. */
function comparison(header, samples) {
  const rows = Object.keys(samples[0][0]).map((name) => {
    const [small, large] = samples.map((column) => median(column.map((sample) => sample[name])));
    return [name, figure(small), figure(large), times(large / small)];
  });
  return { text: markdownTable([...header, 'Ratio'], rows), json: samples };
}

async function interleaved(rounds, columns, sample) {
  const samples = columns.map(() => []);
  for (let round = 0; round < rounds; round++)
    for (const [index, column] of columns.entries()) samples[index].push(await sample(column, index));
  return samples;
}

async function tableGrowth(rig, { rounds = 3, rows = TABLE_ROWS }) {
  const sizes = [rows, 10 * rows];
  const shops = await Promise.all(sizes.map((size) => startShop({ rows: size })));
  for (const shop of shops) rig.atEnd(shop.close);
  const samples = await interleaved(rounds, sizes, (size, index) => sampleTable(rig, shops[index], size));
  return comparison(['The table', ...sizes.map((size) => `${figure(size)} rows`)], samples);
}

/** Resolves to a function that makes the session's next call: a fill and a click by turns, each checked. */
async function openSession(call, shop) {
  const { pageId, changes } = (await call('browser_open', { url: shop.visit('form').url })).data;
  const [field, button] = [refOf(changes, 'textbox', 'Full name'), refOf(changes, 'button', 'Save draft')];
  let calls = 0;
  return async () => {
    const text = `Ada ${++calls}`;
    const [tool, input, shown] =
      calls % 2
        ? ['browser_fill', { ref: field, text }, text]
        : ['browser_click', { ref: button }, `Drafts saved: ${calls / 2}`];
    const reply = await call(tool, { pageId, ...input });
    assert.ok(reply.text.includes(shown), `the receipt of ${tool} lacks "${shown}": ${reply.text}`);
  };
}

function processorTime() {
  const sum = (pick) => cpus().reduce((total, core) => total + pick(core.times), 0);
  return { idle: sum(({ idle }) => idle), all: sum((spent) => Object.values(spent).reduce((a, b) => a + b)) };
}

async function keepCalling(sessions, seconds) {
  const [start, before] = [performance.now(), processorTime()];
  const latencies = [];
  await Promise.all(
    sessions.map(async (next) => {
      while (performance.now() - start < seconds * 1000) latencies.push((await stopwatch(next)).ms);
    }),
  );
  const after = processorTime();
  return {
    'Calls a second': (latencies.length * 1000) / (performance.now() - start),
    'A call (ms)': median(latencies),
    'All cores busy (%)': 100 * (1 - (after.idle - before.idle) / (after.all - before.all)),
  };
}

async function manySessions(rig, { rounds = 3, seconds = 2 }) {
  const shop = await startShop();
  rig.atEnd(shop.close);
  return withHost('dsh', rig, async (host, box) => {
    const sessions = [];
    while (sessions.length < SESSIONS) sessions.push(await openSession(await host.newSession(box.dir), shop));
    await keepCalling(sessions, WARM_UP_SECONDS);
    const samples = await interleaved(rounds, [1, SESSIONS], (count) => keepCalling(sessions.slice(0, count), seconds));
    return comparison(['Sessions in DSH', '1', `${SESSIONS} at once`], samples);
  });
}

async function pluginLoad(rig, { rounds = 7 }) {
  const { dir, env } = rig.sandbox();
  const script = join(import.meta.dirname, 'plugin-load.mjs');
  const samples = [];
  while (samples.length < rounds) samples.push(Number(await run(process.execPath, [script], { cwd: dir, env })));
  const ms = median(samples);
  const verdict = ms < LOAD_LIMIT_MS ? 'met' : 'missed';
  return {
    text: `The plugin adds ${figure(ms)} ms to DSH's start (under ${LOAD_LIMIT_MS}: ${verdict}).`,
    json: samples,
  };
}

const PARTS = { table: tableGrowth, sessions: manySessions, load: pluginLoad };

const USAGE = `npm run bench -- scale [--ops a,b] [--rounds N] [--rows N] [--seconds N] [--json]

  --ops       ${Object.keys(PARTS).join(' ')}
  --rows      of the smaller table (default ${TABLE_ROWS})
  --seconds   for which the sessions call in each round (default 2)`;

export function main(args) {
  const kinds = { ops: 'list', rounds: 'count', rows: 'count', seconds: 'count', json: 'flag' };
  const options = readOptions(args, kinds, USAGE);
  const names = select(options.ops, Object.keys(PARTS));
  return inRig(options, async (rig) => {
    const [texts, json] = [[], {}];
    for (const name of names) {
      await rig.attempt(name, async () => {
        const report = await PARTS[name](rig, options);
        texts.push(report.text);
        json[name] = report.json;
      });
      rig.progress(name);
    }
    return { text: texts.join('\n\n'), json };
  });
}
