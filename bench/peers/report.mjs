// Medians, the best peer per row, and the ratio best-peer/ours.
import { figure, markdownTable, median, times } from '../lib/figures.mjs';

// A peer's other ways of doing the same job compete in a row too: that is the peer at its best.
const variantsOf = (row) => [
  row.replace(/^outcome /, 'outcome.batched '),
  row.replace(/^task\.batched /, 'task '),
  row.replace(/^snapshot\./, 'compact.'),
];

/** samples: Map<row, Map<contestant, Array<number | string[]>>>, where texts stand for their o200k token count. */
export async function summarize(samples, contestants) {
  // Loaded last: a larger harness process forks more slowly, which would be charged to the CLI contestants.
  const { countTokens } = await import('gpt-tokenizer/encoding/o200k_base');
  const measure = (value) =>
    Array.isArray(value) ? value.reduce((sum, text) => sum + countTokens(text), 0) : Math.round(value * 100) / 100;
  for (const cells of samples.values()) for (const [name, values] of cells) cells.set(name, values.map(measure));

  const peers = contestants.filter((c) => c.kind === 'peer').map((c) => c.name);
  return [...samples].map(([row, cells]) => {
    const [best] = [...new Set([row, ...variantsOf(row)])]
      .flatMap((from) =>
        [...(samples.get(from) ?? [])]
          .filter(([name]) => peers.includes(name))
          .map(([name, values]) => ({ name: from === row ? name : `${name}*`, value: median(values) })),
      )
      .sort((a, b) => a.value - b.value);
    const medians = Object.fromEntries([...cells].map(([name, values]) => [name, median(values)]));
    const ratio = best && 'ours' in medians ? best.value / medians.ours : undefined;
    return { row, medians, bestPeer: best, ratio, samples: Object.fromEntries(cells) };
  });
}

export const fullTable = (rows, names) =>
  markdownTable(
    ['Row', ...names, 'Best peer', 'Peer ÷ ours'],
    rows.map(({ row, medians, bestPeer, ratio }) => [
      row,
      ...names.map((name) => figure(medians[name])),
      bestPeer ? `${bestPeer.name} ${figure(bestPeer.value)}` : '-',
      times(ratio),
    ]),
  );
