import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { basename } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { CdpConnection } from '../../src/drivers/cdp/connection.ts';
import { watchFrames } from '../../src/drivers/cdp/live/screencast.ts';
import { streamFrames } from '../../src/hosts/dsh/web/frames.ts';
import { startSite } from '../support/site.ts';
import { startHost } from './host.ts';

const SLOW = { timeout: 20_000 };

let site, host, answerLate, endHang;
const saved = [];

beforeAll(async () => {
  site = await startSite({
    '/moving': '<p id="n"></p><script>setInterval(() => n.textContent++, 20)</script>',
    '/pay': `<input aria-label="Note"><button onclick="fetch('/late', { method: 'POST' })">Pay</button>
      <a onclick="const call = new XMLHttpRequest(); call.open('POST', '/hang', false); call.send()" href="#">Hang</a>`,
    '/late': ({ send }) => {
      answerLate = () => send('ok', 201);
    },
    // The page waits for this inside its click handler, so the click cannot end before the test cancels it.
    '/hang': ({ send }) => {
      endHang = send;
    },
  });
  const store = {
    layers: () => ({ inherited: {}, overrides: {} }),
    write: async (changes) => void saved.push(changes),
  };
  host = await startHost({}, { gate: { trustedHosts: ['dsh.test'] }, settings: { config: {}, store: () => store } });
});

afterAll(async () => {
  await host?.stop();
  site?.close();
});

const open = async (path) => (await host.call('browser_open', { url: site.url(path) })).pageId;

/** Unlike fetch, this sends any header. It always goes to the test's own server. */
async function statusOf(route, { headers = {}, method = 'POST', body = '{}', origin = host.origin } = {}) {
  const sent = request(`${origin}/dsh-browser-actors/${route}`, { method, headers, agent: false });
  sent.on('error', () => {}).end(method === 'POST' ? body : undefined);
  const [response] = await once(sent, 'response');
  return response.resume().statusCode;
}

describe('admission', () => {
  test.each([
    [{}, 200],
    [{ host: 'localhost:1', origin: 'http://localhost:1' }, 200],
    [{ host: 'dsh.test:3080' }, 200],
    [{ host: 'other.test' }, 403],
    [{ host: '127.0.0.1.other.test' }, 403],
    [{ origin: 'http://other.test' }, 403],
    [{ origin: 'http://127.0.0.1:1' }, 403],
    [{ origin: 'null' }, 403],
    [{ 'sec-fetch-site': 'cross-site' }, 403],
  ])('%j gets %i', async (headers, status) => {
    expect(await statusOf('status', { headers })).toBe(status);
  });

  test('is left to a DSH that has a login', async ({ onTestFinished }) => {
    const gate = { requestRejection: ({ headers }) => (headers.cookie === 'login=1' ? undefined : 401) };
    const { origin, stop } = await startHost({}, { gate });
    onTestFinished(stop);
    expect(await statusOf('status', { origin })).toBe(401);
    expect(await statusOf('status', { origin, headers: { cookie: 'login=1' } })).toBe(200);
  });

  test('refuses other methods, unknown routes, and bodies that are malformed or too large', async () => {
    expect(await statusOf('status', { method: 'GET' })).toBe(405);
    expect(await statusOf('constructor')).toBe(404);
    expect(await statusOf('status', { body: '{' })).toBe(400);
    expect(await statusOf('control', { body: '{"action":"take"}' })).toBe(400);
    expect(await statusOf('status', { body: ' '.repeat(4 * 1024 * 1024 + 1) })).toBe(413);
  });
});

test("a session's view and controls do not reach another's pages", async () => {
  const pageId = await open('/pay');
  const { sessionId } = host.newSession().session.owner;
  for (const route of ['view', 'status', 'actors'])
    expect(JSON.stringify(await host.post(route, { sessionId }))).not.toContain(pageId);
  const details = { sessionId, pageId, action: 'take', gestures: [], to: 'reload', accept: true };
  for (const route of ['frames', 'control', 'input', 'go', 'dialog'])
    await expect(host.post(route, details)).rejects.toThrow(/^PAGE_FOREIGN_SESSION/);
});

