// `npm run bench`: checks what the benchmarks need, then runs the one that was named.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { refuse } from './lib/options.mjs';

const SUITES = {
  peers: './peers/run.mjs',
  wide: './wide/run.mjs',
  scale: './scale/run.mjs',
};

const [first, ...rest] = process.argv.slice(2);
const named = first !== undefined && !first.startsWith('-');
const [suite, args] = named ? [first, rest] : ['peers', process.argv.slice(2)];

if (process.platform !== 'linux' || Number.parseInt(process.versions.node, 10) < 24) {
  refuse(
    `The benchmarks need Linux, for /proc, and Node 24 or later, for the peers and DSH. This is ${process.platform} with Node ${process.versions.node}.`,
  );
}

if (suite === 'live') {
  const script = join(import.meta.dirname, 'live-view.mjs');
  process.exitCode = spawnSync(process.execPath, [script, ...args], { stdio: 'inherit' }).status ?? 1;
} else if (Object.hasOwn(SUITES, suite)) {
  await (await import(SUITES[suite])).main(args);
} else {
  refuse(`There is no benchmark ${suite}. Choose from: ${Object.keys(SUITES).join(' ')} live.`);
}
