// Installs a full DSH, pnpm and a Node that runs them into the user's cache folder, once.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import envPaths from 'env-paths';
import { lock } from 'proper-lockfile';
import which from 'which';
import { stringify } from 'yaml';
import { run } from './dsh-package.ts';

const DSH = '0.1.0-rc.8';
const PNPM = '12.31.0';
/** The newest Cordis packages that DSH's ranges allow make it crash at boot. */
const PINS = {
  '@deepseek-ai/cordis': '4.0.1',
  '@deepseek-ai/cordis-plugin-group': '1.0.1',
  '@deepseek-ai/cordis-plugin-hmr': '1.0.16',
  '@deepseek-ai/cordis-plugin-include': '1.0.6',
  '@deepseek-ai/cordis-plugin-loader': '1.0.2',
  '@deepseek-ai/cordis-plugin-timer': '1.1.3',
  '@deepseek-ai/cosmokit': '1.8.2',
  '@deepseek-ai/schemastery': '3.18.1',
};

const cache = envPaths('dsh-browser-actors', { suffix: '' }).cache;

async function nodeForDsh() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major >= 24 || (major === 22 && minor >= 19)) return process.execPath;
  const prefix = join(cache, 'node-24');
  const node = join(prefix, 'bin', 'node');
  if (existsSync(node)) return node;
  if (!which.sync('micromamba', { nothrow: true })) {
    throw new Error('DSH needs Node 22.19 or 24. Run these tests with one of them, or install micromamba.');
  }
  await run('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, '--channel', 'conda-forge', 'nodejs=24']);
  return node;
}

async function install() {
  const node = await nodeForDsh();
  const dsh = join(cache, `dsh-${DSH}`);
  // pnpm has a folder of its own, so that npm never sees DSH's graph of peers.
  const pnpm = join(cache, `pnpm-${PNPM}`);
  const path = [dirname(node), join(pnpm, 'node_modules', '.bin'), process.env.PATH].join(delimiter);
  const done = join(dsh, 'installed');
  if (!existsSync(done)) {
    const env = { ...process.env, PATH: path };
    for (const [folder, dependencies] of [
      [pnpm, { pnpm: PNPM }],
      [dsh, { '@deepseek-ai/dsh': DSH }],
    ]) {
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, dependencies }));
    }
    writeFileSync(join(dsh, 'pnpm-workspace.yaml'), stringify({ nodeLinker: 'hoisted', overrides: PINS }));
    await run('npm', ['install', '--no-audit', '--no-fund', '--prefix', pnpm], { cwd: pnpm, env });
    await run('pnpm', ['install', '--ignore-scripts'], { cwd: dsh, env });
    writeFileSync(done, '');
  }
  return { node, path, bin: join(dsh, 'node_modules', '.bin', 'dsh') };
}

export async function installDsh() {
  mkdirSync(cache, { recursive: true });
  const release = await lock(cache, { stale: 60_000, retries: { retries: 600, factor: 1 } });
  return install().finally(release);
}
