// The process of a service that we start: its command line, its output and its end.

import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { builtFile } from '../../core/assets.ts';
import { ignore, within } from '../../core/async.ts';
import { type Config, ConfigSchema } from '../../core/config.ts';
import { BrowserError } from '../../core/errors.ts';
import { isLoopback } from '../../core/http.ts';
import { dataFolder, PRIVATE_FOLDER } from '../../files/folders.ts';
import { findProgram } from '../../files/programs.ts';
import { removeAbandoned, scratchFolder } from '../../files/scratch.ts';

const LOG_TAIL_CHARS = 4000;
const STOP_WAIT_MS = 10_000;
/** Settings of the client, which the service must not inherit. Approvals are asked on our side. */
const CLIENT_KEYS = /^(baseUrl|backend.*|toolset|disabledTools|toolPrefix|confirmOrigins|secrets|inspect)$/;

/** Quotes group words. A backslash is itself, as in a Windows path. No shell is involved. */
export function splitCommand(command: string | string[]): string[] {
  if (Array.isArray(command)) return command;
  const quoted = /"([^"]*)"|'([^']*)'/g;
  if (/["']/.test(command.replace(quoted, ''))) {
    throw new BrowserError(
      'INVALID_CONFIG',
      'backendCommand has a quote that is not closed. Give it as a list of words.',
    );
  }
  return (command.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? []).map((word) => word.replace(quoted, '$1$2'));
}

/** The program, as an absolute path, and its arguments. */
export function commandOf({ backendCommand }: Config, baseUrl: string): [string, ...string[]] {
  const url = new URL(baseUrl);
  const { protocol, hostname, port, pathname } = url;
  if (protocol !== 'http:' || !isLoopback(url) || pathname !== '/') {
    throw new BrowserError(
      'INVALID_CONFIG',
      `Only a service at a local http:// root can be started here, and baseUrl is ${baseUrl}.`,
    );
  }
  const [program, ...args] = splitCommand(backendCommand ?? []);
  if (!program) {
    return [
      process.execPath,
      builtFile('cli.js'),
      'serve',
      '--host',
      hostname.replace(/[[\]]/g, ''),
      '--port',
      port || '80',
    ];
  }
  const path = findProgram(program, { batchFiles: true });
  if (path && /\.(cmd|bat)$/i.test(path)) {
    throw new BrowserError(
      'INVALID_CONFIG',
      `backendCommand starts with ${path}, a batch file, which only a shell can run. Name the program that it starts.`,
    );
  }
  if (path) return [path, ...args];
  throw new BrowserError(
    'INVALID_CONFIG',
    `backendCommand starts with ${JSON.stringify(program)}, which was not found. Install it, or give its full path.`,
  );
}

export const runsOwnService = ({ backendCommand }: Config): boolean => splitCommand(backendCommand ?? []).length === 0;

/** On Windows `kill` ends one process, and `java` is often a launcher whose child holds the port. */
function killWindowsTree({ pid, exitCode, signalCode }: ChildProcess): void {
  // The id of a process that has ended may be another's by now.
  if (pid === undefined || exitCode !== null || signalCode !== null) return;
  const taskkill = join(process.env.SYSTEMROOT ?? 'C:\\Windows', 'System32', 'taskkill.exe');
  execFile(taskkill, ['/pid', String(pid), '/t', '/f'], { windowsHide: true }, ignore);
}

export class BackendProcess {
  /** Resolves to how it ended. */
  readonly exited: Promise<string>;
  logTail = '';
  readonly #child: ChildProcess;
  readonly #folder: string | undefined;

  constructor(config: Config, baseUrl: string, env: NodeJS.ProcessEnv) {
    const [program, ...args] = commandOf(config, baseUrl);
    const own = runsOwnService(config);
    // Not a workspace: the service outlives any session, and knows nothing of read-only mode.
    const cwd = join(dataFolder(config), 'service');
    mkdirSync(cwd, PRIVATE_FOLDER);
    if (own) {
      // In a private file, since a command line would show the token to every local user.
      this.#folder = scratchFolder('serve');
      void removeAbandoned('serve');
      const file = join(this.#folder, 'config.json');
      const settings = Object.entries(config).filter(
        ([key]) => key in (ConfigSchema.dict ?? {}) && !CLIENT_KEYS.test(key),
      );
      writeFileSync(file, JSON.stringify({ ...Object.fromEntries(settings), dataDir: dataFolder(config) }), {
        mode: 0o600,
      });
      args.push('--config', file);
    }
    // Our own service ends when its IPC channel does, so it cannot outlive a host that is killed.
    const child = spawn(program, args, {
      cwd,
      env: own ? { ...env, ELECTRON_RUN_AS_NODE: '1' } : env,
      stdio: ['ignore', 'pipe', 'pipe', own ? 'ipc' : 'ignore'],
      windowsHide: true,
    });
    this.#child = child;
    for (const output of [child.stdout, child.stderr]) {
      output?.setEncoding('utf8').on('data', (text: string) => {
        this.logTail = (this.logTail + text).slice(-LOG_TAIL_CHARS);
      });
    }
    this.exited = new Promise((end) => {
      child.on('error', (error) => end(`could not be run (${error.message})`));
      child.on('exit', (code, signal) => end(`ended with ${signal ?? `exit code ${code}`}`));
    });
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  forgetSettings(): void {
    if (this.#folder) rmSync(this.#folder, { recursive: true, force: true });
  }

  async stop(): Promise<void> {
    // Windows has no signal that a process could answer by closing its browser.
    if (process.platform !== 'win32') this.#child.kill();
    else if (this.#child.connected) this.#child.disconnect();
    else killWindowsTree(this.#child);
    if (!(await within(STOP_WAIT_MS, this.exited))) this.#child.kill('SIGKILL');
    await this.exited;
  }
}
