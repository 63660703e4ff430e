import { execFile } from 'node:child_process';
import { BrowserError } from '../../core/errors.ts';
import type { CliCommand } from './command.ts';
import { complaintIn, reportedError } from './output.ts';

const MAX_OUTPUT_BYTES = 8 * 1024 * 1024;
/** Windows allows a command line 32,767 characters, and quoting can double an argument. */
const MAX_ARGUMENT_CHARS = 15_000;

export interface Invocation {
  name: string;
  options?: string[];
  /** They follow `--`, so that none is read as an option. */
  texts?: string[];
}

export interface Launch extends CliCommand {
  session: string;
  folder: string;
  env: NodeJS.ProcessEnv;
}

export function checkInvocation({ texts = [] }: Invocation): void {
  if (texts.join('').length > MAX_ARGUMENT_CHARS)
    throw new BrowserError(
      'LIMIT_EXCEEDED',
      `playwright-cli takes ${MAX_ARGUMENT_CHARS} characters a call. Set driver to cdp for more.`,
    );
  if (texts.some((text) => text.includes('\0')))
    throw new BrowserError('INVALID_INPUT', 'playwright-cli cannot be given a NUL character. Leave it out.');
}

/** Runs one command, once. CLI_FAILURE is the command's own report; the other codes mean that it gave none. */
export function runCli(
  launch: Launch,
  invocation: Invocation,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<string> {
  const { node, entry, session, folder, env } = launch;
  const { name, options = [], texts = [] } = invocation;
  const args = [...(entry ? [entry] : []), `-s=${session}`, '--raw', name, ...options, '--', ...texts];
  const timeout = Math.max(1, Math.round(timeoutMs));
  const settings = { cwd: folder, env, signal, timeout, maxBuffer: MAX_OUTPUT_BYTES, windowsHide: true };
  return new Promise((resolve, reject) => {
    execFile(node, args, { ...settings, killSignal: 'SIGKILL' }, (error, stdout, stderr) => {
      if (!error) return resolve(stdout.replace(/\r?\n$/, ''));
      const fail = (...failure: ConstructorParameters<typeof BrowserError>): void =>
        reject(new BrowserError(...failure));
      const what = `playwright-cli ${name}`;
      if (signal.aborted) return fail('CLI_ABORTED', `${what} was cancelled.`);
      if (error.code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER')
        return fail('LIMIT_EXCEEDED', `${what} printed more than ${MAX_OUTPUT_BYTES} bytes. Ask for less.`);
      if (error.killed) return fail('CLI_TIMEOUT', `${what} gave no answer within ${timeout} ms.`);
      if (typeof error.code === 'string')
        return fail('CLI_UNAVAILABLE', `${node} could not be started (${error.code}). Check command and nodePath.`);
      const reported = reportedError(stdout);
      if (reported !== undefined) return fail('CLI_FAILURE', reported);
      fail('CLI_EXIT', `${what} ended with ${error.code ?? error.signal}: ${complaintIn(stderr || stdout)}`);
    });
  });
}
