// The long runs. `npm run bundle` comes first.
import { importSource } from '../../scripts/import-source.mjs';

const USAGE =
  'Usage: node test/faults/run.mjs faults [count] [seed] [launched | attached]\n       node test/faults/run.mjs load [calls]';
const [command, ...words] = process.argv.slice(2);
const [size = command === 'load' ? 20_000 : 2000, seed = 1] = words.slice(0, 2).map(Number);
const habitat = words[2] ?? 'launched';
if (
  !['faults', 'load'].includes(command) ||
  !(size > 0) ||
  !Number.isInteger(seed) ||
  !['launched', 'attached'].includes(habitat)
) {
  console.error(USAGE);
  process.exit(2);
}

const { runFaults, runLoad } = await importSource('test/faults/fault-run.ts', 'test/faults/load-run.ts');
let ending = false;
process.once('SIGTERM', () => {
  ending = true;
});
/** Shows progress. After SIGTERM the run ends early, with a report of what it has done. */
function goesOn(done) {
  console.error(`${done} of ${size}`);
  return !ending;
}
const report = await (command === 'load'
  ? runLoad({ calls: size, goesOn })
  : runFaults({ count: size, seed, habitat, goesOn }));
console.log(JSON.stringify(report, undefined, 2));
process.exitCode = Object.values(report.problems).flat().length > 0 ? 1 : 0;
