// Makes a fresh clone ready: dependencies, a build and a browser. With --tests, also what the test suite needs.
// It imports no dependency until it has installed them.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const say = (message) => console.error(`[setup] ${message}`);
/** Their output goes to stderr, so that stdout is left to the command that follows. */
const run = (command, ...args) => spawnSync(command, args, { stdio: ['ignore', 2, 2] }).status === 0;
const output = (command, ...args) => spawnSync(command, args, { encoding: 'utf8' }).stdout ?? '';
const succeeds = (command, ...args) => spawnSync(command, args, { stdio: 'ignore' }).status === 0;

function fail(message) {
  say(message);
  process.exit(1);
}

const root = process.getuid?.() === 0;
const APT = ['env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq', '-o', 'DPkg::Lock::Timeout=120'];
/** By the command that shows which system this is. */
const MANAGERS = {
  'apt-get': {
    refresh: [...APT, 'update'],
    // Chromium's sandbox, which it uses for every user but root, is only recommended.
    install: [...APT, 'install', '--yes', ...(root ? ['--no-install-recommends'] : [])],
    packages: { browser: 'chromium', driver: 'chromium-driver', font: 'fonts-wqy-microhei' },
  },
  dnf: {
    install: ['dnf', 'install', '--assumeyes', '--quiet'],
    packages: { browser: 'chromium', driver: 'chromedriver', font: 'wqy-microhei-fonts' },
  },
  apk: {
    install: ['apk', 'add', '--quiet'],
    packages: { browser: 'chromium', driver: 'chromium-chromedriver', font: 'font-wqy-zenhei' },
  },
};

function installDependencies() {
  const { dependencies, devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  const names = Object.keys({ ...dependencies, ...devDependencies });
  if (names.every((name) => existsSync(`node_modules/${name}/package.json`))) return;
  say('Installing dependencies');
  // On Windows npm is a batch file, which only a shell runs.
  const { status } = spawnSync('npm ci --include=dev --no-audit --no-fund', { shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) fail('npm ci failed; its message is above.');
}

/** Only where that needs no password. */
function installFromSystem(needs) {
  const manager = Object.entries(MANAGERS).find(([command]) => isOnPath(command))?.[1];
  if (process.platform !== 'linux' || !manager || !(root || succeeds('sudo', '-n', 'true'))) return;
  const asRoot = root ? [] : ['sudo', '-n'];
  const packages = needs.map((need) => manager.packages[need]);
  say(`Installing ${packages.join(', ')} with the system's package manager`);
  if (manager.refresh) run(...asRoot, ...manager.refresh);
  run(...asRoot, ...manager.install, ...packages);
}

/** npm puts node_modules/.bin on the PATH of its scripts, which is where the browser is looked for first. */
async function downloadBrowser() {
  if (process.platform === 'win32') return;
  say('Downloading Chromium');
  if (!run(process.execPath, 'node_modules/playwright-core/cli.js', 'install', 'chromium', '--no-shell')) return;
  const { chromium } = await import('playwright-core');
  const quoted = `'${chromium.executablePath().replaceAll("'", "'\\''")}'`;
  writeFileSync('node_modules/.bin/chromium', `#!/bin/sh\nexec ${quoted} "$@"\n`, { mode: 0o755 });
}

installDependencies();
await import('./build.mjs');

const { default: which } = await import('which');
const { importSource } = await import('./import-source.mjs');
const { findBrowser } = await importSource('src/drivers/cdp/find-browser.ts');
const isOnPath = (command) => which.sync(command, { nothrow: true }) !== null;

function browserFault() {
  try {
    findBrowser({ browser: 'auto' });
  } catch (error) {
    return error.message;
  }
}

const PRESENT = {
  browser: () => !browserFault(),
  font: () => process.platform !== 'linux' || output('fc-list', ':lang=zh') !== '',
  ...(process.argv.includes('--tests') && {
    driver: () => isOnPath('chromedriver'),
  }),
};
const missing = () => Object.keys(PRESENT).filter((need) => !PRESENT[need]());

// A font alone is no reason to change the system of somebody who only wants the demo.
if (process.argv.includes('--tests') ? missing().length > 0 : browserFault()) installFromSystem(missing());
if (browserFault()) await downloadBrowser();
if (browserFault()) fail(browserFault());
if (missing().includes('driver')) say('chromedriver is not on PATH, so the tests of webdriverUrl cannot run.');
