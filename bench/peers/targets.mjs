// What the product aims for. A rule is true or false, or undefined when a figure that it needs was not measured.
import { figure, markdownTable, times } from '../lib/figures.mjs';

const better = (factor) => ({
  text: `${factor}x`,
  holds: ({ ours, peer }) => (peer === undefined ? undefined : peer / ours >= factor),
});
const atMost = (limit) => ({ text: `${figure(limit)} at most`, holds: ({ ours }) => ours <= limit });
const nearFloor = {
  text: 'within 25% of the floor',
  holds: ({ ours, floor }) => (floor === undefined ? undefined : ours <= 1.25 * floor),
};

/** A target is met when any of its rules holds. Its floor is `cdp-diff`, unless it names the other. */
const TARGETS = [
  ['snapshot.table ms', 'Snapshot, 2,000-row table (ms)', [better(5)]],
  ['snapshot.docs ms', 'Snapshot, large docs page (ms)', [better(4)]],
  ['navigate+snapshot.table ms', 'Navigate and snapshot, table (ms)', [better(3)]],
  ['navigate+snapshot.docs ms', 'Navigate and snapshot, docs (ms)', [better(2.5)]],
  ['snapshot.table tokens', 'Whole snapshot, table (tokens)', [better(2)]],
  ['snapshot.docs tokens', 'Whole snapshot, docs (tokens)', [better(2)]],
  ['click.form ms', 'Click (ms)', [better(2), nearFloor]],
  ['fill ms', 'Fill (ms)', [better(2), nearFloor]],
  // `cdp-diff` walks the whole table again, so here it is no lower bound.
  ['click.table ms', 'Click on the table (ms)', [better(1.5)], 'cdp'],
  ['outcome ms', 'Click and see a 150 ms fetch (ms)', [nearFloor]],
  ['outcome calls', 'The same (calls)', [atMost(1)]],
  ['outcome tokens', 'The same (tokens)', [better(3)]],
  ['task ms', '8-step form task (ms)', [better(2), nearFloor]],
  ['task.batched ms', 'The same with `browser_act` (ms)', [better(2)]],
  ['task.batched calls', 'The same with `browser_act` (calls)', [atMost(2)]],
  ['evaluate ms', 'Warm `browser_run_code` (ms)', [better(1.5)]],
  ['screenshot ms', 'Screenshot (ms)', [better(1.2)]],
  ['cold ms', 'Cold start to the first snapshot (ms)', [better(1.2)]],
  ['schema tokens', 'Schemas and instructions (tokens)', [atMost(2400)]],
  ['rss.cold MB', 'Memory without the browser, after start (MB)', [atMost(90)]],
];

/** The targets for which ours has a figure. */
export function judge(rows) {
  return TARGETS.flatMap(([name, title, rules, floor = 'cdp-diff']) => {
    const { medians, bestPeer, ratio } = rows.find(({ row }) => row === name) ?? {};
    if (medians?.ours === undefined) return [];
    const figures = { ours: medians.ours, peer: bestPeer?.value, floor: medians[floor] };
    const verdicts = rules.map(({ holds }) => holds(figures));
    const result = verdicts.includes(true) ? 'met' : verdicts.includes(undefined) ? 'not measured' : 'missed';
    const target = rules.map(({ text }) => text).join(', or ');
    return [{ title, ...figures, peerName: bestPeer?.name, ratio, target, result }];
  });
}

export const targetsTable = (targets) =>
  markdownTable(
    ['Row', 'Ours', 'Best peer', 'Floor', 'Peer ÷ ours', 'Target', 'Result'],
    targets.map(({ title, ours, peer, peerName, floor, ratio, target, result }) => [
      title,
      figure(ours),
      peerName ? `${peerName} ${figure(peer)}` : '-',
      figure(floor),
      times(ratio),
      target,
      result,
    ]),
    (column) => column === 0 || column > 4,
  );
