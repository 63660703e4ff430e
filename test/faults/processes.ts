import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

/** The live processes whose command line names the folder, as those of a browser name its profile. */
export function processesIn(folder) {
  const [command, ...args] =
    process.platform === 'win32'
      ? [
          'powershell',
          '-NoProfile',
          '-Command',
          'Get-CimInstance Win32_Process | % { "$($_.ProcessId) $($_.CommandLine)" }',
        ]
      : ['ps', '-A', '-ww', '-o', 'pid=,args='];
  const lines = execFileSync(command, args, { encoding: 'utf8', maxBuffer: 2 ** 26 }).split('\n');
  return lines.filter((line) => line.includes(folder)).map((line) => line.trim().slice(0, 120));
}

/** Those that are still there after they have had time to exit. */
export async function orphansIn(folder) {
  for (let round = 0; round < 50 && processesIn(folder).length > 0; round++) await sleep(200);
  return processesIn(folder);
}
