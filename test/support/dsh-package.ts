// This package as users get it: a tarball, or a git repository.
import { execFile } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { packageRoot } from '../../src/core/assets.ts';

export const run = promisify(execFile);

export async function packTarball(folder) {
  const flags = ['--json', '--ignore-scripts', '--pack-destination', folder];
  const { stdout } = await run('npm', ['pack', ...flags], { cwd: packageRoot });
  return join(folder, JSON.parse(stdout)[0].filename);
}

/** A repository with the working tree as its one commit, so that uncommitted work is what gets tested. */
export async function packGitUrl(folder) {
  const cwd = join(folder, 'repository');
  const listed = await run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: packageRoot,
  });
  for (const file of ['dist', ...listed.stdout.split('\0').filter(Boolean)]) {
    if (existsSync(join(packageRoot, file))) cpSync(join(packageRoot, file), join(cwd, file), { recursive: true });
  }
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.test', '-c', 'commit.gpgsign=false'];
  await run('git', ['init', '--quiet'], { cwd });
  await run('git', ['add', '--all', '--force'], { cwd });
  await run('git', [...author, 'commit', '--quiet', '--no-verify', '--message', 'Working tree'], { cwd });
  return `git+${pathToFileURL(cwd)}`;
}
