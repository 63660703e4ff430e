// Every tool, through every host, on pages that the product was not tuned to.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HOSTS } from '../lib/hosts.mjs';
import { readOptions, select } from '../lib/options.mjs';
import { inRig } from '../lib/rig.mjs';
import { BROWSER_OPS } from './browser-ops.mjs';
import { DSB_OPS } from './dsb-ops.mjs';
import { gapTables } from './report.mjs';
import { LAST_TEXT, startSite } from './site.mjs';
import { BrowserSubject, DsbSubject, UPLOAD } from './subject.mjs';

const ROUNDS = 3;
/** Without --rounds, an operation that has taken this long on a page is not repeated there. */
const CELL_BUDGET_MS = 60;

const FAMILIES = {
  browser: { ...BROWSER_OPS, Subject: BrowserSubject },
  dsb: { ...DSB_OPS, Subject: DsbSubject },
};
const opsOf = ({ local, whole, last }) => ({ ...local, ...whole, ...last });
const namesIn = (family) => [family.opening, ...Object.keys(opsOf(family)), family.closing];
const TOOLS = Object.values(FAMILIES).flatMap(namesIn);
const WHOLE_PAGE = Object.values(FAMILIES).flatMap(({ opening, whole }) => [opening, ...Object.keys(whole)]);

const USAGE = `npm run bench -- wide [--via a,b] [--pages a,b] [--tools a,b] [--rounds N] [--json]

  --via     ${Object.keys(HOSTS).join(' ')}
  --pages   ${Object.keys(LAST_TEXT).join(' ')}
  --tools   the families browser and dsb, or any of: ${TOOLS.join(' ')}`;

const isChosen = (name, word) =>
  name === word ||
  name.startsWith(`${word}.`) ||
  (Object.hasOwn(FAMILIES, word) && namesIn(FAMILIES[word]).includes(name));

/** `serve` speaks the protocol's methods, and has no tools. */
const isOffered = (name, via) => via !== 'serve' || !/^(browser|dsb)_/.test(name);

/** Opens the page, runs one family's operations on it and closes it. `take(name, sample)` does the sampling. */
async function visitPage(on, family, names, take) {
  const opened = await take(family.opening, async () => {
    await on.timed(() => on.open());
    await on.expect('location.href', on.visit.url, 'top');
    return on.ms;
  });
  if (!opened) return;
  for (const [name, op] of Object.entries(opsOf(family))) {
    if (!names.includes(name)) continue;
    const sample = async () => {
      await on.ask('seen.length = 0');
      await op(on);
      return on.ms;
    };
    await take(name, sample, { repeats: !name.endsWith('.first') });
  }
  await take(family.closing, async () => {
    await on.timed(on.close);
    await on.site.left(on.visit);
    return on.ms;
  });
}

async function measureHost(via, { rig, site, pages, tools, fixedRounds }) {
  const box = rig.sandbox();
  writeFileSync(join(box.dir, UPLOAD), 'A file to upload.');
  const host = await HOSTS[via](box, { toolset: 'both' });
  rig.atEnd(host.close);
  const cells = [];

  /** The warm-up takes one sample and keeps none. */
  const taking =
    (page, warmUp) =>
    (tool, sample, { repeats } = {}) =>
      rig.attempt(`${via} ${page} ${tool}`, async () => {
        const rounds = repeats && !warmUp ? (fixedRounds ?? ROUNDS) : 1;
        const deadline = fixedRounds ? Number.POSITIVE_INFINITY : performance.now() + CELL_BUDGET_MS;
        const samples = [];
        do samples.push(await sample());
        while (samples.length < rounds && performance.now() < deadline);
        if (!warmUp && tools.includes(tool)) cells.push({ via, page, tool, samples });
      });

  const names = tools.filter((name) => isOffered(name, via));
  const families = Object.values(FAMILIES).filter((family) => namesIn(family).some((name) => names.includes(name)));
  // The first visit starts the browser and loads what is loaded on first use.
  for (const [index, page] of ['small', ...pages].entries()) {
    for (const family of families)
      await visitPage(new family.Subject(host, site, page), family, names, taking(page, index === 0));
    if (index > 0) rig.progress(`${via} ${page}`);
  }
  await host.close();
  return cells;
}

export function main(args) {
  const kinds = { via: 'list', pages: 'list', tools: 'list', rounds: 'count', json: 'flag' };
  const options = readOptions(args, kinds, USAGE);
  const hosts = select(options.via, Object.keys(HOSTS));
  const pages = select(options.pages, Object.keys(LAST_TEXT));
  const tools = select(options.tools, TOOLS, isChosen);

  return inRig(options, async (rig) => {
    const site = await startSite(pages);
    rig.atEnd(site.close);
    const cells = [];
    for (const via of hosts) {
      const plan = { rig, site, pages, tools, fixedRounds: options.rounds };
      await rig.attempt(via, async () => cells.push(...(await measureHost(via, plan))));
    }
    return { text: gapTables(cells, { hosts, pages, wholePage: WHOLE_PAGE }), json: { cells } };
  });
}
