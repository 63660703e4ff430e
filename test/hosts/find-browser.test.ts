import { posix, win32 } from 'node:path';
import { expect, test } from 'vitest';
import { browserCandidates } from '../../src/drivers/cdp/find-browser.ts';
import { placesOf } from '../../src/files/programs.ts';

test.each([
  ['win32', 'edge', 'C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe'],
  ['darwin', 'chrome', '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome'],
  ['linux', 'chromium', '/usr/bin/chromium'],
])('on %s, %s is looked for on PATH and then in its usual place', (platform, browser, place) => {
  const env = { 'PROGRAMFILES(X86)': 'C:\\Program Files (x86)' };
  for (const candidates of [browserCandidates(browser, platform, env), browserCandidates('auto', platform, env)]) {
    const lastCommand = candidates.findLastIndex((candidate) => !/[\\/]/.test(candidate));
    expect(lastCommand).toBeGreaterThanOrEqual(0);
    expect(candidates.indexOf(place)).toBeGreaterThan(lastCommand);
  }
});

test('a bare command is looked for on PATH alone, and a path only where it points', () => {
  expect(placesOf('chrome', 'C:\\Tools;;"D:\\My Apps";', win32)).toEqual(['C:\\Tools\\chrome', 'D:\\My Apps\\chrome']);
  expect(placesOf('chrome', ':/usr/bin', posix)).toEqual(['/usr/bin/chrome']);
  expect(placesOf('D:/Apps/chrome.exe', 'C:\\Tools', win32)).toEqual(['D:\\Apps\\chrome.exe']);
});
