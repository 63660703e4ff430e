// The real @playwright/cli, attached through us to a browser that has a tab of the person's too.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { startSite } from '../support/site.ts';
import { refIn } from '../support/tools.ts';
import { PATIENT, startChromium } from './support/chromium.ts';
import { FORM, PLAYWRIGHT_CLI, startHost } from './support/host.ts';

const PAGE = `${FORM}<input type="password" aria-label="Secret" value="hunter: 2">
  <button id="ask" onclick="rec('answer', confirm('Sure?'))">Ask</button>
  <button id="late" disabled onclick="rec('late')">Late</button>`;

let chromium;
let site;
let host;
let sessions;
let leftBehind;
const recorded = (name) => expect.poll(() => site.values(name), PATIENT);

beforeAll(async () => {
  vi.stubEnv('WIDE', 'WWWWWWWW').stubEnv('THIN', 'jjjjjjjj');
  const secrets = { WIDE: { origins: 'localhost', env: 'WIDE' }, THIN: { origins: 'localhost', env: 'THIN' } };
  leftBehind = mkdtempSync(join(tmpdir(), `dsh-browser-cli-${spawnSync(process.execPath, ['-v']).pid}-`));
  [chromium, site] = await Promise.all([
    startChromium(),
    startSite({
      '/form': PAGE,
      '/report': ({ send }) => send('a,b', 200, { 'content-disposition': 'attachment; filename=report.csv' }),
      '/broken': ({ send }) => send('', 500),
      '/echo': ({ url, html }) => html(`<input value="${url.searchParams.get('word')}">`),
    }),
  ]);
  host = await startHost({ driver: 'cli', command: PLAYWRIGHT_CLI, cdpUrl: chromium.url, secrets });
  await chromium.openTab(site.url('/form?theirs'));
  sessions = await Promise.all(
    [host, host.newSession()].map(async ({ call }, index) => {
      const { pageId } = await call('browser_open', { url: site.url(`/form?${index}`) });
      return (name, input, extra) => call(name, { pageId, ...input }, extra);
    }),
  );
});
afterAll(async () => {
  vi.unstubAllEnvs();
  await host.stop();
  await chromium.stop();
  site.close();
});

test('two sessions at once each act on their own page, and text stays text', async () => {
  const texts = ['--submit -x "a" $HOME', '中文 `b`'];
  await Promise.all(
    sessions.map(async (call, index) => {
      const { snapshot } = await call('browser_snapshot');
      expect(snapshot).not.toContain('hunter');
      await call('browser_fill', { ref: refIn(snapshot, 'Name'), text: texts[index] });
    }),
  );
  await recorded('input').toHaveLength(2);
  const held = (url) => async () => {
    const { targetId } = (await chromium.targets()).find((target) => target.url === site.url(url));
    return (await chromium.tabOf(targetId)).run(`document.querySelector('#name').value`);
  };
  expect(await Promise.all(['/form?0', '/form?1', '/form?theirs'].map((url) => held(url)()))).toEqual([...texts, '']);
  expect(site.values('key')).toEqual([]);
});

test('a snippet sees only its own page, and one that throws is not run again', async () => {
  const call = sessions[1];
  const { result } = await call('browser_run_code', { code: 'return page.context().pages().map((tab) => tab.url())' });
  expect(result).toEqual([site.url('/form?1')]);
  const code = `await page.click('#save'); throw new Error('oops')`;
  await expect(call('browser_run_code', { code })).rejects.toThrow(/^SCRIPT_ERROR: .*oops/);
  await recorded('save').toEqual(['?1']);
});

