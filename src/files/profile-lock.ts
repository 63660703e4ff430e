// Keeps two browsers out of one profile.

import { readFile, readlink, rm, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ignore } from '../core/async.ts';
import { codeOf } from '../core/errors.ts';

const STALE_MS = 10_000;
const POLL_MS = 100;
/** A browser whose host was killed is still writing its cookies out. */
const ORPHAN_WAIT_MS = 3000;
const SINGLETON_FILES = ['SingletonLock', 'SingletonSocket', 'SingletonCookie'];

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

function answers(socketPath: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(socketPath, () => {
      socket.destroy();
      resolve(true);
    }).on('error', () => resolve(false));
  });
}

/** By Chromium's own marks: on Windows a file that cannot be removed while it runs, elsewhere a socket. */
export async function browserRunsIn(folder: string): Promise<boolean> {
  if (process.platform === 'win32') {
    return rm(join(folder, 'lockfile'), { force: true }).then(
      () => false,
      () => true,
    );
  }
  const socketPath = await readlink(join(folder, 'SingletonSocket')).catch(ignore);
  return socketPath !== undefined && answers(socketPath);
}

/** A lock goes stale by itself, but a host that is started again at once should not have to wait for that. */
async function breakLockOfDeadHost(folder: string, holderFile: string): Promise<void> {
  const [, pid, host] = /^1 (\d+) (.*)$/.exec((await readFile(holderFile, 'utf8').catch(ignore)) ?? '') ?? [];
  if (host !== hostname() || isAlive(Number(pid))) return;
  // Of several that come at once, only the one that removes the note breaks the lock.
  await rm(holderFile).then(() => rm(`${folder}.lock`, { recursive: true, force: true }), ignore);
}

/** Resolves to the function that unlocks, or to undefined when the profile is in use. */
export async function lockProfile(folder: string): Promise<(() => Promise<void>) | undefined> {
  const { lock } = await import('proper-lockfile');
  // A format version, a process id and a machine.
  const holderFile = `${folder}.holder`;
  await breakLockOfDeadHost(folder, holderFile);
  const retries = { retries: 5, factor: 1, minTimeout: POLL_MS };
  const release = await lock(folder, { stale: STALE_MS, retries, realpath: false, onCompromised: ignore }).catch(
    (error: unknown) => (codeOf(error) === 'ELOCKED' ? undefined : Promise.reject(error)),
  );
  if (!release) return undefined;
  const unlock = (): Promise<void> =>
    rm(holderFile, { force: true })
      .then(() => release())
      .catch(ignore);
  await writeFile(holderFile, `1 ${process.pid} ${hostname()}`, { mode: 0o600 }).catch(ignore);
  for (let waited = 0; await browserRunsIn(folder); waited += POLL_MS) {
    if (waited >= ORPHAN_WAIT_MS) return unlock().then(ignore);
    await sleep(POLL_MS);
  }
  // Left by a browser that was killed. Chromium would refuse the profile if the machine's name has changed since.
  await Promise.all(SINGLETON_FILES.map((name) => rm(join(folder, name), { force: true }).catch(ignore)));
  return unlock;
}
