import { homedir } from 'node:os';
import { posix, win32 } from 'node:path';
import type { Config } from '../../core/config.ts';
import { BrowserError } from '../../core/errors.ts';
import { findProgram } from '../../files/programs.ts';

type Brand = 'chrome' | 'chromium' | 'edge';

const BRANDS: Record<Brand, { commands: string[]; windows: string; mac: string; linux: string[] }> = {
  chromium: {
    commands: ['chromium', 'chromium-browser'],
    windows: 'Chromium\\Application\\chrome.exe',
    mac: 'Chromium',
    linux: ['/usr/bin/chromium', '/usr/bin/chromium-browser', '/snap/bin/chromium'],
  },
  chrome: {
    commands: ['google-chrome', 'google-chrome-stable', 'chrome'],
    windows: 'Google\\Chrome\\Application\\chrome.exe',
    mac: 'Google Chrome',
    linux: ['/opt/google/chrome/chrome'],
  },
  edge: {
    commands: ['microsoft-edge', 'microsoft-edge-stable', 'msedge'],
    windows: 'Microsoft\\Edge\\Application\\msedge.exe',
    mac: 'Microsoft Edge',
    linux: ['/opt/microsoft/msedge/msedge'],
  },
};

/** Commands to look for on PATH, then the usual places, in order. */
export function browserCandidates(
  browser: Brand | 'auto',
  platform: NodeJS.Platform,
  env: NodeJS.ProcessEnv,
): string[] {
  const brands = browser === 'auto' ? Object.values(BRANDS) : [BRANDS[browser]];
  const places = brands.flatMap(({ windows, mac, linux }) => {
    if (platform === 'win32') {
      return [env.LOCALAPPDATA, env.PROGRAMFILES, env['PROGRAMFILES(X86)']].flatMap((root) =>
        root ? win32.join(root, windows) : [],
      );
    }
    if (platform !== 'darwin') return linux;
    return ['/', homedir()].map((root) => posix.join(root, 'Applications', `${mac}.app/Contents/MacOS`, mac));
  });
  return [...brands.flatMap(({ commands }) => commands), ...places];
}

export function findBrowser({ executablePath, browser }: Pick<Config, 'executablePath' | 'browser'>): string {
  if (browser === 'firefox' && !executablePath) {
    throw new BrowserError(
      'UNSUPPORTED',
      'Firefox can be used only through an outside dsb service. Set browser to auto.',
    );
  }
  const candidates = executablePath
    ? [executablePath]
    : browserCandidates(browser === 'firefox' ? 'auto' : browser, process.platform, process.env);
  for (const candidate of candidates) {
    const found = findProgram(candidate);
    if (found) return found;
  }
  throw new BrowserError(
    'BROWSER_UNAVAILABLE',
    executablePath
      ? `executablePath names ${executablePath}, which is not a program that can be run. Correct it, or remove it to look for an installed browser.`
      : `No ${browser === 'auto' ? 'Chrome, Edge or Chromium' : browser} was found. Install one (Debian: apt install chromium; macOS: brew install --cask google-chrome; Windows: winget install Google.Chrome), or set executablePath.`,
  );
}