describe('frames', () => {
  test('are made only while someone watches, also of a tab in the background', async () => {
    const pageId = await open('/moving');
    await open('/pay');
    const page = host.session.page(pageId);
    const commands = vi.spyOn(page.driver.session, 'send');
    const last = () => commands.mock.calls.map(([method]) => method).findLast((name) => name.endsWith('Screencast'));
    await host.post('view');
    expect(last()).toBeUndefined();

    const leave = new AbortController();
    const reader = (await host.request('frames', { pageId }, leave.signal)).body.getReader();
    const chunks = [];
    const jpegs = () => Buffer.concat(chunks).toString('latin1').split('JFIF').length - 1;
    while (jpegs() < 5) chunks.push((await reader.read()).value);
    const bytes = Buffer.concat(chunks);
    expect([bytes.readUInt16BE(4), bytes.readUInt16BE(6), bytes.readUInt16BE(8)]).toEqual([1280, 720, 0xffd8]);
    expect(await page.isNeeded()).toBe(true);

    leave.abort();
    await expect.poll(() => page.isNeeded(), SLOW).toBe(false);
    expect(last()).toBe('Page.stopScreencast');
  });

  test('are not shown once a later one has overtaken them', () => {
    const { root: tab } = new CdpConnection({ send() {}, close() {}, listen() {} });
    const shown = [];
    const leave = watchFrames(tab, ({ data }) => shown.push(data));
    for (const timestamp of [1, 3, 2, 4]) {
      const params = { data: `${timestamp}`, metadata: { deviceWidth: 1, deviceHeight: 1, timestamp }, sessionId: 1 };
      tab.receive({ method: 'Page.screencastFrame', params });
    }
    leave();
    expect(shown).toEqual(['1', '3', '4']);
  });

  test('are dropped for a viewer that does not keep up, which then gets the newest', async () => {
    const { root: tab } = new CdpConnection({ send() {}, close() {}, listen() {} });
    const writes = [];
    const response = Object.assign(new EventEmitter(), {
      writeHead() {},
      flushHeaders() {},
      write: (bytes, done) => writes.push({ frame: bytes.subarray(8).toString(), done }),
    });
    const leave = new AbortController();
    const streaming = streamFrames(tab, { response, signal: leave.signal });
    for (let frame = 1; frame <= 100; frame++) {
      const params = { data: btoa(`${frame}`), metadata: { deviceWidth: 1, deviceHeight: 1 }, sessionId: 1 };
      tab.receive({ method: 'Page.screencastFrame', params });
    }
    writes[0].done();
    await expect.poll(() => writes.map(({ frame }) => frame), SLOW).toEqual(['1', '100']);
    leave.abort();
    await streaming;
  });
});

test('the timeline tells outcomes apart, takes in a late answer, and holds no typed text', async () => {
  const pageId = await open('/pay');
  const entries = async () => (await host.post('view')).timeline.filter((entry) => entry.pageId === pageId).slice(1);
  await host.call('browser_fill', { pageId, ref: 'input', text: 'my diary' });
  await host.call('browser_click', { pageId, ref: 'button' });
  expect((await entries()).map(({ outcome }) => outcome)).toEqual(['done', 'pending']);

  answerLate();
  await expect.poll(() => host.session.page(pageId).driver.effects.hasOpenWrite, SLOW).toBe(false);
  await host.call('browser_snapshot', { pageId });
  const cancel = new AbortController();
  const cancelled = host.call('browser_click', { pageId, ref: 'a' }, { signal: cancel.signal }).catch(() => {});
  await expect.poll(() => site.hits('/hang'), SLOW).toHaveLength(1);
  cancel.abort();
  await cancelled;
  endHang();

  expect(await entries()).toMatchObject([
    { tool: 'browser_fill', steps: [{ target: expect.stringContaining('Note') }] },
    { outcome: 'answered', requests: [{ method: 'POST', status: 201 }] },
    { tool: 'browser_snapshot', requests: [] },
    { outcome: 'outcome-unknown', steps: [{ target: expect.stringContaining('Hang') }] },
  ]);
  expect(JSON.stringify(await entries())).not.toContain('diary');
});

test('a screenshot is served to the session that took it, and no other file is', async () => {
  const { path } = await host.call('browser_screenshot', { pageId: await open('/pay') });
  const response = await host.request('screenshot', { name: basename(path) });
  expect(Buffer.from(await response.arrayBuffer()).equals(readFileSync(path))).toBe(true);
  await expect(host.post('screenshot', { name: path })).rejects.toThrow(/^INVALID_INPUT/);
  await expect(host.post('screenshot', { name: `../artifacts/${basename(path)}` })).rejects.toThrow(/^INVALID_INPUT/);
  await expect(host.post('screenshot', { sessionId: 'other', name: basename(path) })).rejects.toThrow(/^BLOCKED/);
  const swept = basename(path).replace(/\w+\.png$/, '0.png');
  await expect(host.post('screenshot', { name: swept })).rejects.toThrow(/^NOT_FOUND/);
});

describe('settings', () => {
  test.each(['executablePath', 'command', 'nodePath', 'backendCommand', 'launchArgs', 'cdpUrl', 'dataDir', 'token'])(
    '%s can be neither read nor set',
    async (key) => {
      expect((await host.post('settings')).fields.map((field) => field.key)).not.toContain(key);
      await expect(host.post('settings/save', { changes: { debug: true, [key]: 'x' } })).rejects.toThrow(/^BLOCKED/);
      expect(saved).toEqual([]);
    },
  );

  test('a value that the plugin could not start with is not saved', async () => {
    for (const changes of [{ timeoutMs: 0 }, { target: 'moon' }, { blockedOrigins: ['http://['] }])
      await expect(host.post('settings/save', { changes })).rejects.toThrow(/^INVALID_CONFIG/);
    expect(saved).toEqual([]);
  });

  test('without a login, another machine cannot save', async () => {
    const body = '{"changes":{"debug":true}}';
    expect(await statusOf('settings/save', { headers: { host: 'dsh.test' }, body })).toBe(403);
    expect(saved).toEqual([]);
  });
});
