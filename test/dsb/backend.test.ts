import { relative } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { closedOrigin, startSite } from '../support/site.ts';
import { startTools } from '../support/tools.ts';
import { startScripted } from './support.ts';

const healthy = () => ({ ok: true, data: { name: 'playwright-server' } });
/** Stands in for `java -jar`: a process of the user's own that answers after a while. */
const STAND_IN = `setTimeout(() => require('node:http').createServer((req, res) => req.resume().on('end', () =>
  res.end(JSON.stringify({ ok: true, data: { name: 'playwright-server', jobId: 'j1', count: 0 } })))).listen(process.argv[1], '127.0.0.1'), 600)`;

async function setUp(config) {
  const tools = await startTools({ toolset: 'dsb', backendAutoStart: true, ...config });
  onTestFinished(tools.stop);
  return { ...tools, backend: (action) => tools.call('dsb_backend', { action }) };
}

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test('our own service is started on first use, drives a browser, and ends with the plugin', async () => {
  const site = await startSite({ '/': '<title>Served</title>' });
  const host = await startSite({ '/': 'The host itself' });
  onTestFinished(() => [site, host].forEach(({ close }) => void close()));
  const { call, backend, runtime } = await setUp({ baseUrl: await closedOrigin() });
  runtime.rules.network.forbid(host.origin, 'the host');
  await expect(call('dsb_health')).rejects.toThrow(/nothing was sent/);
  expect((await backend('prepare')).data).toMatchObject({
    status: 'done',
    state: 'idle',
    result: { command: expect.arrayContaining(['serve']) },
  });
  await call('dsb_navigate', { url: site.url() });
  expect((await call('dsb_title')).data.title).toBe('Served');
  await call('dsb_evaluate', { body: "fetch('{{url}}').catch(() => {})", vars: { url: host.url() } });
  expect(host.hits('/')).toEqual([]);
  expect((await backend('restart')).msg).toMatch(/open tasks/);
  const { pid, owned } = (await backend('inspect')).data;
  expect([owned, isAlive(pid)]).toEqual([true, true]);
  await runtime.dispose();
  expect(isAlive(pid)).toBe(false);
});

test("the user's command is shared by its waiters, restarted on request, and not revived by close or job", async () => {
  const baseUrl = await closedOrigin();
  const { call, backend, newSession } = await setUp({
    baseUrl,
    backendCommand: [relative('.', process.execPath), '-e', STAND_IN, new URL(baseUrl).port],
  });
  await Promise.all([call('dsb_title'), newSession().call('dsb_title')]);
  const first = (await backend('status')).data.pid;
  const { pid } = (await backend('restart')).data;
  expect([isAlive(first), isAlive(pid)]).toEqual([false, true]);
  await call('dsb_batch', { commands: [{ method: 'reload' }] });
  process.kill(pid);
  await expect.poll(async () => (await backend('status')).data.state, { timeout: 10_000 }).toBe('idle');
  await expect(call('dsb_job', { jobId: 'j1', cancel: true })).rejects.toThrow(/^SERVICE_UNAVAILABLE/);
  await call('dsb_close');
  expect((await backend('status')).data.state).toBe('idle');
  expect((await call('dsb_title')).ok).toBe(true);
});

test('a healthy service is reused, and never stopped', async () => {
  const service = await startScripted({ health: healthy });
  onTestFinished(service.close);
  const { call, backend, runtime } = await setUp({ baseUrl: service.url, backendCommand: 'no-such-program' });
  await call('dsb_title');
  expect((await backend('status')).data).toMatchObject({ state: 'reused', owned: false });
  expect((await backend('restart')).msg).toMatch(/^BLOCKED/);
  expect((await backend('update')).msg).toMatch(/"no-such-program", which was not found/);
  await runtime.dispose();
  expect(service.methods()).toEqual(['health', 'start', 'get_title', 'close']);
});

test('nothing is started where something else listens', async () => {
  const service = await startScripted();
  onTestFinished(service.close);
  const { call } = await setUp({ baseUrl: service.url });
  await expect(call('dsb_title')).rejects.toThrow(/is not a dsb service/);
  expect(service.methods()).not.toContain('start');
});

test('a failed start says why, and is tried again only on request', async () => {
  const script =
    "require('node:fs').appendFileSync('starts', '.'); console.error('start ' + require('node:fs').readFileSync('starts')); process.exit(3)";
  const { call, backend } = await setUp({
    baseUrl: await closedOrigin(),
    backendCommand: [process.execPath, '-e', script],
  });
  for (const _ of [1, 2]) await expect(call('dsb_title')).rejects.toThrow(/exit code 3.*"start \."/);
  expect((await backend('start')).data).toMatchObject({
    status: 'failed',
    error: expect.stringContaining('"start .."'),
  });
});

test('a process that never gets healthy is ended', async () => {
  const script = 'console.log(process.pid); setInterval(() => {}, 1000)';
  const { backend } = await setUp({
    baseUrl: await closedOrigin(),
    backendCommand: [process.execPath, '-e', script],
    backendStartupTimeoutMs: 2000,
  });
  const { msg, data } = await backend('start');
  expect(msg).toContain('backendStartupTimeoutMs');
  expect(data.state).toBe('failed');
  if (data.logTail) expect(isAlive(Number(data.logTail))).toBe(false);
});
