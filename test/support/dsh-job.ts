// The main job, the same for every host: read a form, fill it, submit it once.
import { expect } from 'vitest';
import { pageIdIn } from './dsh-model.ts';
import { startSite } from './site.ts';
import { refIn } from './tools.ts';

export const NOTE = `你好，"世界" it's \\ <b>$HOME</b> 「再见」`;

export const startForm = () =>
  startSite({
    '/': `<title>Order</title><label>Note <input id="note"></label>
      <button onclick="fetch('/order', { method: 'POST', body: note.value }).then((r) => r.text()).then((t) => (said.textContent = t))">Send</button>
      <p id="said"></p>`,
    '/order': ({ send }) => send('Order 1042 received'),
    '/tall': '<title>Tall</title><div style="height: 9000px">Tall</div>',
  });

export const orderTurns = (site) => [
  () => ({ name: 'browser_open', arguments: { url: site.url() } }),
  (results) => ({ name: 'browser_snapshot', arguments: { pageId: pageIdIn(results) } }),
  (results) => ({
    name: 'browser_fill',
    arguments: { pageId: pageIdIn(results), ref: refIn(results[1], 'Note'), text: NOTE },
  }),
  (results) => ({ name: 'browser_click', arguments: { pageId: pageIdIn(results), ref: refIn(results[1], 'Send') } }),
];

/** Plays the job with `call(name, input)`, which resolves to what the model reads. */
export async function playOrder(site, call) {
  const results = [];
  for (const turn of orderTurns(site)) {
    const { name, arguments: input } = turn(results);
    results.push(await call(name, input));
  }
  return results;
}

export function expectOrdered(site, results) {
  expect(results.at(-1)).toContain('Order 1042 received');
  expect(site.hits('/order')).toEqual([`POST ${NOTE}`]);
}
