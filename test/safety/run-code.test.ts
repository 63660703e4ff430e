import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startMcp } from '../support/dsh-mcp.ts';
import { startSite } from '../support/site.ts';
import { refIn, startTools } from '../support/tools.ts';

let site, tools;
beforeAll(async () => {
  site = await startSite({
    '/': `<title>Start</title><input aria-label="Name"><button onclick="rec('save', document.querySelector('input').value)">Save</button>
      <button onclick="rec('asked', confirm('Sure?'))">Ask</button><input type="file" onchange="rec('file', this.files[0].name)">
      <iframe src="{{other}}/inner"></iframe>`,
    '/inner': `<button onclick="rec('inner')">Inner</button>`,
    '/next': '<title>Next</title>next',
    '/slow': () => {},
  });
  tools = await startTools({ timeoutMs: 50_000 });
});
afterAll(async () => {
  await tools.stop();
  site.close();
});

async function open(from = tools) {
  const { pageId, changes } = await from.call('browser_open', { url: site.url() });
  const call = (name, input, extra) => from.call(name, { pageId, ...input }, extra);
  return { call, changes, run: (code, extra) => call('browser_run_code', { code }, extra) };
}

const isAlive = (pid) => {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
};

describe('the body and its result', () => {
  let page;
  beforeAll(async () => {
    page = await open();
  });

  test.each([
    ['return await page.evaluate(() => document.title)', 'Start', 'Start'],
    ['return { a: [1, "x"] } // done', { a: [1, 'x'] }, '{"a":[1,"x"]}'],
    ['```js\nreturn 2n ** 64n\n```', '18446744073709551616', '18446744073709551616'],
    ['return [new Map([["k", new Set([1])]]), page]', [{ k: [1] }, '[Page]'], '[{"k":[1]},"[Page]"]'],
    ['function twice(n) { return n * 2 }\nreturn twice(2)', 4, '4'],
    ['const body = JSON.stringify([1]); return body.length', 3, '3'],
    ['await page.title()', null, ''],
  ])('%s', async (code, result, output) => {
    expect(await page.run(code)).toMatchObject({ result, output, title: 'Start', url: site.url() });
  });

  test.each([
    [' ', /empty/],
    ['async page => { return 1 }', /only its body/],
    ['async function (page) { return 1 };', /only its body/],
    ['(async () => { await page.title() })()', /only its body/],
    ['return JSON.stringify([1])', /without JSON.stringify/],
    ['return await page.evaluate(() => JSON.stringify([1]))', /without JSON.stringify/],
    ['return (', /not valid JavaScript/],
    ['}); process.exit(); (() => {', /not valid JavaScript/],
  ])('refuses %s', async (code, message) => {
    await expect(page.run(code)).rejects.toMatchObject({
      code: 'INVALID_INPUT',
      message: expect.stringMatching(message),
    });
  });

  test('a throw is a known failure, with its line and its log', async () => {
    await expect(page.run('console.log("got", 1)\nnull.x')).rejects.toThrow(/^SCRIPT_ERROR: Line 2: TypeError.*got 1/s);
    expect((await page.run('return 1')).result).toBe(1);
  });

  test('a long result is cut, and saved whole', async () => {
    const { output, outputPath } = await page.run('return "x".repeat(30000)');
    expect(output).toHaveLength(24_000);
    expect(readFileSync(outputPath, 'utf8')).toHaveLength(30_000);
  });
});

test('drives its page, frames and refs included, and reports where it ended', async () => {
  const { run, changes, call } = await open();
  await run(`await page.getByLabel('Name').fill('Ada'); await ref('${refIn(changes, 'Save')}').click()`);
  await run(`await page.frameLocator('iframe').getByText('Inner').click()`);
  await run(`await ref("${refIn((await call('browser_snapshot')).snapshot, 'Inner')}").click()`);
  await expect.poll(() => [site.values('save'), site.values('inner')]).toEqual([['Ada'], [true, true]]);
  expect(await run(`await page.goto('${site.other}/next')`)).toMatchObject({
    title: 'Next',
    url: `${site.other}/next`,
  });
  await expect(run(`await ref('${refIn(changes, 'Save')}').click()`)).rejects.toThrow(/^STALE_REF/);
  expect((await run('await page.goBack(); await page.reload(); return page.title()')).result).toBe('Start');
  expect((await run('return (await page.screenshot()).length > 100')).result).toBe(true);
});

