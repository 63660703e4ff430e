// Ours, the peers and the floors take turns at each operation.
import { setTimeout as sleep } from 'node:timers/promises';
import { readOptions, select } from '../lib/options.mjs';
import { shutDown } from '../lib/processes.mjs';
import { inRig } from '../lib/rig.mjs';
import { startShop } from '../lib/shop.mjs';
import { CONTESTANTS } from './adapters/index.mjs';
import { installPeers } from './installed.mjs';
import { OPS } from './ops.mjs';
import { fullTable, summarize } from './report.mjs';
import { judge, targetsTable } from './targets.mjs';

const MIN_ROUNDS = 3;
/** Past this and MIN_ROUNDS, a slow contestant sits out the rest of an operation. */
const OP_BUDGET_MS = 3000;
/** Chromium keeps working for a while after its first page. */
const START_UP_MS = 1000;

const USAGE = `npm run bench -- [--only a,b] [--ops a,b] [--rounds N] [--targets] [--json]
npm run bench -- wide|scale [--help]
npm run bench -- live [--seconds N] [--clicks N]

  --only      ${Object.keys(CONTESTANTS).join(' ')}, or the groups peer and floor
  --ops       ${Object.keys(OPS).join(' ')}
  --targets   print only the table of targets
  OURS=...    a command line to measure in place of "node dist/cli.js mcp"`;

function enter(name, box) {
  return {
    name,
    kind: CONTESTANTS[name].kind,
    async start(url) {
      this.adapter = CONTESTANTS[name].create(box);
      await this.adapter.open(url);
    },
    async stop() {
      const { adapter } = this;
      this.adapter = undefined;
      if (adapter) await shutDown(adapter);
    },
  };
}

function recorder(samples, name) {
  const record = (row, value) => {
    if (!samples.has(row)) samples.set(row, new Map());
    samples.get(row).set(name, [...(samples.get(row).get(name) ?? []), value]);
  };
  record.once = (row, value) => samples.get(row)?.has(name) || record(row, value);
  return record;
}

/** Resolves to the samples, by row and contestant. */
async function runOp(opName, { rig, site, contestants, fixedRounds }) {
  const op = OPS[opName];
  const samples = new Map();
  const spent = new Map();
  const attempt = (contestant, action) => rig.attempt(`${contestant.name} ${opName}`, action);
  for (const contestant of contestants) {
    if (!op.ownsSession && (!contestant.adapter || (op.needs && !op.needs(contestant.adapter)))) continue;
    const ready = await attempt(contestant, async () => {
      contestant.state = await op.setup?.(contestant, site);
    });
    if (ready) spent.set(contestant, 0);
  }
  const rounds = op.rounds === 1 ? 1 : (fixedRounds ?? op.rounds);
  for (let round = op.warmUp ? -1 : 0; round < rounds; round++) {
    const field = [...spent.keys()];
    for (const contestant of round % 2 ? field.reverse() : field) {
      if (!fixedRounds && round >= MIN_ROUNDS && spent.get(contestant) > OP_BUDGET_MS) continue;
      const record = recorder(round < 0 ? new Map() : samples, contestant.name);
      const start = performance.now();
      if (await attempt(contestant, () => op.sample(contestant, site, record))) {
        spent.set(contestant, spent.get(contestant) + performance.now() - start);
      } else {
        // Whoever fails once gets no figure for this operation.
        spent.delete(contestant);
        for (const cells of samples.values()) cells.delete(contestant.name);
      }
    }
  }
  if (spent.size > 0) rig.progress(opName);
  return samples;
}

async function openSessions({ rig, site, contestants }) {
  for (const contestant of contestants) {
    const opened = await rig.attempt(`${contestant.name} open`, async () => {
      await contestant.start(site.visit('form').url);
      await contestant.adapter.prepare?.();
    });
    if (!opened) await contestant.stop();
  }
  await sleep(START_UP_MS);
}

export function main(args) {
  const kinds = { only: 'list', ops: 'list', rounds: 'count', targets: 'flag', json: 'flag' };
  const options = readOptions(args, kinds, USAGE);
  const opNames = select(options.ops, Object.keys(OPS));
  const names = select(options.only, Object.keys(CONTESTANTS), (name, word) =>
    [name, CONTESTANTS[name].kind].includes(word),
  );
  if (names.some((name) => CONTESTANTS[name].kind === 'peer')) installPeers();

  return inRig(options, async (rig) => {
    const site = await startShop({ docs: opNames.some((name) => name.endsWith('.docs')) });
    const contestants = names.map((name) => enter(name, rig.sandbox()));
    rig.atEnd(site.close);
    for (const contestant of contestants) rig.atEnd(() => contestant.stop());

    const race = { rig, site, contestants, fixedRounds: options.rounds };
    const samples = [];
    const shared = opNames.filter((name) => !OPS[name].ownsSession);
    for (const name of opNames.filter((name) => OPS[name].ownsSession)) samples.push(...(await runOp(name, race)));
    if (shared.length > 0) await openSessions(race);
    for (const name of shared) samples.push(...(await runOp(name, race)));

    const rows = await summarize(new Map(samples), contestants);
    const targets = judge(rows);
    const tables = [
      ...(options.targets ? [] : [fullTable(rows, names)]),
      ...(targets.length > 0 ? [targetsTable(targets)] : []),
      'Medians; lower is better. * The peer reached that figure in another row: compact, batched or unbatched.',
    ];
    return { text: tables.join('\n\n'), json: { rows, targets } };
  });
}
