import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { closedOrigin } from '../support/site.ts';
import { useBrowser } from '../support/user.ts';

const visit = useBrowser();

describe('dialogs', () => {
  test('of each kind, in a chain, are reported at once and answered only as told', async () => {
    const user = await visit(
      `<button onclick="alert('Quota is low'); rec('answer', [confirm('Erase?'), prompt('Name?', 'Untitled')]); this.after('Over')">Start</button>`,
    );
    expect((await user.click('Start')).dialog).toEqual({ type: 'alert', message: 'Quota is low' });
    await expect(user.snapshot()).rejects.toThrow(/^DIALOG_OPEN.*Quota is low/);
    expect((await user.dialog(true)).dialog).toEqual({ type: 'confirm', message: 'Erase?' });
    expect((await user.dialog(false)).dialog).toEqual({ type: 'prompt', message: 'Name?' });
    expect((await user.dialog(true, '夏天 2031')).changes).toContain('Over');
    await expect(user.dialog(true)).rejects.toThrow(/^NO_DIALOG/);
    await user.recorded('answer', [false, '夏天 2031']);
  });

  test('during load, and from a frame of another site', async () => {
    const user = await visit({
      '/': `<script>rec('answer', confirm('Of age?'))</script><p>Inside</p><iframe src="{{other}}/frame"></iframe>`,
      '/frame': `<button onclick="rec('answer', confirm('Sure?'))">Ask</button>`,
    });
    expect(user.opened.dialog.message).toBe('Of age?');
    expect((await user.dialog(true)).changes).toContain('Inside');
    await user.wait('Ask');
    expect((await user.click('Ask')).dialog.message).toBe('Sure?');
    await user.dialog(false);
    await user.recorded('answer', true, false);
  });

  test.each([
    ['a link', (user) => user.click('Dashboard')],
    ['a navigation', (user) => user.go('/away')],
  ])('before leaving by %s: dismissing keeps the work, accepting leaves', async (_, leave) => {
    const user = await visit({
      '/': `<input id="essay" aria-label="Essay"><a href="/away">Dashboard</a><script>onbeforeunload = e => { if (essay.value) e.preventDefault(); }</script>`,
      '/away': '<h1>Overview</h1>',
    });
    await user.fill('Essay', 'half done');
    expect((await leave(user)).dialog.type).toBe('beforeunload');
    expect((await user.dialog(false)).outcome).toBe('done');
    expect(await user.snapshot()).toContain('half done');
    expect(user.site.hits('/away')).toEqual([]);
    await leave(user);
    expect((await user.dialog(true)).changes).toContain('Overview');
    expect(user.site.hits('/away')).toEqual(['GET']);
  });
});

describe('popups', () => {
  test("get a pageId in the opener's session, and may close themselves", async () => {
    const user = await visit({
      '/': `<button onclick="window.open('{{other}}/grant', 'grant', 'width=500,height=400')">Connect</button><script>onmessage = e => document.body.append('Got ' + e.data)</script>`,
      '/grant': `<button onclick="opener.postMessage('grant-7', '*'); window.close()">Allow</button>`,
    });
    const [popupId] = (await user.click('Connect')).opened;
    expect((await user.session.call('browser_list')).pages.map(({ url }) => url)).toContain(`${user.site.other}/grant`);
    expect((await user.on(popupId).click('Allow')).outcome).toBe('done');
    await user.wait('Got grant-7');
    await expect
      .poll(() =>
        user
          .on(popupId)
          .snapshot()
          .catch(({ code }) => code),
      )
      .toBe('PAGE_CLOSED');
  });

  test('are followed from a link without an opener, and from a middle click', async () => {
    const user = await visit({
      '/': '<a href="/one" target="_blank" rel="noopener">One</a> <a href="/two">Two</a>',
      '/one': 'First',
      '/two': 'Second',
    });
    expect(await user.on((await user.click('One')).opened[0]).snapshot()).toContain('First');
    expect(await user.on((await user.click('Two', { button: 'middle' })).opened[0]).snapshot()).toContain('Second');
  });
});

describe('downloads', () => {
  const file = async ({ res, sleep }) => {
    res.writeHead(200, { 'content-disposition': 'attachment; filename="../orders.csv"' }).write('id,total\n');
    await sleep(200);
    res.end('7,19.50\n');
  };

  test.each([
    ['a link', '<a href="/export">Export</a>'],
    ['a new tab', '<a href="/export" target="_blank">Export</a>'],
    ['a form', '<form method="post" action="/export"><button>Export</button></form>'],
    [
      'a blob',
      `<button onclick="Object.assign(document.createElement('a'), { download: '../orders.csv', href: window.URL.createObjectURL(new Blob(['id,total\\n7,19.50\\n'])) }).click()">Export</button>`,
    ],
  ])('from %s are whole, under a safe name, when the click returns', async (_, html) => {
    const user = await visit({ '/': html, '/export': file });
    const { downloads, opened } = await user.click('Export');
    expect(readFileSync(downloads[0].path, 'utf8')).toBe('id,total\n7,19.50\n');
    expect(downloads[0].path.startsWith(user.workspace)).toBe(true);
    expect(basename(downloads[0].path)).toMatch(/orders.*\.csv$/);
    expect(opened).toBeUndefined();
  });

  test('from a navigation leave the page as it was', async () => {
    const user = await visit({ '/': 'Start', '/export': file });
    expect(await user.go('/export')).toMatchObject({
      url: user.site.url('/'),
      downloads: [{ path: expect.any(String) }],
    });
  });
});