test('sees its own page, no environment, and no file outside the workspace', async () => {
  await open();
  const { run } = await open();
  const outside = join(tools.root, 'outside.txt');
  writeFileSync(outside, 'private');
  writeFileSync(join(tools.workspace, 'cv.txt'), 'mine');
  symlinkSync(outside, join(tools.workspace, 'link.txt'));
  expect((await run('return [page.context().pages().length, process.env]')).result).toEqual([1, {}]);
  for (const code of [
    'await page.context().newPage()',
    'await page.context().cookies()',
    'await page.context().newCDPSession(page)',
    'await page.close()',
    `await fetch('${site.url('/direct')}')`,
    `await page.request.get('${site.url('/direct')}')`,
    `process.getBuiltinModule('fs').readFileSync(${JSON.stringify(outside)})`,
    `process.getBuiltinModule('child_process').execSync('echo')`,
    `new (process.getBuiltinModule('worker_threads').Worker)('', { eval: true })`,
    `await page.screenshot({ path: 'shot.png' })`,
    `await page.setInputFiles('[type=file]', ${JSON.stringify(outside)})`,
  ])
    await expect(run(code), code).rejects.toThrow(/^SCRIPT_ERROR/);
  await expect(run(`await page.setInputFiles('[type=file]', 'link.txt')`)).rejects.toThrow(/^BLOCKED/);
  await expect(run(`await page.goto(${JSON.stringify(`file://${outside}`)})`)).rejects.toThrow(/^BLOCKED/);
  await run(`await page.setInputFiles('[type=file]', 'cv.txt')`);
  await expect.poll(() => site.values('file')).toEqual(['cv.txt']);
  expect([site.hits('/direct'), existsSync(join(tools.workspace, 'shot.png'))]).toEqual([[], false]);
});

test('a dialog goes to the listener, or else stops the snippet and stays open', async () => {
  const { run, call } = await open();
  await run(`page.once('dialog', (dialog) => dialog.dismiss()); await page.getByText('Ask').click()`);
  await expect(run(`await page.getByText('Ask').click(); await page.goto('/never')`)).rejects.toThrow(
    /^DIALOG_OPEN.*Sure\?/,
  );
  await call('browser_dialog', { accept: true });
  await expect.poll(() => site.values('asked')).toEqual([false, true]);
  expect((await run('return page.url()')).result).toBe(site.url());
});

test('nothing of a snippet outlives it, and the driver keeps its own settings', async () => {
  const { run, call } = await open();
  await call('browser_act', { steps: [{ action: 'emulate', colorScheme: 'dark' }] });
  await run(`await page.setViewportSize({ width: 700, height: 500 })`);
  const text = `return page.evaluate(() => fetch('/next').then((reply) => reply.text()))`;
  const routed = await run(`await page.route('**/next', (route) => route.fulfill({ body: 'mock' })); ${text}`);
  expect(routed).toMatchObject({ result: 'mock', notes: [expect.stringContaining('routes')] });
  expect((await run(text)).result).toContain('Next');
  const facts = `[innerWidth, document.hasFocus(), matchMedia('(prefers-color-scheme: dark)').matches]`;
  expect((await run(`return page.evaluate(() => ${facts})`)).result).toEqual([700, true, true]);

  await run(`new Promise((resolve) => { globalThis.go = resolve }).then(() => page.evaluate(() => rec('straggler')))`);
  const next = await run(`go(); await page.waitForTimeout(200); return page.evaluate(() => recorded)`);
  expect(next).toMatchObject({ result: 0, notes: [expect.stringContaining('Await each call')] });
});

test('the same snippet is held while its write is unanswered', async () => {
  const { run } = await open();
  const code = `await page.evaluate(() => { fetch('/slow', { method: 'POST' }); return new Promise((r) => setTimeout(r, 100)) })`;
  expect((await run(code)).text).toContain('POST /slow unanswered');
  await expect(run(code)).rejects.toThrow(/^REQUEST_PENDING/);
  await expect.poll(() => site.hits('/slow')).toEqual(['POST']);
});

test.each([
  ['process.exit', 'process.exit(3)', /exited with code 3/],
  ['a full heap', 'const all = []; for (;;) all.push(new Array(1e7).fill(0.5))', /out of memory/],
  ['an endless loop', `await page.evaluate(() => rec('looping', 'node')); for (;;);`, /CANCELLED/, 'node'],
  [
    'an endless loop in the page',
    `await page.evaluate(() => { rec('looping', 'page'); for (;;); })`,
    /CANCELLED/,
    'page',
  ],
])('%s ends the snippet alone', async (_, code, cause, loop) => {
  const [page, other] = [await open(), await open()];
  await page.call('browser_fill', { ref: '[aria-label=Name]', text: 'kept' });
  const cancel = new AbortController();
  const failure = page.run(code, { signal: cancel.signal }).catch((error) => error);
  const neighbour = other.run('return 7');
  if (loop) {
    await expect.poll(() => site.values('looping'), { timeout: 15_000 }).toContain(loop);
    cancel.abort();
  }
  expect(await failure).toMatchObject({ code: 'OUTCOME_UNKNOWN', message: expect.stringMatching(cause) });
  expect((await neighbour).result).toBe(7);
  await expect(page.run('return 1')).rejects.toThrow(/^OUTCOME_UNKNOWN/);
  expect((await page.call('browser_snapshot')).snapshot).toContain('kept');
  expect((await page.run('return 1')).result).toBe(1);
});

test('each session has a process of its own, which ends with it', async () => {
  const session = tools.newSession();
  await (await open()).run('globalThis.mark = 1');
  const { result } = await (await open(session)).run('return [process.pid, globalThis.mark]');
  expect(result[1]).toBeNull();
  await session.end();
  expect(isAlive(result[0])).toBe(false);
});

test('a process that is stuck in a loop does not outlive a killed host', async () => {
  const mcp = await startMcp();
  const { pageId } = (await mcp.call('browser_open', { url: site.url('/next') })).structuredContent;
  const code = `await page.evaluate((pids) => rec('pids', pids), [process.ppid, process.pid]); for (;;);`;
  mcp.call('browser_run_code', { pageId, code }).catch(() => {});
  await expect.poll(() => site.values('pids'), { timeout: 20_000 }).toHaveLength(1);
  const [[host, runner]] = site.values('pids');
  process.kill(host, 'SIGKILL');
  await expect.poll(() => isAlive(runner), { timeout: 15_000 }).toBe(false);
  await mcp.stop();
});

test.skipIf(process.platform === 'win32')("a star in the workspace's name opens no other folder", async () => {
  const workspace = join(tools.root, '*notes');
  const outside = join(tools.root, 'private.txt');
  mkdirSync(workspace);
  writeFileSync(outside, 'private');
  const { run } = await open(tools.newSession({ workspace }));
  expect((await run('return page.title()')).result).toBe('Start');
  const code = `return process.getBuiltinModule('fs').readFileSync(${JSON.stringify(outside)}, 'utf8')`;
  await expect(run(code)).rejects.toThrow(/^SCRIPT_ERROR/);
});
