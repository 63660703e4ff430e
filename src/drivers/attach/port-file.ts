// Chromium's record of its debugging port. It is written at start-up, and outlives the browser.
import { posix, win32 } from 'node:path';

export const PORT_FILE = 'DevToolsActivePort';

export interface PortRecord {
  port: number;
  /** Names one run of the browser. */
  browserPath: string | undefined;
}

export function parsePortFile(text: string): PortRecord | undefined {
  const [first = '', second = ''] = text.trim().split(/\s*[\r\n]\s*/);
  const port = /^\d{1,5}$/.test(first) ? Number(first) : 0;
  if (port < 1 || port > 65_535) return undefined;
  return { port, browserPath: /^\/devtools\/browser\/[\w-]+$/.test(second) ? second : undefined };
}

export function desktopPortFile(platform: NodeJS.Platform, env: NodeJS.ProcessEnv, home: string): string {
  const { join } = platform === 'win32' ? win32 : posix;
  if (env.DSH_DESKTOP_USER_DATA_DIR) return join(env.DSH_DESKTOP_USER_DATA_DIR, PORT_FILE);
  const applicationData =
    platform === 'win32'
      ? env.APPDATA || join(home, 'AppData', 'Roaming')
      : platform === 'darwin'
        ? join(home, 'Library', 'Application Support')
        : env.XDG_CONFIG_HOME || join(home, '.config');
  return join(applicationData, '@deepseek-ai', 'dsh-desktop', PORT_FILE);
}

/** `cdpPortFile` as people write it: quoted, or with `~` or `%APPDATA%`. */
export function givenPortFile(
  written: string,
  platform: NodeJS.Platform,
  env: NodeJS.ProcessEnv,
  home: string,
): string {
  const path = written
    .trim()
    .replace(/^"(.*)"$/, '$1')
    .replace(/^~(?=$|[\\/])/, () => home)
    .replace(/%(\w+)%/g, (whole, name: string) => env[name] ?? whole);
  return (platform === 'win32' ? win32 : posix).normalize(path);
}
