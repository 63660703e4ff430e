// The peers' packages, which live in bench/node_modules and nowhere in the product's own dependencies.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { refuse } from '../lib/options.mjs';
import { BENCH } from '../lib/rig.mjs';

export const installed = (...parts) => join(BENCH, 'node_modules', ...parts);

const manifest = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

export function installPeers() {
  const isCurrent = ([name, version]) =>
    existsSync(installed(name, 'package.json')) && manifest(installed(name)).version === version;
  if (Object.entries(manifest(BENCH).dependencies).every(isCurrent)) return;
  console.error('Installing the peers into bench/node_modules');
  const args = ['ci', '--prefix', BENCH, '--ignore-scripts', '--no-audit', '--no-fund'];
  const { status } = spawnSync('npm', args, { cwd: BENCH, stdio: ['ignore', 2, 2] });
  if (status !== 0) refuse('npm ci failed in bench/; its message is above.');
}
