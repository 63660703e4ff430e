import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { findBrowser } from '../../src/drivers/cdp/find-browser.ts';
import { closedOrigin, startSite } from '../support/site.ts';
import { THEIR_FLAGS } from '../support/tools.ts';
import { PATIENT } from './support/chromium.ts';
import { FORM, startHost } from './support/host.ts';

let driver;
let driverUrl;
let site;
const liveSessions = async () => (await (await fetch(`${driverUrl}/sessions`)).json()).value.length;

async function hostOn(webdriverUrl) {
  const executablePath = findBrowser({ browser: 'auto' });
  const host = await startHost({ webdriverUrl, executablePath, launchArgs: THEIR_FLAGS });
  onTestFinished(() => host.stop());
  return host;
}

/** chromedriver behind the two things that Selenium Grid adds: one address for CDP too, and a login. */
async function startGrid() {
  const sockets = new Map();
  const logins = new Set();
  const server = createServer(async (request, response) => {
    logins.add(request.headers.authorization);
    const body = (await text(request)) || undefined;
    const reply = await (
      await fetch(driverUrl + request.url.replace('/wd/hub', ''), { method: request.method, body })
    ).json();
    const { sessionId, capabilities } = reply.value ?? {};
    if (sessionId) {
      const version = await fetch(`http://${capabilities['goog:chromeOptions'].debuggerAddress}/json/version`);
      sockets.set(`/session/${sessionId}/se/cdp`, new URL((await version.json()).webSocketDebuggerUrl));
      reply.value.capabilities = { 'se:cdp': `ws://node.invalid:4444/session/${sessionId}/se/cdp` };
    }
    response.end(JSON.stringify(reply));
  });
  server.on('upgrade', (request, socket) => {
    logins.add(request.headers.authorization);
    const { port, pathname } = sockets.get(request.url);
    const browser = connect(Number(port), '127.0.0.1').on('error', () => socket.destroy());
    const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    browser.write(`GET ${pathname} HTTP/1.1\r\n${headers.join('')}\r\n`);
    socket
      .on('error', () => browser.destroy())
      .pipe(browser)
      .pipe(socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { logins, url: `http://ada:p%40ss@127.0.0.1:${server.address().port}/wd/hub` };
}

beforeAll(async () => {
  site = await startSite({
    '/form': `${FORM}<input type="file"><a id="get" href="/file" download>Get</a>`,
    '/file': ({ send }) => send('data'),
  });
  driver = spawn('chromedriver', ['--port=0'], { stdio: ['ignore', 'pipe', 'ignore'] });
  let output = '';
  driver.stdout.on('data', (chunk) => {
    output += chunk;
  });
  driverUrl = `http://127.0.0.1:${await vi.waitUntil(() => /successfully on port (\d+)/.exec(output)?.[1], PATIENT)}`;
});
afterAll(() => {
  driver.kill();
  site.close();
});

test('each session gets a browser of its own from chromedriver, and gives it back', async () => {
  const host = await hostOn(driverUrl);
  expect(await host.call('browser_status')).toMatchObject({ target: 'webdriver', attached: false });
  expect(await liveSessions()).toBe(0);
  const other = host.newSession();
  await Promise.all(
    [host, other].map(async ({ call }, index) => {
      const { pageId } = await call('browser_open', { url: site.url(`/form?${index}`) });
      await call('browser_click', { pageId, ref: '#save' });
    }),
  );
  await expect.poll(() => site.values('save').sort(), PATIENT).toEqual(['?0', '?1']);
  expect(await liveSessions()).toBe(2);
  await other.end();
  expect(await liveSessions()).toBe(1);
  await host.runtime.dispose();
  expect(await liveSessions()).toBe(0);
});

test("a Grid's browser is reached through se:cdp, and files are refused with the reason", async () => {
  const grid = await startGrid();
  const host = await hostOn(grid.url);
  writeFileSync(join(host.workspace, 'a.txt'), 'hello');
  const { pageId } = await host.call('browser_open', { url: site.url('/form') });
  const steps = [{ action: 'upload', ref: '[type=file]', paths: ['a.txt'] }];
  await expect(host.call('browser_act', { pageId, steps })).rejects.toThrow(/^UNSUPPORTED: .*another machine/);
  let told = (await host.call('browser_click', { pageId, ref: '#get' })).text;
  await expect
    .poll(async () => (told += (await host.call('browser_console', { pageId })).text), PATIENT)
    .toMatch(/download .* no path here/);
  await host.end();
  expect(await liveSessions()).toBe(0);
  expect([...grid.logins]).toEqual([`Basic ${btoa('ada:p@ss')}`]);
});

test('a service that is not there is named, without its password', async () => {
  const host = await hostOn((await closedOrigin()).replace('//', '//ada:hunter2@'));
  const error = await host.call('browser_open', { url: site.url('/form') }).catch((thrown) => thrown);
  expect(error.message).toMatch(/^BROWSER_UNAVAILABLE: http:\/\/127.0.0.1:\d+ gave no browser/);
  expect(error.message).not.toContain('hunter2');
});
