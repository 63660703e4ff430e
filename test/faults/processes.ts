import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

export function collectGarbage() {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
}

const WINDOWS_LIST =
  'Get-CimInstance Win32_Process | % { "$($_.ProcessId) $($_.ParentProcessId) R $($_.CommandLine)" }';

/** Without those that have exited and only wait to be reaped. */
function liveProcesses() {
  const [command, ...args] =
    process.platform === 'win32'
      ? ['powershell', '-NoProfile', '-Command', WINDOWS_LIST]
      : ['ps', '-A', '-ww', '-o', 'pid=,ppid=,state=,args='];
  const listing = execFileSync(command, args, { encoding: 'utf8', maxBuffer: 2 ** 26 });
  const rows = [...listing.matchAll(/^ *(\d+) +(\d+) +[^Z ]\S* +(.*)$/gm)];
  return rows.map(([, pid, parent, words]) => ({ pid: Number(pid), parent: Number(parent), words }));
}

export function descendantsOf(pid, processes = liveProcesses()) {
  return processes
    .filter(({ parent }) => parent === pid)
    .flatMap((child) => [child, ...descendantsOf(child.pid, processes)]);
}

/** What is left, after time to exit, of the `known` processes and of those that name the folder, as a browser's do. */
export async function orphansIn(folder, known = []) {
  const isKnown = ({ pid, words }) => known.some((other) => other.pid === pid && other.words === words);
  const left = () => liveProcesses().filter((live) => live.words.includes(folder) || isKnown(live));
  for (let round = 0; round < 50 && left().length > 0; round++) await sleep(200);
  return left().map(({ pid, words }) => `${pid} ${words.slice(0, 120)}`);
}
