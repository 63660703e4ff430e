import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { PLAYWRIGHT_CLI } from '../attach/support/host.ts';
import { closedOrigin, startSite } from '../support/site.ts';
import { LOOPBACK_ONLY, startTools } from '../support/tools.ts';
import { useBrowser } from '../support/user.ts';
import { orphansIn } from './processes.ts';

const openWrites = [];
const downloads = [];
const site = await startSite({
  '/': `<input><button onclick="fetch('/write', { method: 'POST' })">Save</button>`,
  '/write': ({ send }) => void openWrites.push(send),
  '/login': ({ html }) => html('', 200, { 'set-cookie': 'visit=1' }),
  '/who': ({ req, html }) => html(`<title>[${req.headers.cookie ?? ''}]</title>`),
  '/soon': '<button onclick="location = `/file`">Get</button>',
  '/file': ({ res }) => {
    downloads.push(res.writeHead(200, { 'content-disposition': 'attachment; filename=slow.txt' }));
    res.write('a'.repeat(2000));
  },
});
afterAll(() => site.close());

test('an idle browser closes once nothing needs it, says so, and reopens on demand', async () => {
  const idleTimeoutMs = 200;
  const tools = await startTools({ idleTimeoutMs });
  onTestFinished(() => tools.stop());
  const { call, session } = tools;
  const { pageId } = await call('browser_open', { url: site.url('/?cart=7') });
  const page = session.page(pageId);
  async function outlastsIdleTime() {
    await sleep(idleTimeoutMs * 3);
    expect(session.pages).toEqual([page]);
  }

  const leave = page.watch();
  await outlastsIdleTime();
  page.send({ type: 'human.took' });
  leave();
  await outlastsIdleTime();
  page.send({ type: 'human.returned' });
  expect((await call('browser_click', { pageId, ref: 'button' })).outcome).toBe('pending');
  await outlastsIdleTime();
  await call('browser_fill', { pageId, ref: 'input', text: 'a draft' });
  openWrites.pop()();
  await outlastsIdleTime();
  await call('browser_navigate', { pageId, type: 'reload' });

  await expect.poll(() => session.pages, { timeout: 20_000 }).toEqual([]);
  expect(await orphansIn(tools.root)).toEqual([]);
  await expect(call('browser_snapshot', { pageId })).rejects.toThrow(
    `had been idle. It was at ${site.url('/?cart=7')}.`,
  );
  expect((await call('browser_open', { url: site.url() })).outcome).toBe('done');
});

test('a browser with windows stays while it shows a page, and the person closing that page ends no login', async () => {
  const launchArgs = [...LOOPBACK_ONLY, '--headless'];
  const { call, session, stop } = await startTools({ headless: false, launchArgs, idleTimeoutMs: 200 });
  onTestFinished(stop);
  const { pageId } = await call('browser_open', { url: site.url('/login') });
  await sleep(600);
  const { driver, targetId } = session.page(pageId);
  await driver.session.connection.root.send('Target.closeTarget', { targetId });
  await expect.poll(() => session.browser.connection, { timeout: 20_000 }).toBeUndefined();
  expect((await call('browser_open', { url: site.url('/who') })).title).toBe('[visit=1]');
});

test('a download outlives its page and the idle time, and a later result has its path', async () => {
  const tools = await startTools({ idleTimeoutMs: 200 });
  onTestFinished(() => tools.stop());
  const { call, session } = tools;
  const { pageId } = await call('browser_open', { url: site.url('/soon') });
  const { driver } = session.page(pageId);
  await call('browser_run_code', { pageId, code: "await page.click('button', { noWaitAfter: true })" });
  await expect.poll(() => driver.downloads.unfinished).toEqual(['slow.txt']);
  expect((await call('browser_close', { pageId })).text).toContain('Still downloading slow.txt');
  await sleep(600);
  downloads[0].end('z');
  await expect.poll(() => driver.downloads.unfinished).toEqual([]);
  const other = await call('browser_open', { url: await closedOrigin() }).catch(({ code }) => code);
  expect(other).toBe('NAVIGATION_FAILED');
  const [{ path }] = (await call('browser_open', { url: site.url() })).downloads;
  expect(readFileSync(path, 'utf8')).toMatch(/^a{2000}z$/);
});

test('a download that is lost with its browser is told as failed', async () => {
  const { call, session, stop } = await startTools();
  onTestFinished(stop);
  const { pageId } = await call('browser_open', { url: site.url('/soon') });
  const { driver } = session.page(pageId);
  await driver.session.send('Runtime.evaluate', { expression: `location = '/file'` });
  await expect.poll(() => driver.downloads.unfinished).toEqual(['slow.txt']);
  const { processInfo } = await driver.session.connection.root.send('SystemInfo.getProcessInfo');
  process.kill(processInfo.find(({ type }) => type === 'browser').id, 'SIGKILL');
  await expect.poll(() => session.pages).toEqual([]);
  expect((await call('browser_open', { url: site.url() })).text).toContain('The download "slow.txt" failed');
});

