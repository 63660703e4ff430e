// What every benchmark runs in: a scratch folder, a Chromium that reaches only loopback, and one clean-up.
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, loadavg, tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { refuse } from './options.mjs';
import { run } from './processes.mjs';

export const BENCH = dirname(import.meta.dirname);
export const CLI = join(BENCH, '../dist/cli.js');

const CHROMIUM_FLAGS = [
  '--no-sandbox',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
  '--host-resolver-rules="MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"',
];

/** Everything in the peers that would otherwise call out. */
const QUIET_ENV = {
  NO_UPDATE_NOTIFIER: '1',
  CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1',
  CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: '1',
  AGENT_BROWSER_NO_VERSION_CHECK: '1',
};

function findChromium() {
  const folders = process.env.PATH.split(delimiter);
  return (
    ['chromium', 'chromium-browser', 'google-chrome']
      .flatMap((name) => folders.map((folder) => resolve(folder, name)))
      .find((file) => existsSync(file)) ?? refuse('The benchmarks need chromium or google-chrome on PATH.')
  );
}

/**
 * Runs `work(rig)`, which resolves to `{text, json}`, and prints one of the two with the facts of the machine.
 * The exit status is 1 if a check failed.
 */
export async function inRig({ json }, work) {
  const real = findChromium();
  // Short, since the peers put sockets in it and a socket's path is limited.
  const root = mkdtempSync(join(tmpdir(), 'b'));
  const chromium = join(root, 'chromium');
  const quoted = `'${real.replaceAll("'", "'\\''")}'`;
  writeFileSync(chromium, `#!/bin/sh\nexec ${quoted} ${CHROMIUM_FLAGS.join(' ')} "$@"\n`, { mode: 0o755 });
  const PATH = [root, dirname(process.execPath), process.env.PATH].join(delimiter);
  const started = performance.now();
  const seconds = () => Math.round((performance.now() - started) / 1000);
  const failures = [];
  const endings = [];
  let boxes = 0;

  const rig = {
    /** A contestant's own home, temporary and working directory. */
    sandbox() {
      const dir = join(root, `${boxes++}`);
      mkdirSync(dir);
      return { dir, chromium, env: { PATH, HOME: dir, TMPDIR: dir, LANG: 'C.UTF-8', ...QUIET_ENV } };
    },
    atEnd: (ending) => endings.push(ending),
    progress: (message) => console.error(`${`${seconds()}`.padStart(4)} s  ${message}`),
    /** Resolves to whether `action` succeeded. A failure is noted, and the run goes on. */
    async attempt(what, action) {
      try {
        await action();
        return true;
      } catch (error) {
        failures.push({ what, error: error.message.replace(/\s+/g, ' ').slice(0, 300) });
        console.error(`FAILED ${what}: ${failures.at(-1).error}`);
        return false;
      }
    },
  };

  let ended;
  function end() {
    ended ??= Promise.allSettled(endings.map((ending) => ending())).then(() =>
      rmSync(root, { recursive: true, force: true, maxRetries: 5 }),
    );
    return ended;
  }
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => end().finally(() => process.exit(130)));

  try {
    const machine = {
      cores: availableParallelism(),
      node: process.versions.node,
      chromium: /\d+(\.\d+)+/.exec(await run(chromium, ['--version']))[0],
      load: loadavg()[0],
    };
    const report = await work(rig);
    const facts = `Linux, ${machine.cores} cores, Node ${machine.node}, Chromium ${machine.chromium}. Load at the start ${machine.load.toFixed(1)}; ${seconds()} s in all.`;
    console.log(json ? JSON.stringify({ machine, ...report.json, failures }) : `${report.text}\n\n${facts}`);
  } finally {
    await end();
  }
  process.exitCode = failures.length > 0 ? 1 : 0;
}
