// How playwright-cli is started: never through a shell, so that no quoting rule can change an argument.
import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Config } from '../../core/config.ts';
import { BrowserError } from '../../core/errors.ts';
import { findProgram } from '../../files/programs.ts';

const SCRIPT = /\.[cm]?js$/i;

/** `entry` is empty when the command is a program by itself. */
export type CliCommand = { node: string; entry: string };

/** The script that an npm, pnpm or Yarn `.cmd` shim runs, relative to the shim's folder. */
function shimTarget(shim: string): string | undefined {
  return /"%(?:dp0%|~dp0)\\?([^"\r\n]+\.[cm]?js)"/i.exec(shim)?.[1]?.replaceAll('\\', '/');
}

function bundledNode(env: NodeJS.ProcessEnv): string | undefined {
  const runtimes = join(env.DSH_HOME || join(homedir(), '.dsh'), 'dsh-runtimes');
  const names = existsSync(runtimes) ? readdirSync(runtimes) : [];
  return names
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .flatMap((name) => ['node.exe', 'node'].map((file) => join(runtimes, name, 'dependencies', 'node', 'bin', file)))
    .find(existsSync);
}

/** In Desktop the host's own executable is Electron, which serves as Node only as a last resort. */
function findNode(nodePath: string, env: NodeJS.ProcessEnv): string {
  const find = (command: string): string | undefined => findProgram(command, { searchPath: env.PATH });
  if (nodePath === 'auto') return bundledNode(env) ?? find('node') ?? process.execPath;
  const found = find(nodePath === 'path' ? 'node' : nodePath);
  if (found) return found;
  const problem = nodePath === 'path' ? 'There is no node on PATH' : `nodePath names ${nodePath}, which cannot be run`;
  throw new BrowserError('CLI_UNAVAILABLE', `${problem}. Set nodePath to auto, or to a Node program.`);
}

export function resolveCommand(
  { command, nodePath }: Pick<Config, 'command' | 'nodePath'>,
  env = process.env,
): CliCommand {
  const isFile = /\.([cm]?js|cmd)$/i.test(command) && existsSync(command);
  const found = isFile ? command : findProgram(command, { searchPath: env.PATH, batchFiles: true });
  if (!found) {
    throw new BrowserError(
      'CLI_UNAVAILABLE',
      `${command} was not found. Install it with "npm install -g @playwright/cli", or set command to its path.`,
    );
  }
  const file = realpathSync(found);
  if (SCRIPT.test(file)) return { node: findNode(nodePath, env), entry: file };
  if (!/\.(cmd|bat)$/i.test(file)) return { node: file, entry: '' };
  const target = shimTarget(readFileSync(file, 'utf8'));
  const entry = target && resolve(dirname(file), target);
  if (entry && existsSync(entry)) return { node: findNode(nodePath, env), entry };
  throw new BrowserError(
    'CLI_UNAVAILABLE',
    `${file} names no script that exists. Set command to playwright-cli.js itself.`,
  );
}
