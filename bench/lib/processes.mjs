// Commands, resident memory and clean-up, by way of /proc.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export const CALL_TIMEOUT_MS = 45_000;

/** Runs one command to its end and returns its stdout. */
export function run(command, args, options) {
  return new Promise((resolve, reject) => {
    const child = spawn(command, args, { stdio: ['ignore', 'pipe', 'pipe'], timeout: CALL_TIMEOUT_MS, ...options });
    const out = [],
      err = [];
    child.stdout.on('data', (chunk) => out.push(chunk));
    child.stderr.on('data', (chunk) => err.push(chunk));
    child
      .on('error', reject)
      .on('close', (code, signal) =>
        code === 0
          ? resolve(Buffer.concat(out).toString())
          : reject(
              new Error(`${path.basename(command)} ended with ${code ?? signal}: ${Buffer.concat([...err, ...out])}`),
            ),
      );
  });
}

function status(pid) {
  try {
    const text = fs.readFileSync(`/proc/${pid}/status`, 'utf8');
    const field = (name) => text.match(new RegExp(`^${name}:\\s+(\\S+)`, 'm'))?.[1];
    if (field('State') === 'Z') return undefined;
    return { pid, name: field('Name'), parent: Number(field('PPid')), rssMb: Number(field('VmRSS') ?? 0) / 1024 };
  } catch {
    return undefined; // it has exited
  }
}

/** The given processes and their descendants; `browser` marks Chromium and everything below it. */
function processTree(roots) {
  const all = fs.readdirSync('/proc').map(Number).filter(Boolean).map(status).filter(Boolean);
  const visit = (entry, belowBrowser) => {
    const browser = belowBrowser || /^chrom(e|ium)$|^chromium-/.test(entry.name);
    return [{ ...entry, browser }, ...all.filter((p) => p.parent === entry.pid).flatMap((p) => visit(p, browser))];
  };
  return all.filter((p) => roots.includes(p.pid)).flatMap((p) => visit(p, false));
}

const totalMb = (processes) => processes.reduce((sum, { rssMb }) => sum + rssMb, 0);

export const driverRssMb = (roots) => totalMb(processTree(roots).filter(({ browser }) => !browser));

const isRenderer = ({ pid }) => fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('--type=renderer');

/** The largest renderer, which is the one that holds a large page. */
export const rendererRssMb = (roots) =>
  Math.max(
    ...processTree(roots)
      .filter(isRenderer)
      .map(({ rssMb }) => rssMb),
  );

/** Asks a contestant to close, then ends by id whatever is left of the processes it started. */
export async function shutDown(adapter) {
  const tree = processTree(adapter.pids());
  const alive = () => tree.filter((p) => status(p.pid)?.name === p.name);
  await adapter.close().catch(() => {});
  for (let i = 0; i < 60 && alive().length; i++) await sleep(25);
  for (const { pid } of alive()) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch {
      /* it has exited */
    }
  }
}
