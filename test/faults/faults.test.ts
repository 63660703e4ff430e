import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { builtFile } from '../../src/core/assets.ts';
import { startSite } from '../support/site.ts';
import { scratch } from '../support/tools.ts';
import { FAULT_NAMES, runFaults } from './fault-run.ts';
import { runLoad } from './load-run.ts';
import { descendantsOf, orphansIn } from './processes.ts';
import { judge } from './shop.ts';

test.each(['launched', 'attached'])(
  'every kind of fault leaves the promises whole, in a browser that is %s',
  { timeout: 180_000 },
  async (habitat) => {
    const report = await runFaults({ count: FAULT_NAMES.length, seed: 1, habitat, agents: 3, timeoutMs: 2000 });
    expect(Object.values(report.problems).flat()).toEqual([]);
    expect(Object.keys(report.faults).sort()).toEqual(FAULT_NAMES.toSorted());
    expect(report.received).toBeGreaterThan(FAULT_NAMES.length);
  },
);

test('the judge notices a repeat, a wrong page and a false report', () => {
  const told = { twice: 'maybe', astray: 'maybe', denied: 'not sent', lost: 'done', fine: 'done' };
  const orders = new Map(Object.entries(told).map(([order, told]) => [order, { page: 'p', told }]));
  const received = new Map(Object.entries({ twice: ['p', 'p'], astray: ['q'], denied: ['p'], fine: ['p'] }));
  const found = Object.values(judge(orders, received)).map((stories) =>
    stories.map((story) => JSON.parse(story).order),
  );
  expect(found).toEqual([['twice'], ['astray'], ['denied', 'lost']]);
});

test('busy sessions hear nothing of each other', async () => {
  const { problems, calls } = await runLoad({ calls: 120, sessions: 3, pagesEach: 2 });
  expect([calls, problems.crossTalk, problems.failures]).toEqual([120, [], []]);
});

test('a host that is killed leaves no process, even with a page and a snippet stuck in loops', async () => {
  const place = scratch();
  const site = await startSite({
    '/': '<title>Calm</title>',
    '/spin': '<script>navigator.sendBeacon("/spinning"); for (;;);</script>',
  });
  writeFileSync(join(place.root, 'config.json'), JSON.stringify({ ...place.config, target: 'launch' }));
  const args = [builtFile('cli.js'), 'mcp', '--config', '../config.json'];
  const host = new StdioClientTransport({ command: process.execPath, args, cwd: place.workspace });
  const client = new Client({ name: 'test', version: '1' });
  onTestFinished(async () => {
    await client.close();
    site.close();
    place.remove();
  });
  await client.connect(host);
  const call = (name, input) => client.callTool({ name, arguments: input });
  const { pageId } = (await call('browser_open', { url: site.url() })).structuredContent;
  const code = "await page.evaluate(() => fetch('/spinning').then(() => {})); for (;;);";
  const stuck = Promise.allSettled([
    call('browser_run_code', { pageId, code }),
    call('browser_open', { url: site.url('/spin') }),
  ]);
  await expect.poll(() => site.hits('/spinning'), { timeout: 30_000 }).toHaveLength(2);

  const family = descendantsOf(host.pid);
  expect(family.map(({ words }) => words).join()).toMatch(/--type=renderer/);
  process.kill(host.pid, 'SIGKILL');
  const orphans = await orphansIn(place.root, family);
  for (const orphan of orphans) process.kill(Number.parseInt(orphan, 10), 'SIGKILL');
  await stuck;
  expect(orphans).toEqual([]);
});
