import { expect, test } from 'vitest';
import { installPlugin } from '../support/dsh-full.ts';
import { closedOrigin, startSite } from '../support/site.ts';

test('a model opens a page, reads its state and title, clicks and closes, built in and over HTTP', async ({
  onTestFinished,
}) => {
  const site = await startSite({
    '/': '<title>教程页面</title><form method="post" action="/order"><button>Order</button></form>',
    '/order': 'Thanks',
  });
  onTestFinished(site.close);
  const dsh = await installPlugin('headless');
  onTestFinished(dsh.remove);
  const turns = [
    { name: 'dsb_navigate', arguments: { url: site.url() } },
    { name: 'dsb_state', arguments: {} },
    { name: 'dsb_title', arguments: {} },
    { name: 'dsb_command', arguments: { method: 'click_element_by_index', params: { index: 0 } } },
    { name: 'dsb_close', arguments: {} },
  ];
  for (const config of [{ toolset: 'dsb' }, { baseUrl: await closedOrigin(), backendAutoStart: true }]) {
    const { results } = await dsh.run(turns, { config });
    expect(results.map((result) => JSON.parse(result))).toMatchObject([
      { ok: true, data: { status: 200 } },
      { ok: true, data: { text: '\t[0]<button >Order/>' } },
      { ok: true, data: { title: '教程页面' } },
      { ok: true, data: { changed: true } },
      { ok: true, data: { closed: true } },
    ]);
  }
  expect(site.hits('/order')).toEqual(['POST', 'POST']);
});
