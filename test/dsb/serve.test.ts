// `serve` as a client of the protocol sees it, without our tools.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startSite } from '../support/site.ts';
import { startTools } from '../support/tools.ts';
import { pages } from './pages.ts';
import { startServe } from './support.ts';

let served;
let site;
beforeAll(async () => {
  site = await startSite({
    ...pages,
    '/offer': '<a href="/report">Report</a>',
    '/report': ({ send }) => send('a,b', 200, { 'content-disposition': 'attachment; filename="a b.csv"' }),
  });
  served = await startServe({ maxUploadBytes: 1000 });
});
afterAll(async () => {
  await served.stop();
  site.close();
});

const request = (path, init = {}) =>
  fetch(served.url + path, { headers: { authorization: `Bearer ${served.token}` }, ...init });
const post = async (path, body) => (await request(path, { method: 'POST', body })).json();
const command = (envelope) => post('/playwright/command', JSON.stringify(envelope));

test('it listens on loopback, and every route needs the token', async () => {
  expect(served.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect(served.token.length).toBeGreaterThanOrEqual(32);
  for (const [method, path] of [
    ['GET', '/playwright/health'],
    ['POST', '/playwright/command'],
    ['OPTIONS', '/playwright/command'],
    ['GET', '/data/1/a.png'],
  ]) {
    for (const headers of [{}, { authorization: 'Bearer wrong', origin: site.origin }]) {
      const response = await request(path, { method, headers });
      expect([response.status, response.headers.get('access-control-allow-origin')]).toEqual([401, null]);
    }
  }
  expect(await (await request('/playwright/config')).text()).not.toContain(served.token);
});

test('a bad request is an envelope, and a large one is refused', async () => {
  for (const body of [
    '{',
    '[]',
    '{"id":1}',
    '{"id":"x","method":"get_url"}',
    '{"id":9007199254740993,"method":"start"}',
  ]) {
    expect(await post('/playwright/command', body)).toMatchObject({
      ok: false,
      code: 0,
      data: { invalidArgument: true },
    });
  }
  expect((await command({ id: 1, method: 'get_url' })).msg).toContain('没有找到对应的浏览器实例');
  const large = Buffer.alloc(5 * 1024 * 1024);
  for (const body of [large, new Blob([large]).stream()]) {
    expect((await request('/playwright/command', { method: 'POST', body, duplex: 'half' })).status).toBe(413);
  }
  expect((await post('/playwright/upload?filename=a', Buffer.alloc(1001))).msg).toContain('maxUploadBytes');
});

test('a task with whole replies, staged uploads, saved files and a batch that is waited for', async () => {
  const { id } = (await command({ method: 'start' })).data;
  const run = async (method, params) => (await command({ id: Number(id), method, params })).data;
  expect((await run('start')).errorCode).toBe('TASK_ALREADY_EXISTS');
  const batch = await run('commands', {
    commands: [{ go_to_url: { url: site.url('/upload') } }, { get_browser_state: null }],
  });
  expect(batch.results[1].data).toMatchObject({
    url: site.url('/upload'),
    browser_state: `Browser tab: 1, Title: "", URL: "${site.url('/upload')}".\ncurrent tab is: 1`,
  });

  const form = new FormData();
  form.set('file', new Blob(['two']), 'b.txt');
  for (const { data } of [
    await post('/playwright/upload?filename=a.txt', 'one'),
    await post('/playwright/upload', form),
  ]) {
    await run('upload_file', { selector: 'input', path: data.path });
  }
  await expect.poll(() => site.values('file')).toEqual(['a.txt:one', 'b.txt:two']);

  const { url, path } = await run('screenshot');
  expect(Buffer.from(await (await request(url)).arrayBuffer())).toEqual(readFileSync(path));
  const unlisted = await served.runtime.artifacts.save('other', 'txt', 'private');
  for (const wrong of [
    url.replace(id, '1'),
    `/data/${id}/${encodeURIComponent(unlisted)}`,
    `/data/${id}/..%2F..%2Fworkspace`,
  ]) {
    expect((await request(wrong)).status).toBe(404);
  }
  expect((await (await request('/playwright/tasks')).json()).data).toMatchObject({
    count: 1,
    tasks: [{ id, tabCount: 1 }],
  });
  await run('close');
  expect(served.runtime.sessions).toEqual([]);
});

test("a download has an address, and a read-only caller's stays out of the workspace", async () => {
  const client = await startTools({ baseUrl: served.url, token: served.token });
  onTestFinished(() => client.stop());
  const { call } = client.newSession({ readOnly: true });
  await call('dsb_navigate', { url: site.url('/offer') });
  const [{ url }] = (await call('dsb_click', { selector: 'a' })).data.downloads;
  expect([await (await request(url)).text(), readdirSync(served.place.workspace)]).toEqual(['a,b', []]);
});

test('the uploads that a killed service had staged are removed by the next', async () => {
  const folderOf = (pid) => mkdtempSync(join(tmpdir(), `dsh-browser-upload-${pid}-`));
  const [left, inUse] = [folderOf(spawnSync(process.execPath, ['-v']).pid), folderOf(process.pid)];
  const next = await startServe();
  onTestFinished(() => next.stop().then(() => rmSync(inUse, { recursive: true })));
  await expect.poll(() => [existsSync(left), existsSync(inUse)]).toEqual([false, true]);
});
