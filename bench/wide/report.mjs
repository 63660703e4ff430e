// A row for each operation, with the one that loses most against its own best figure first.
import { figure, markdownTable, median } from '../lib/figures.mjs';

function rowOf(tool, cells, hosts, pages) {
  const figures = cells.map(({ via, page, samples }) => ({ via, page, ms: median(samples) }));
  const slowestFirst = figures.toSorted((a, b) => b.ms - a.ms);
  const [worst] = slowestFirst;
  const gap = worst.ms - slowestFirst.at(-1).ms;
  const onPage = (page) =>
    hosts.map((via) => figure(figures.find((cell) => cell.via === via && cell.page === page)?.ms)).join(' ');
  return { gap, line: [tool, `${worst.page} ${worst.via}`, figure(gap), ...pages.map(onPage)] };
}

export function gapTables(cells, { hosts, pages, wholePage }) {
  const byTool = [...Map.groupBy(cells, ({ tool }) => tool)];
  const table = (title, isWhole) => {
    const rows = byTool
      .filter(([tool]) => wholePage.includes(tool) === isWhole)
      .map(([tool, its]) => rowOf(tool, its, hosts, pages))
      .sort((a, b) => b.gap - a.gap)
      .map(({ line }) => line);
    return rows.length > 0 ? [markdownTable([title, 'Worst', 'Gap', ...pages], rows, (column) => column < 2)] : [];
  };
  return [
    ...table('Need not grow with the page', false),
    ...table('Reads or loads the whole page', true),
    `Medians in ms, through ${hosts.join(', ')} in that order. Gap: a row's slowest figure less its fastest. - is not offered, or failed.`,
  ].join('\n\n');
}
