import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { builtFile } from '../../src/core/assets.ts';
import { startSite } from '../support/site.ts';
import { scratch } from '../support/tools.ts';
import { FAULT_NAMES, runFaults } from './fault-run.ts';
import { runLoad } from './load-run.ts';
import { orphansIn, processesIn } from './processes.ts';
import { judge } from './shop.ts';

test.each(['launched', 'attached'])(
  'every kind of fault leaves the promises whole, in a browser that is %s',
  { timeout: 180_000 },
  async (habitat) => {
    const report = await runFaults({ count: FAULT_NAMES.length, seed: 1, habitat, agents: 3, timeoutMs: 3000 });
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

test('a host that is killed leaves no process, even with a page stuck in a loop', async () => {
  const place = scratch();
  const site = await startSite({ '/': '<script>navigator.sendBeacon("/spinning"); for (;;);</script>' });
  writeFileSync(join(place.root, 'config.json'), JSON.stringify({ ...place.config, target: 'launch' }));
  const host = spawn(process.execPath, [builtFile('cli.js'), 'mcp', '--config', '../config.json'], {
    cwd: place.workspace,
    stdio: ['pipe', 'ignore', 'inherit'],
  });
  onTestFinished(() => {
    host.kill('SIGKILL');
    site.close();
    place.remove();
  });
  const client = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  for (const message of [
    { id: 1, method: 'initialize', params: client },
    { method: 'notifications/initialized' },
    { id: 2, method: 'tools/call', params: { name: 'browser_open', arguments: { url: site.url() } } },
  ]) {
    host.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  }
  await expect.poll(() => site.hits('/spinning'), { timeout: 30_000 }).toHaveLength(1);
  expect(processesIn(place.root).length).toBeGreaterThan(1);
  host.kill('SIGKILL');
  expect(await orphansIn(place.root)).toEqual([]);
});