test('a key, a dialog, a picture and a reload', async () => {
  const call = sessions[1];
  expect((await call('browser_click', { ref: '#ask' })).dialog).toMatchObject({ message: 'Sure?' });
  await call('browser_dialog', { accept: true });
  await call('browser_press', { key: 'Tab' });
  await recorded('answer').toEqual([true]);
  expect(
    readFileSync((await call('browser_screenshot')).path)
      .subarray(1, 4)
      .toString(),
  ).toBe('PNG');
  expect(await call('browser_navigate', { type: 'reload' })).toMatchObject({ navigated: true });
  await expect(call('browser_navigate', { type: 'back' })).rejects.toThrow(/^NAVIGATION_FAILED/);
  await expect(call('browser_click', { ref: 'e999' })).rejects.toThrow(/^STALE_REF/);
});

test('the folder that a killed host left behind is removed', async () => {
  await sessions[0]('browser_snapshot');
  await expect.poll(() => existsSync(leftBehind)).toBe(false);
});

test('going to a download, or to an error without a body, has a known outcome', async () => {
  await chromium.root.send('Browser.setDownloadBehavior', { behavior: 'allow', downloadPath: chromium.profile });
  const { pageId } = await host.call('browser_open', { url: site.url('/echo') });
  const go = (path) => host.call('browser_navigate', { pageId, url: site.url(path) });
  expect((await go('/report')).requests).toMatchObject([{ url: site.url('/report'), status: 200 }]);
  expect((await go('/broken')).text).toContain('500');
  expect(site.hits('/report')).toHaveLength(1);
  await host.call('browser_close', { pageId });
});

test('a field that holds a secret is covered in a picture', async () => {
  const pictures = [];
  for (const word of ['WWWWWWWW', 'jjjjjjjj']) {
    const { pageId } = await host.call('browser_open', { url: site.url(`/echo?word=${word}`) });
    pictures.push(readFileSync((await host.call('browser_screenshot', { pageId })).path));
    await host.call('browser_close', { pageId });
  }
  expect(pictures[0].equals(pictures[1])).toBe(true);
});

test('a cancelled action is of unknown outcome, and the daemon cannot carry it out later', async () => {
  const call = sessions[1];
  const tab = await chromium.tabOf((await chromium.targets()).find(({ url }) => url.endsWith('?1')).targetId);
  const cancel = new AbortController();
  const clicking = call('browser_click', { ref: '#late' }, { signal: cancel.signal }).catch((error) => error);
  const page = host.runtime.sessions.at(-1).pages[0];
  await expect.poll(() => page.state.activity, PATIENT).toEqual({ running: 'sent' });
  await new Promise((resolve) => setTimeout(resolve, 1500));
  cancel.abort();
  expect((await clicking).code).toBe('OUTCOME_UNKNOWN');
  await tab.run('late.disabled = false');
  await expect(call('browser_press', { key: 'a' })).rejects.toThrow(/^OUTCOME_UNKNOWN/);
  await call('browser_snapshot');
  expect(site.values('late')).toEqual([]);
});

test('a snippet that never ends is of unknown outcome, and costs the other session only a new daemon', async () => {
  const cancel = new AbortController();
  const code = `await page.evaluate(() => rec('looping')); for (;;);`;
  const running = sessions[1]('browser_run_code', { code }, { signal: cancel.signal }).catch((error) => error);
  await recorded('looping').toEqual([true]);
  await new Promise((resolve) => setTimeout(resolve, 200));
  cancel.abort();
  expect((await running).code).toBe('OUTCOME_UNKNOWN');
  expect((await sessions[0]('browser_snapshot')).snapshot).toContain('button "Save"');
});

test('what playwright-cli cannot do is refused, and status names the program', async () => {
  const [call] = sessions;
  await expect(call('browser_read')).rejects.toThrow(/^UNSUPPORTED/);
  await expect(call('browser_act', { steps: [{ action: 'hover', ref: '#save' }] })).rejects.toThrow(/^UNSUPPORTED/);
  expect((await host.call('browser_status')).cli).toMatchObject({
    session: 'dsh',
    resolved: { entry: expect.stringMatching(/cli\.js$/) },
  });
});
