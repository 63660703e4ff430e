import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectOrdered, playOrder, startForm } from '../support/dsh-job.ts';
import { startMcp } from '../support/dsh-mcp.ts';
import { pageIdIn } from '../support/dsh-model.ts';
import { packGitUrl, packTarball, run } from '../support/dsh-package.ts';
import { scratch } from '../support/tools.ts';

test.for([
  ['a tarball', packTarball],
  ['a git URL', packGitUrl],
])('installed outside the checkout from %s, it places an order over MCP', async ([, pack], { onTestFinished }) => {
  const { root, remove } = scratch();
  onTestFinished(remove);
  const cwd = join(root, 'project');
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'package.json'), '{"private": true}');
  await run('npm', ['install', '--no-audit', '--no-fund', await pack(root)], { cwd });
  expect(readdirSync(join(cwd, 'node_modules', 'dsh-browser-actors'))).not.toContain('src');

  const site = await startForm();
  onTestFinished(site.close);
  const mcp = await startMcp({ cli: join(cwd, 'node_modules', '.bin', 'dsh-browser') });
  onTestFinished(mcp.stop);
  const results = await playOrder(site, mcp.text);
  expectOrdered(site, results);

  // These load the files and dependencies that nothing before them needs.
  const pageId = pageIdIn(results);
  expect(await mcp.text('browser_read', { pageId })).toContain('Order 1042 received');
  expect(await mcp.text('browser_run_code', { pageId, code: "return await page.title() + '!'" })).toContain('Order!');
  expect((await mcp.call('browser_screenshot', { pageId })).content[1].type).toBe('image');
});
