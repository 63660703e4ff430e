import { expect, test } from 'vitest';
import { installPlugin } from '../support/dsh-full.ts';
import { expectOrdered, orderTurns, startForm } from '../support/dsh-job.ts';

test("in the web profile a model places an order, and cannot open DSH's own page", async ({ onTestFinished }) => {
  const site = await startForm();
  onTestFinished(site.close);
  const dsh = await installPlugin('web');
  onTestFinished(dsh.remove);
  const web = await dsh.web();
  onTestFinished(web.stop);

  const ownPages = [web.url, web.url.replace('127.0.0.1', 'localhost')];
  web.model.play(...orderTurns(site), ...ownPages.map((url) => ({ name: 'browser_open', arguments: { url } })));
  await web.prompt(await web.newSession());
  await expect.poll(() => web.model.results, { timeout: 120_000 }).toHaveLength(6);

  expectOrdered(site, web.model.results.slice(0, 4));
  for (const result of web.model.results.slice(4)) expect(result).toContain('BLOCKED');
});
