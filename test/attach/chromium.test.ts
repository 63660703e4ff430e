import { copyFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { status } from '../../src/actors/attach/status.ts';
import { watchFrames } from '../../src/drivers/cdp/live/screencast.ts';
import { startDsh } from '../support/dsh.ts';
import { startSite } from '../support/site.ts';
import { refIn } from '../support/tools.ts';
import { gate } from '../support/user.ts';
import { PATIENT, startChromium } from './support/chromium.ts';
import { FORM, startHost } from './support/host.ts';

let chromium;
let site;
const hosts = [];
const recorded = (name) => expect.poll(() => site.values(name), PATIENT);
const tabsOfSite = async () =>
  (await chromium.targets()).filter(({ type, url }) => type === 'page' && url.startsWith(site.origin));

async function attach(config = { cdpPortFile: chromium.portFile }) {
  hosts.push(await startHost(config));
  return hosts.at(-1);
}

/** Resolves to a function that accepts the dialog, and gives what the page was told. */
async function openDialog({ session, run }) {
  await session.send('Page.enable');
  const opened = new Promise((resolve) => session.on('Page.javascriptDialogOpening', resolve));
  const told = run(`confirm('Keep?')`);
  await opened;
  return () => session.send('Page.handleJavaScriptDialog', { accept: true }).then(() => told);
}

beforeAll(async () => {
  chromium = await startChromium(['--force-dark-mode']);
});
afterAll(() => chromium.stop());
beforeEach(async () => {
  site = await startSite({ '/form': FORM });
});
afterEach(async () => {
  for (const host of hosts.splice(0)) await host.stop();
  for (const { targetId } of await tabsOfSite()) await chromium.root.send('Target.closeTarget', { targetId });
  site.close();
});

test.each([
  ['an http address', () => ({ cdpUrl: `${chromium.url}/` })],
  ['a bare host and port', () => ({ cdpUrl: chromium.url.replace('http://', ' ') })],
  ['a socket', () => ({ cdpUrl: chromium.socketUrl })],
  ['the folder of a port file', () => ({ cdpPortFile: `"${chromium.profile}"` })],
])('attaches through %s', async (_, config) => {
  const { call } = await attach(config());
  const { pageId } = await call('browser_open', { url: site.url('/form') });
  await call('browser_click', { pageId, ref: '#save' });
  await recorded('save').toEqual(['']);
  expect(await call('browser_status')).toMatchObject({
    target: 'attach',
    attached: true,
    cdp: { diagnosis: 'serving' },
    actors: { session: 'running', browser: 'running' },
    pages: [{ pageId, state: 'attached idle opened' }],
  });
});

test("the person's other tabs keep their dialog, theme and place in front", async () => {
  const theirs = await chromium.openTab(site.url('/form?theirs'));
  const looks = `[matchMedia('(prefers-color-scheme: dark)').matches, document.visibilityState]`;
  const before = await theirs.run(looks);
  const answer = await openDialog(theirs);

  const host = await attach();
  const { pageId } = await host.call('browser_open', { url: `${site.other}/form` });
  await host.call('browser_fill', { pageId, ref: '#name', text: 'Ada' });
  for (const target of [undefined, '#save', undefined]) await host.call('browser_screenshot', { pageId, target });
  expect((await host.call('browser_list', { scope: 'all' })).count).toBe(1);
  await host.end();

  expect(await answer()).toBe(true);
  expect(await theirs.run(looks)).toEqual(before);
  await recorded('input').toContain('Ada');
});

test('a tab in the background can be watched and pictured, starting while it changes documents', async () => {
  const slow = await startSite({
    '/': `<script>onpagehide = () => { for (const until = Date.now() + 700; Date.now() < until; ); }</script>`,
    '/form': FORM,
  });
  onTestFinished(() => slow.close());
  const tab = await chromium.openTab(slow.url('/'));
  const host = await attach();
  const { pageId } = await host.call('browser_claim');
  const { driver } = host.session.pages[0];
  await chromium.openTab(site.url('/form'));
  await tab.run(`location = '/form'`);
  const isBetweenOrPast = () =>
    tab.session.send('Page.getNavigationHistory').then(
      ({ entries }) => entries.at(-1).url.endsWith('/form'),
      () => true,
    );
  await vi.waitUntil(isBetweenOrPast, PATIENT);
  const frames = [];
  onTestFinished(watchFrames(driver.session, (frame) => frames.push(frame)));
  await expect.poll(() => frames.length, PATIENT).toBeGreaterThan(0);
  expect(existsSync((await host.call('browser_screenshot', { pageId })).path)).toBe(true);
  await tab.close();
});

test('claim takes the selected one of two twins, and a second claim ends the first pageId and its refs', async () => {
  const twins = [await chromium.openTab(site.url('/form')), await chromium.openTab(site.url('/form'))];
  await Promise.all(twins.map((tab, index) => tab.run(`label = 'twin ${index}'`)));
  await twins[0].select();
  const host = await attach();
  const first = await host.call('browser_claim');
  expect(first).toMatchObject({ url: site.url('/form'), title: 'Form' });
  const ref = refIn((await host.call('browser_snapshot', { pageId: first.pageId })).snapshot, 'Save');

  const other = host.newSession();
  const { pageId, replacedExistingPageId } = await other.call('browser_claim');
  expect(replacedExistingPageId).toBe(first.pageId);
  await expect(host.call('browser_click', { pageId: first.pageId, ref })).rejects.toThrow(/^PAGE_CLOSED: .*claimed/);
  await other.call('browser_click', { pageId, ref: '#save' });
  await recorded('save').toEqual(['twin 0']);

  await twins[1].select();
  await host.call('browser_click', { pageId: (await host.call('browser_claim')).pageId, ref: '#save' });
  await recorded('save').toEqual(['twin 0', 'twin 1']);
  await Promise.all([other.end(), host.end()]);
  expect(await tabsOfSite()).toHaveLength(2);
});

test("DSH's own page, the browser's pages and its debugging port are out of reach", async () => {
  const host = await attach();
  const tab = await chromium.openTab(site.url('/form'));
  const { pageId } = await host.call('browser_claim');
  await tab.session.send('Page.navigate', { url: 'chrome://version' });
  await expect.poll(() => host.session.pages, PATIENT).toEqual([]);
  await expect(host.call('browser_snapshot', { pageId })).rejects.toThrow(/^PAGE_CLOSED/);
  await expect(host.call('browser_claim')).rejects.toThrow(/^BLOCKED/);
  await tab.close();
  await expect(host.call('browser_open', { url: `${chromium.url}/json` })).rejects.toThrow(/^BLOCKED/);

  host.runtime.rules.network.forbid(site.origin, "DSH's own page");
  await chromium.openTab(site.url('/form'));
  await expect(host.call('browser_claim')).rejects.toThrow(/^BLOCKED/);
});

test("with several windows, claim takes the one used last, and passes over DSH's own", async () => {
  const dsh = await startSite({ '/': 'DSH' });
  onTestFinished(dsh.close);
  const host = await attach();
  host.runtime.rules.network.forbid(dsh.origin, "DSH's own page");
  for (const name of ['older', 'newer']) await chromium.openTab(site.url(`/form?${name}`), { newWindow: true });
  const own = await chromium.openTab(dsh.url('/'), { newWindow: true });
  expect((await host.call('browser_claim')).url).toBe(site.url('/form?newer'));
  await own.close();
});

test('claim refuses a tab behind a dialog, and leaves the dialog to the person', async () => {
  const tab = await chromium.openTab(site.url('/form'));
  const answer = await openDialog(tab);
  await expect((await attach()).call('browser_claim')).rejects.toThrow(/^NOT_ACTIONABLE: .*dialog/);
  expect(await answer()).toBe(true);
});

test('a browser that has quit is reported, and its successor is found through the same file', async () => {
  const first = await startChromium();
  const file = join(chromium.profile, 'moving-record');
  copyFileSync(first.portFile, file);
  const { call } = await attach({ cdpPortFile: file });
  const { pageId } = await call('browser_open', { url: site.url('/form') });
  await first.stop();
  await expect.poll(async () => (await call('browser_status')).cdp.diagnosis, PATIENT).toBe('absent');
  copyFileSync(chromium.portFile, file);
  await expect(call('browser_snapshot', { pageId })).rejects.toThrow(/^PAGE_CLOSED/);
  expect((await call('browser_open', { url: site.url('/form') })).title).toBe('Form');
});

test('claim is no way around an action whose request is unanswered', async () => {
  site.pages['/pay'] = `<button onclick="fetch('/slow', { method: 'POST' })">Pay</button>`;
  site.pages['/slow'] = () => {};
  await chromium.openTab(site.url('/pay'));
  const { call } = await attach();
  const { pageId } = await call('browser_claim');
  expect((await call('browser_click', { pageId, ref: 'button' })).outcome).toBe('pending');
  await expect(call('browser_claim')).rejects.toThrow(/^REQUEST_PENDING/);
});

test('a popup becomes a page, and an upload works', async () => {
  site.pages['/upload'] =
    `${FORM}<input type="file" onchange="this.files[0].text().then((text) => rec('file', text))">`;
  const host = await attach();
  writeFileSync(join(host.workspace, 'a.txt'), 'hello');
  const { pageId } = await host.call('browser_open', { url: site.url('/upload') });
  await host.call('browser_act', { pageId, steps: [{ action: 'upload', ref: '[type=file]', paths: ['a.txt'] }] });
  await recorded('file').toEqual(['hello']);
  const { opened } = await host.call('browser_click', { pageId, ref: '#popup' });
  // In a borrowed browser a popup is not held back, so it may be met while its document is still arriving.
  await expect
    .poll(async () => (await host.call('browser_snapshot', { pageId: opened[0] })).snapshot)
    .toContain('button "Save"');
  await host.call('browser_click', { pageId: opened[0], ref: '#save' });
  await recorded('save').toEqual(['?popup']);
});

test("a popup's first request obeys the network policy, and the person's own tabs do not have to", async () => {
  site.pages['/links'] =
    `<a id="out" href="{{other}}/blocked" target="_blank">Out</a><a id="in" href="/form" target="_blank">In</a>`;
  const { call } = await attach({ cdpUrl: chromium.url, blockedOrigins: [site.other] });
  const { pageId } = await call('browser_open', { url: site.url('/links') });
  const { opened } = await call('browser_click', { pageId, ref: '#out' });
  await call('browser_close', { pageId: opened[0] });
  await call('browser_click', { pageId, ref: '#in' });
  await recorded('load').toHaveLength(1);
  await (await chromium.openTab(`${site.other}/form`)).close();
  expect([site.hits('/blocked'), site.hits('/form')]).toEqual([[], ['GET', 'GET']]);
});

test('a session sees nothing of the pages of another, and cannot detach them', async () => {
  const host = await attach();
  const other = host.newSession();
  const theirs = await other.call('browser_open', { url: site.url('/form?private') });
  const { pageId } = await host.call('browser_open', { url: site.url('/form') });
  const all = await host.call('browser_list', { scope: 'all' });
  expect(all.pages).toMatchObject([
    { pageId, mine: true },
    { pageId: null, mine: false, url: '', title: '' },
  ]);
  const detached = await host.call('browser_status', { action: 'detach' });
  expect(detached).toMatchObject({ attached: false, pages: [{ state: 'detached idle opened' }] });
  expect(JSON.stringify([all, detached])).not.toMatch(new RegExp(`private|${theirs.pageId}`));
  expect((await status(host.runtime, other.session)).pages).toMatchObject([{ state: 'attached idle opened' }]);
  await host.call('browser_click', { pageId, ref: '#save' });
  await recorded('save').toEqual(['']);
});

test('after a reload, pageIds work, closed tabs are forgotten, and no old ref names another element', async () => {
  const before = await attach();
  const kept = await before.call('browser_open', { url: site.url('/form?kept') });
  await before.call('browser_open', { url: site.url('/form?closed') });
  await before.runtime.dispose();
  const closed = (await tabsOfSite()).find(({ url }) => url.endsWith('closed'));
  await chromium.root.send('Target.closeTarget', { targetId: closed.targetId });
  await expect.poll(tabsOfSite, PATIENT).toHaveLength(1);

  for (const [index, damage] of ['{', 'null', '{"version":2}'].entries())
    writeFileSync(join(before.config.dataDir, 'pages', `${index}.json`), damage);
  const after = await attach({ cdpUrl: chromium.url, dataDir: before.config.dataDir });
  const { pageId } = kept;
  expect((await after.newSession().call('browser_list')).count).toBe(0);
  expect((await after.call('browser_list')).pages).toMatchObject([{ pageId, source: 'discovered', title: 'Form' }]);
  const { snapshot } = await after.call('browser_snapshot', { pageId });
  await expect(after.call('browser_click', { pageId, ref: refIn(kept.changes, 'Save') })).rejects.toThrow(/^STALE_REF/);
  await after.call('browser_click', { pageId, ref: refIn(snapshot, 'Save') });
  await recorded('save').toEqual(['?kept']);
  await after.end();
  await expect.poll(tabsOfSite, PATIENT).toEqual([]);
});

test('inside DSH, a pageId survives a reload of the plugin', async () => {
  const config = { cdpUrl: chromium.url };
  const dsh = await startDsh(config);
  onTestFinished(() => dsh.stop());
  const { pageId } = await dsh.call('browser_open', { url: site.url('/form') });
  await dsh.reload(config);
  await dsh.call('browser_click', { pageId, ref: '#save' });
  await recorded('save').toEqual(['']);
  expect((await dsh.call('browser_status')).pages).toMatchObject([{ pageId, source: 'discovered' }]);
});

test('isolated sessions share no cookies with the person', async () => {
  site.pages['/cookies'] = ({ req, html }) => html(`Cookies: ${req.headers.cookie ?? 'none'}`);
  await (await chromium.openTab(site.url('/form'))).run(`document.cookie = 'login=ada; max-age=30'`);
  const { call } = await attach({ cdpUrl: chromium.url, isolated: true });
  expect((await call('browser_open', { url: site.url('/cookies') })).changes).toContain('Cookies: none');
});

test('autoAttach keeps trying until the port is recorded', async () => {
  const file = join(chromium.profile, 'late-record');
  const { runtime } = await attach({ cdpPortFile: file, autoAttach: true });
  const report = async () => (await status(runtime, undefined)).autoAttach;
  await expect.poll(report, PATIENT).toMatchObject({ ok: false, error: expect.stringContaining('no-record') });
  writeFileSync(file, new URL(chromium.url).port);
  await vi.waitUntil(async () => (await report()).ok, PATIENT);
  expect(await status(runtime, undefined)).toMatchObject({ attached: true });
});

test('a form that is sent to a new tab is not sent again until that tab has its answer', async () => {
  const pay = gate();
  site.pages['/pay'] = pay.handler;
  site.pages['/order'] = '<form method="post" action="/pay" target="_blank"><button>Pay</button></form>';
  const { call, session } = await attach();
  const { pageId } = await call('browser_open', { url: site.url('/order') });
  const click = () => call('browser_click', { pageId, ref: 'button' });
  expect((await click()).outcome).toBe('pending');
  await expect(click()).rejects.toThrow(/^REQUEST_PENDING/);
  expect(site.hits('/pay')).toHaveLength(1);
  pay.release();
  await expect.poll(() => session.page(pageId).inUse, PATIENT).toBe(false);
  await click();
  await expect.poll(() => site.hits('/pay'), PATIENT).toHaveLength(2);
});
