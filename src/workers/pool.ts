// Runs CPU-heavy text work off the host's event loop. Threads start on first use, and keep no process alive.

import type { Piscina } from 'piscina';
import { builtFile } from '../core/assets.ts';
import { ignore } from '../core/async.ts';
import { BrowserError } from '../core/errors.ts';
import type * as tasks from './text.entry.ts';

type Tasks = typeof tasks;

const IDLE_MS = 60_000;
const THREADS = 2;

let pool: Promise<Piscina> | undefined;

async function startPool(): Promise<Piscina> {
  const { Piscina } = await import('piscina');
  const piscina = new Piscina({
    filename: builtFile('text.js'),
    name: 'matches',
    // piscina replaces an aborted thread only up to this number. With none, the tasks in its queue would never start.
    minThreads: 1,
    maxThreads: THREADS,
    idleTimeout: IDLE_MS,
    atomics: 'disabled',
    env: {},
    execArgv: [],
  });
  // A thread that fails between tasks is reported here. Unheard, that would end the host.
  return piscina.on('error', ignore);
}

/** An abort ends the thread, wherever it is, and rejects with the signal's reason. */
export async function inWorker<Name extends keyof Tasks>(
  name: Name,
  input: Parameters<Tasks[Name]>[0],
  signal: AbortSignal,
): Promise<Awaited<ReturnType<Tasks[Name]>>> {
  pool ??= startPool();
  try {
    return await (await pool).run(input, { name, signal });
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  }
}

/** Runs a model's regular expression. One that is malformed or runs away is INVALID_INPUT. */
export async function findMatches(
  search: Parameters<Tasks['matches']>[0],
  signal: AbortSignal,
): Promise<tasks.Match[]> {
  const found = await inWorker('matches', search, signal);
  if (typeof found === 'string') throw new BrowserError('INVALID_INPUT', found);
  return found;
}