test('uploads work through an input or a chooser, and only from inside the workspace', async () => {
  const user =
    await visit(`<input id="picker" type="file" hidden><button onclick="picker.click()">Attach</button><label>Scans <input type="file" multiple></label>
    <button onclick="const i = Object.assign(document.createElement('input'), { type: 'file' }); i.onchange = window.onchange; i.click()">Loose</button>
    <script>onchange = async e => rec('files', await Promise.all([...e.target.files].map(f => f.text())))</script>`);
  writeFileSync(join(user.workspace, 'a.txt'), 'taxi');
  writeFileSync(join(user.workspace, '发票 b.txt'), 'hotel');
  writeFileSync(join(user.root, 'outside.txt'), 'private');
  expect((await user.click('Attach')).text).toContain('file chooser opened');
  await user.upload('Attach', 'a.txt');
  await user.recorded('files', ['taxi']);
  await user.upload('Scans', 'a.txt', '发票 b.txt');
  await user.recorded('files', ['taxi'], ['taxi', 'hotel']);
  await user.upload('Loose', '发票 b.txt');
  await expect(user.upload('Attach', '../outside.txt')).rejects.toThrow(/^BLOCKED/);
  await user.recorded('files', ['taxi'], ['taxi', 'hotel'], ['hotel']);
});

test('a navigation that starts while another is taking effect keeps its status', async () => {
  const user = await visit({
    '/': `<script>onpagehide = () => { for (const until = Date.now() + 700; Date.now() < until; ); }</script>`,
    '/first': 'First',
    '/second': ({ html, sleep }) => sleep(900).then(() => html('Second')),
  });
  await user.session.session.pages[0].driver.session.send('Runtime.evaluate', { expression: `location = '/first'` });
  await expect.poll(() => user.site.hits('/first')).toEqual(['GET']);
  await setTimeout(200);
  const receipt = await user.go('/second');
  expect(receipt).toMatchObject({ status: 200, changes: expect.stringContaining('Second') });
  expect(receipt.text).not.toContain('could not be loaded');
});

test('navigation gives the final address, an HTTP status, or the cause of a network error', async () => {
  const user = await visit({
    '/': `<a href="${await closedOrigin()}">Dead link</a>`,
    '/old': ({ send }) => send('', 301, { location: '/current' }),
    '/current': 'Moved in',
    '/broken': ({ html }) => html('<button>Try again</button>', 500),
    '/empty': ({ send }) => send('', 404),
  });
  expect((await user.click('Dead link')).text).toContain('ERR_CONNECTION_REFUSED');
  expect(await user.call('navigate', { url: ` ${user.site.origin.replace('http://', '')}/old ` })).toMatchObject({
    url: user.site.url('/current'),
    status: 200,
  });
  expect((await user.go('/broken')).text).toMatch(/HTTP 500[\s\S]*button "Try again"/);
  expect((await user.go('/empty')).status).toBe(404);
  await expect(user.go(await closedOrigin())).rejects.toThrow(/^NAVIGATION_FAILED.*connection refused/);
  await expect(user.session.call('browser_open', { url: await closedOrigin() })).rejects.toThrow(/^NAVIGATION_FAILED/);
  expect((await user.session.call('browser_list')).count).toBe(1);
  expect((await user.go('/current')).changes).toContain('Moved in');
});

test('screenshots show the viewport, the whole page or one element, and a PDF can be saved', async () => {
  const user = await visit(
    '<body style="margin:0;height:2000px"><button style="position:absolute;top:1500px;width:120px;height:40px">Far</button>',
  );
  const sizeOf = async (input) => {
    const png = readFileSync((await user.call('screenshot', input)).path);
    return [png.readUInt32BE(16), png.readUInt32BE(20)];
  };
  expect(await sizeOf({})).toEqual([1280, 720]);
  expect(await sizeOf({ fullPage: true })).toEqual([1280, 2000]);
  expect(await sizeOf({ target: await user.ref('Far') })).toEqual([120, 40]);
  expect(readFileSync((await user.call('screenshot', { format: 'pdf' })).path, 'latin1')).toMatch(/^%PDF/);
});

describe('a hung page', () => {
  const impatient = useBrowser({ timeoutMs: 3000 });

  test('gets an answer, stalls no other, and can be closed', async () => {
    const user = await impatient({
      '/': `<button onclick="const x = new XMLHttpRequest(); x.open('GET', '/stall', false); x.send()">Recalculate</button>`,
      '/stall': ({ rec }) => rec('stuck'),
      '/healthy': `<button onclick="rec('alive')">Carry on</button>`,
    });
    await expect(user.click('Recalculate')).rejects.toThrow(/^OUTCOME_UNKNOWN/);
    const reading = expect(user.snapshot()).rejects.toThrow(/^TIMEOUT.*does not respond/);
    const other = await user.session.call('browser_open', { url: user.site.url('/healthy') });
    await user.on(other.pageId).click('Carry on');
    await reading;
    await user.call('close');
    await user.recorded('alive', true);
    await user.recorded('stuck', true);
  });
});

test('a page that another has put in the background still gets its frames', async () => {
  const user = await visit(`<p id="out">Idle</p><button onclick="slide()">Slide</button><script>async function slide() {
    for (let step = 1; step <= 60; step++) { out.textContent = 'Step ' + step; await new Promise(requestAnimationFrame); }
    rec('slid');
  }</script>`);
  await visit('<p>In front</p>');
  await user.click('Slide');
  await user.recorded('slid', true);
});
