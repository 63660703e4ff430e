import { readFileSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { bridgeOf } from '../../src/actors/attach/bridge.ts';
import { closedOrigin, startSite } from '../support/site.ts';
import { refIn } from '../support/tools.ts';
import { PATIENT } from './support/chromium.ts';
import { startDesktop } from './support/desktop.ts';
import { FORM, PLAYWRIGHT_CLI, startHost } from './support/host.ts';

let desktop;
let site;
let host;
const hosts = [];
const inShell = (code) => desktop.shell.run(code);
const open = async (path = '/form', session = host) =>
  (await session.call('browser_open', { url: site.url(path) })).pageId;
const recorded = (name) => expect.poll(() => site.values(name), PATIENT);
const activeTab = () => inShell('shell.sidebarRight.active()?.id');

async function loadHost(config = {}) {
  host = await startHost(config, { inDesktop: true });
  hosts.push(host);
  desktop.mount(host.runtime);
  await inShell('shell.unloadPlugin(), shell.loadPlugin()');
  await vi.waitUntil(() => bridgeOf(host.runtime).isLive, PATIENT);
}

beforeAll(async () => {
  desktop = await startDesktop();
  vi.stubEnv('DSH_DESKTOP_USER_DATA_DIR', desktop.chromium.profile);
});
afterAll(() => desktop.stop());
beforeEach(async () => {
  site = await startSite({ '/form': FORM });
  await inShell('shell.reset()');
  await vi.waitUntil(async () => (await desktop.guests()).length === 0, PATIENT);
  await loadHost();
});
afterEach(async () => {
  desktop.drops = () => false;
  for (const started of hosts.splice(0)) await started.stop();
  site.close();
});

test('open adds a sidebar tab, loads it once, and close takes it away', async () => {
  const opened = await host.call('browser_open', { url: site.url('/form') });
  expect(opened).toMatchObject({ url: site.url('/form'), title: 'Form', background: false, flashed: false });
  await host.call('browser_click', { pageId: opened.pageId, ref: refIn(opened.changes, 'Save') });
  await recorded('save').toEqual(['']);
  expect(site.hits('/form')).toEqual(['GET']);
  expect(await host.call('browser_status')).toMatchObject({
    desktop: true,
    attached: true,
    cdp: { diagnosis: 'serving' },
    modes: { open: true, claim: true },
    bridge: { state: 'live' },
  });
  await host.call('browser_close', { pageId: opened.pageId });
  await expect.poll(desktop.guests, PATIENT).toEqual([]);
});

test('a page that cannot load leaves no tab behind', async () => {
  await expect(host.call('browser_open', { url: await closedOrigin() })).rejects.toThrow(/^NAVIGATION_FAILED/);
  expect(await inShell(`shell.sidebarRight.tabsIn('main')`)).toEqual([]);
});

test("the origin lists cover a new tab's first load", async () => {
  site.pages['/mixed'] = `<title>Mixed</title><script src="{{other}}/script"></script>`;
  site.pages['/hop'] = ({ send }) => send('', 302, { location: `${site.other}/form` });
  await loadHost({ allowedOrigins: [site.origin] });
  expect(await host.call('browser_open', { url: site.url('/mixed') })).toMatchObject({ title: 'Mixed', status: 200 });
  await expect(open('/hop')).rejects.toThrow(/^BLOCKED/);
  expect([site.hits('/script'), site.hits('/form')]).toEqual([[], []]);
  expect(await inShell(`shell.sidebarRight.tabsIn('main')`)).toHaveLength(1);
});

test('tabs that were open before we attached are claimed, and twins are told apart', async () => {
  for (const label of ['first', 'second']) await (await desktop.openTab(site.url('/form'))).run(`label = '${label}'`);
  const second = await host.call('browser_claim');
  await inShell(`shell.sidebarRight.focus('tab1')`);
  const first = await host.call('browser_claim');
  expect(first).toMatchObject({ url: site.url('/form'), title: 'Form' });
  expect(first.replacedExistingPageId).toBeUndefined();
  await host.call('browser_click', { pageId: second.pageId, ref: '#save' });
  expect(await activeTab()).toBe('tab2');
  await host.call('browser_click', { pageId: first.pageId, ref: '#save' });
  await recorded('save').toEqual(['second', 'first']);
  await host.end();
  expect(await desktop.guests()).toHaveLength(2);
});

test('claim needs a visible page of the session on screen', async () => {
  await expect(host.call('browser_claim')).rejects.toThrow(/^NOT_FOUND: The sidebar shows no web page/);
  await desktop.openTab(site.url('/form'));
  await expect(host.newSession().call('browser_claim')).rejects.toThrow(/^PAGE_FOREIGN_SESSION/);
  await inShell('shell.sidebarRight.toggleExpanded()');
  await expect(host.call('browser_claim')).rejects.toThrow(/^NOT_FOUND/);
  expect((await host.call('browser_status')).modes).toEqual({ open: true, claim: false });
});

test('a reload reloads the guest, not the window around it', async () => {
  const pageId = await open();
  await inShell('window.sameDocument = true');
  await host.call('browser_navigate', { pageId, type: 'reload' });
  await recorded('load').toHaveLength(2);
  expect(await inShell('window.sameDocument')).toBe(true);
});

test('a screenshot brings a hidden tab forward, and is refused when nothing can be drawn', async () => {
  const pageId = await open();
  await open('/form?other');
  await inShell('shell.sidebarRight.toggleExpanded(), shell.chat.focus()');
  const { path } = await host.call('browser_screenshot', { pageId });
  expect(readFileSync(path).readUInt32BE(16)).toBe(400);
  expect(await inShell('[shell.sidebarRight.active().id, document.activeElement.id]')).toEqual(['tab1', 'chat']);

  await inShell(`Object.defineProperty(document, 'hidden', { value: true, configurable: true }), 0`);
  await expect(host.call('browser_screenshot', { pageId })).rejects.toThrow(/^NOT_ACTIONABLE: .*minimised/);
  await inShell(`delete document.hidden, shell.uiWorkspace.openSession('other')`);
  await expect(host.call('browser_screenshot', { pageId })).rejects.toThrow(/^NOT_ACTIONABLE: .*not the one on screen/);
});

test('screenshots of two tabs at once both succeed', async () => {
  const pageIds = [await open(), await open()];
  const shots = await Promise.all(
    [...pageIds, ...pageIds].map((pageId) => host.call('browser_screenshot', { pageId })),
  );
  expect(shots.map(({ path }) => readFileSync(path).readUInt32BE(16))).toEqual([400, 400, 400, 400]);
});

test('a cancelled open leaves no tab behind', async () => {
  const cancel = new AbortController();
  desktop.drops = (path) => path.endsWith('/result') && cancel.abort();
  const opening = host.call('browser_open', { url: site.url('/form') }, { signal: cancel.signal });
  await expect(opening).rejects.toThrow(/^CANCELLED: .*may have been requested/);
  await expect.poll(() => inShell(`shell.sidebarRight.tabsIn('main')`), PATIENT).toEqual([]);
});

test('a background session clicks and fills unseen, and sends no key that could stray', async () => {
  const pageId = await open();
  await inShell(`shell.uiWorkspace.openSession('other'), shell.chat.focus()`);
  await host.call('browser_fill', { pageId, ref: '#name', text: 'Ada' });
  await expect(host.call('browser_press', { pageId, key: 'x' })).rejects.toThrow(/^NOT_ACTIONABLE: No key was sent/);
  await host.call('browser_click', { pageId, ref: '#save' });
  await recorded('save').toEqual(['']);
  expect(site.values('input')).toEqual(['Ada']);
  await desktop.shell.session.send('Input.insertText', { text: 'hello' });
  expect(await inShell('[shell.chat.value, shell.shown]')).toEqual(['hello', ['other']]);
});

test('a background session opens a tab only with backgroundOpen, and the window switches back', async () => {
  await expect(open('/form', host.newSession({}, 'other'))).rejects.toThrow(/^PAGE_FOREIGN_SESSION: .*backgroundOpen/);
  expect(await inShell('shell.shown')).toEqual([]);
  await loadHost({ backgroundOpen: true });
  const opened = await host.newSession({}, 'other').call('browser_open', { url: site.url('/form') });
  expect(opened).toMatchObject({ background: true, flashed: true, title: 'Form' });
  expect(await inShell('shell.shown')).toEqual(['other', 'main']);
});

test("100 concurrent fills reach their own pages while the shell's input has the focus", async () => {
  site.pages['/field'] = `<input id="name" oninput="rec(location.search, this.value)">`;
  const pages = [];
  for (const name of 'abcd') pages.push({ name, pageId: await open(`/field?${name}`) });
  await inShell('shell.chat.focus()');
  const textsOf = (name) => Array.from({ length: 25 }, (_, index) => `${name}${index}`);
  await Promise.all(
    pages.flatMap(({ name, pageId }) =>
      textsOf(name).map((text) => host.call('browser_fill', { pageId, ref: '#name', text })),
    ),
  );
  for (const { name } of pages) await recorded(`?${name}`).toEqual(textsOf(name));
  expect(await inShell('[shell.chat.value, document.activeElement.id]')).toEqual(['', 'chat']);
});

test('real keys and clicks on several pages at once stay apart, and the focus is given back', async () => {
  site.pages['/field'] =
    `<input id="name" onkeydown="rec(location.search, event.key)"><button onclick="rec('click')">Go</button>`;
  const [a, b, c] = [await open('/field?a'), await open('/field?b'), await open('/field?c')];
  await inShell('shell.chat.focus()');
  const type = (pageId, text) => host.call('browser_act', { pageId, steps: [{ action: 'type', ref: '#name', text }] });
  const click = () => host.call('browser_click', { pageId: c, ref: 'button' });
  await Promise.all([1, 2, 3].flatMap(() => [type(a, 'a'.repeat(20)), type(b, 'b'.repeat(20)), click()]));
  await recorded('?a').toEqual(Array(60).fill('a'));
  await recorded('?b').toEqual(Array(60).fill('b'));
  await recorded('click').toHaveLength(3);
  expect(site.values('?c')).toEqual([]);
  expect(await inShell('[shell.chat.value, document.activeElement.id]')).toEqual(['', 'chat']);
});

test("keys do not land in the shell's input when the person clicks into it meanwhile", async () => {
  const pageId = await open();
  const typing = host.call('browser_act', { pageId, steps: [{ action: 'type', ref: '#name', text: 'x'.repeat(300) }] });
  const ended = typing.catch((error) => error);
  await vi.waitUntil(() => site.values('key').length > 0, { ...PATIENT, interval: 5 });
  await inShell('shell.chat.focus()');
  expect((await ended).code).toBe('OUTCOME_UNKNOWN');
  expect(await inShell('shell.chat.value')).toBe('');
});

test('playwright-cli drives an older guest, and its keys stay out of the shell', async () => {
  await loadHost({ driver: 'cli', command: PLAYWRIGHT_CLI });
  await desktop.openTab(site.url('/form'));
  const { pageId } = await host.call('browser_claim');
  await inShell('shell.chat.focus()');
  await host.call('browser_fill', { pageId, ref: '#name', text: 'Ada', submit: true });
  await recorded('key').toEqual(['Enter']);
  expect(site.values('input')).toEqual(['Ada']);
  expect(await inShell('[shell.chat.value, document.activeElement.id]')).toEqual(['', 'chat']);
});

test('a pageId survives detach, and a reload of the plugin', async () => {
  const pageId = await open();
  expect(await host.call('browser_status', { action: 'detach' })).toMatchObject({ attached: false });
  await host.call('browser_click', { pageId, ref: '#save' });
  await host.runtime.dispose();
  await loadHost({ dataDir: host.config.dataDir });
  expect((await host.call('browser_list')).pages).toMatchObject([
    { pageId, source: 'discovered', url: site.url('/form') },
  ]);
  await host.call('browser_fill', { pageId, ref: '#name', text: 'Ada', submit: true });
  await recorded('key').toEqual(['Enter']);
  expect(site.values('save')).toHaveLength(1);
});

test('an open whose answer is lost is delivered again, and still makes one tab', async () => {
  let results = 0;
  desktop.drops = (path) => path.endsWith('/result') && ++results === 1;
  await open();
  expect(results).toBeGreaterThan(1);
  expect(await desktop.guests()).toHaveLength(1);
});

test('without the bridge, open fails with a remedy and takes over no tab, and pages still work', async () => {
  const pageId = await open();
  await inShell('shell.unloadPlugin()');
  await vi.waitUntil(() => !bridgeOf(host.runtime).isLive, PATIENT);
  await expect(open('/form?second')).rejects.toThrow(/^BRIDGE_UNAVAILABLE: .*Reload the DSH window/);
  await host.call('browser_click', { pageId, ref: '#save' });
  await recorded('save').toEqual(['']);
  expect(await host.call('browser_status')).toMatchObject({ bridge: { state: 'stale' }, modes: { open: false } });
  await inShell('shell.loadPlugin()');
});

test("the badge marks the agent's tab, and not the person's", async () => {
  const badge = () => inShell(`document.querySelector('[role=status]')?.textContent`);
  await open();
  await expect.poll(badge, PATIENT).toContain('Shared with the agent');
  await desktop.openTab(site.url('/form'));
  await expect.poll(badge, PATIENT).toBeUndefined();
});

test('the tab that Desktop opens for a popup becomes a page of the session', async () => {
  const pageId = await open();
  await host.call('browser_click', { pageId, ref: '#popup' });
  const urls = async () => (await host.call('browser_list')).pages.map(({ url }) => url);
  await expect.poll(urls, PATIENT).toEqual([site.url('/form'), site.url('/form?popup')]);
});

test("a click leaves the focus in the shell's input, and the page keeps the menu that it opened", async () => {
  site.pages['/menu'] =
    `<button onclick="menu.hidden = false" onblur="menu.hidden = true">Open</button><p id="menu" hidden>Choices</p>`;
  const pageId = await open('/menu');
  await inShell('shell.chat.focus()');
  await host.call('browser_click', { pageId, ref: 'button' });
  await desktop.shell.session.send('Input.insertText', { text: 'hello' });
  expect(await inShell('shell.chat.value')).toBe('hello');
  expect((await host.call('browser_snapshot', { pageId })).snapshot).toContain('Choices');
});
