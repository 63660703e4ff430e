import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { parseEndpoint } from '../../src/drivers/attach/http.ts';
import { desktopPortFile, givenPortFile, parsePortFile } from '../../src/drivers/attach/port-file.ts';
import { closedOrigin, startSite } from '../support/site.ts';
import { scratch } from '../support/tools.ts';
import { FORM, startHost } from './support/host.ts';

const SEEDED = { seed: 20_270_102, numRuns: 300 };

afterEach(() => vi.unstubAllEnvs());

/** A host whose Desktop data folder is an empty one of this test's. */
async function hostWith(config, record, circumstances) {
  const place = scratch();
  vi.stubEnv('DSH_DESKTOP_USER_DATA_DIR', place.root);
  if (record) writeFileSync(join(place.root, 'DevToolsActivePort'), record);
  const host = await startHost(config, circumstances);
  onTestFinished(() => host.stop().then(place.remove));
  return host;
}

async function siteWith(pages) {
  const site = await startSite(pages);
  onTestFinished(site.close);
  return site;
}

const portOf = (origin) => new URL(origin).port;

async function mutePort() {
  const server = createServer((socket) => socket.on('error', () => {}).resume());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

async function anotherBrowser() {
  const version = { webSocketDebuggerUrl: 'ws://127.0.0.1/devtools/browser/new' };
  return portOf((await siteWith({ '/json/version': ({ send }) => send(JSON.stringify(version)) })).origin);
}

test.each([
  ['no file', 'no-record', /--remote-debugging-port=0/, () => undefined],
  ['a damaged file', 'no-record', /cdpPortFile/, () => 'port?'],
  ['a free port', 'absent', /earlier run/, async () => portOf(await closedOrigin())],
  ['a port that is held and mute', 'stale', /End the process/, async () => `${await mutePort()}`],
  ['a web server', 'stale', /End the process/, async () => portOf((await siteWith({})).origin)],
  ['another browser', 'stale', /another browser/, async () => `${await anotherBrowser()}\n/devtools/browser/old`],
])('%s is diagnosed as %s, with its remedy', async (name, diagnosis, remedy, record) => {
  const { call } = await hostWith({ target: 'attach' }, await record());
  expect(await call('browser_status')).toMatchObject({
    attached: false,
    cdp: { diagnosis },
    modes: { open: false, claim: false },
    note: expect.stringMatching(remedy),
  });
  if (name.endsWith('mute')) return;
  expect(await call('browser_list')).toEqual({ count: 0, pages: [], warning: expect.stringMatching(remedy) });
  await expect(call('browser_open', { url: await closedOrigin() })).rejects.toThrow(/^BROWSER_UNAVAILABLE/);
});

test('a dead socket and a malformed cdpUrl are reported, not thrown, and a token is not shown', async () => {
  const dead = await hostWith({ cdpUrl: `${(await closedOrigin()).replace('http', 'ws')}/chrome?token=hunter2` });
  const found = await dead.call('browser_status');
  expect(found).toMatchObject({ attached: false, cdp: { diagnosis: 'absent' }, modes: { open: false } });
  expect(JSON.stringify(found)).not.toContain('hunter2');
  const malformed = await hostWith({ cdpUrl: 'ftp://x' });
  expect((await malformed.call('browser_status')).note).toMatch(/cdpUrl is not/);
});

test('list, status and claim launch no browser, and outside Desktop its record is not read', async () => {
  const site = await siteWith({});
  const { call, runtime } = await hostWith({}, portOf(site.origin));
  for (const action of ['status', 'attach', 'detach'])
    expect(await call('browser_status', { action })).toMatchObject({
      action,
      target: 'launch',
      attached: false,
      cdpUrl: null,
    });
  expect(await call('browser_list')).toEqual({ count: 0, pages: [] });
  await expect(call('browser_claim')).rejects.toThrow(/^UNSUPPORTED: .*cdpUrl/);
  expect([runtime.browsers, site.hits('/json/version')]).toEqual([[], []]);
});

test('in Desktop without a debugging port, our own browser opens and says how to get the sidebar', async () => {
  const site = await siteWith({ '/form': FORM });
  const { call } = await hostWith({}, undefined, { inDesktop: true });
  await expect(call('browser_claim')).rejects.toThrow(/^UNSUPPORTED: .*--remote-debugging-port=0/);
  const { pageId, text } = await call('browser_open', { url: site.url('/form') });
  expect(text).toMatch(/not in DSH's sidebar.*--remote-debugging-port=0/);
  expect(await call('browser_status', { action: 'detach' })).toMatchObject({
    target: 'launch',
    desktop: true,
    attached: true,
    bridge: { state: 'never' },
    pages: [{ pageId }],
  });
});

test.each([
  [
    'win32',
    { APPDATA: 'C:\\Users\\A\\AppData\\Roaming' },
    'C:\\Users\\A\\AppData\\Roaming\\@deepseek-ai\\dsh-desktop\\',
  ],
  ['darwin', {}, '/home/a/Library/Application Support/@deepseek-ai/dsh-desktop/'],
  ['linux', {}, '/home/a/.config/@deepseek-ai/dsh-desktop/'],
  ['linux', { XDG_CONFIG_HOME: '/x' }, '/x/@deepseek-ai/dsh-desktop/'],
])("Desktop's record on %s", (platform, env, folder) => {
  expect(desktopPortFile(platform, env, '/home/a')).toBe(`${folder}DevToolsActivePort`);
});

test('endpoints and paths are taken as people write them', () => {
  expect(givenPortFile(' "%APPDATA%/dsh" ', 'win32', { APPDATA: 'C:\\$&' }, '')).toBe('C:\\$&\\dsh');
  expect(givenPortFile('~/profile', 'linux', {}, '/home/a')).toBe('/home/a/profile');
  expect(['9222', 'localhost:9222'].map((text) => parseEndpoint(text, 'cdpUrl').href)).toEqual([
    'http://127.0.0.1:9222/',
    'http://localhost:9222/',
  ]);
});

test('a port file is read whatever its line ends, byte order mark and padding', () => {
  const padding = fc.constantFrom('', ' ', '\n', '\r\n');
  const parts = [
    fc.integer({ min: 1, max: 65_535 }),
    fc.uuid(),
    fc.constantFrom('\n', '\r\n', ' \r\n'),
    fc.constantFrom('', '\ufeff'),
    padding,
  ];
  const property = fc.property(...parts, (port, id, lineEnd, mark, end) => {
    const browserPath = `/devtools/browser/${id}`;
    expect(parsePortFile(`${mark}${port}${lineEnd}${browserPath}${end}`)).toEqual({ port, browserPath });
  });
  fc.assert(property, SEEDED);
});

test('any other content gives a valid port that it starts with, or no record', () => {
  const scraps = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.integer({ min: -9, max: 99_999 }).map(String),
    fc.constant('\n'),
  );
  const property = fc.property(fc.array(scraps, { maxLength: 4 }), (parts) => {
    const text = parts.join('');
    const port = parsePortFile(text)?.port;
    expect(port === undefined || (port >= 1 && port <= 65_535 && port === Number.parseInt(text, 10))).toBe(true);
  });
  fc.assert(property, SEEDED);
});