test('with driver: cli too, a download keeps the browser', async () => {
  const { call, session, stop } = await startTools({ driver: 'cli', command: PLAYWRIGHT_CLI, idleTimeoutMs: 2000 });
  onTestFinished(stop);
  const begun = downloads.length;
  const { pageId } = await call('browser_open', { url: site.url('/soon') });
  await call('browser_run_code', { pageId, code: "await page.click('button', { noWaitAfter: true })" });
  await expect.poll(() => downloads).toHaveLength(begun + 1);
  await sleep(3000);
  expect(session.pages).toHaveLength(1);
  downloads.at(-1).end();
  await expect.poll(() => session.pages, { timeout: 20_000 }).toEqual([]);
});

test('after an idle close, the dsb tools say what happened and where', async () => {
  const { call, session, stop } = await startTools({ toolset: 'dsb', idleTimeoutMs: 500, isolated: true });
  onTestFinished(stop);
  await call('dsb_navigate', { url: site.url('/?cart=7') });
  await expect.poll(() => session.pages, { timeout: 20_000 }).toEqual([]);
  const ending = `had been idle, and its isolated logins are gone. It was at ${site.url('/?cart=7')}.`;
  expect((await call('dsb_click', { selector: 'button' })).msg).toContain(ending);
  expect((await call('dsb_state')).data.notes).toEqual([expect.stringContaining(ending)]);
});

describe('a write that no action began keeps the page', () => {
  const visit = useBrowser();

  test.each([
    ['in chunks', `for (;;) await fetch('/part', { method: 'PUT' }).then(({ ok }) => ok || new Promise(() => {}))`],
    ['with an answer that streams', `await (await fetch('/job', { method: 'POST' })).text()`],
  ])('%s', async (_, script) => {
    let over = false;
    const user = await visit({
      '/': `<script>setInterval(() => (window.job ??= (async () => { ${script} })()), 50)</script>`,
      '/part': ({ send, rec }) => [rec('begun'), send('', over ? 410 : 200)],
      '/job': async ({ res, rec }) => {
        for (res.writeHead(200, { 'content-type': 'application/json' }); !over; await sleep(50))
          res.write(' ', () => rec('begun'));
        res.end();
      },
    });
    const page = user.session.session.page(user.pageId);
    await expect.poll(() => user.site.values('begun').length).toBeGreaterThan(3);
    await expect.poll(() => page.isNeeded()).toBe(true);
    over = true;
    await expect.poll(() => page.isNeeded()).toBe(false);
  });
});

describe('input is unsent', () => {
  const visit = useBrowser();
  const DRAFT = '<textarea aria-label="Draft"></textarea>';
  const post = (path) => `fetch('${path}', { method: 'POST' })`;
  const form = (onSubmit) => `<form onsubmit="event.preventDefault(); ${onSubmit}">${DRAFT}<button>Go</button></form>`;
  const step = (onClick) =>
    `<div>${DRAFT}</div><button onclick="${onClick}; this.previousSibling.remove()">Go</button>`;
  const editor = `<div contenteditable role="textbox" aria-label="Draft" style="height: 50px"></div><button>Go</button>
    <script>addEventListener('beforeinput', (event) => { event.preventDefault(); event.target.append(event.data) })</script>`;

  test.each([
    ['in a form that the page refuses', true, form('')],
    ['in a form that the server refuses', true, form(post('/refuse'))],
    ['in a form that was saved', false, form(post('/save'))],
    ['beside a form that was saved', true, DRAFT + form(post('/save')).replace(DRAFT, '')],
    ['in an earlier step of a wizard', true, step('')],
    ['in a step that was saved', false, step(post('/save'))],
    [
      'in a frame that a script has written',
      true,
      `<iframe></iframe><button>Go</button><script>const { document: inner } = frames[0]; inner.open(); inner.write('${DRAFT}'); inner.close()</script>`,
    ],
    ['in an editor that does its own editing', true, editor],
    [
      'in a closed shadow root',
      true,
      `<p></p><button>Go</button><script>document.querySelector('p').attachShadow({ mode: 'closed' }).innerHTML = '${DRAFT}'</script>`,
    ],
  ])('%s: %s', async (_, unsent, html) => {
    const user = await visit({ '/': html, '/save': 'ok', '/refuse': ({ send }) => send('no', 422) });
    const page = user.session.session.page(user.pageId);
    expect(await page.isNeeded()).toBe(false);
    await user.fill('Draft', 'my words');
    await user.click('Go');
    await expect.poll(() => page.isNeeded()).toBe(unsent);
  });
});
