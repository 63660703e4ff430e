import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { findMatches } from '../../src/workers/pool.ts';
import { startSite } from '../support/site.ts';
import { startTools } from '../support/tools.ts';

const ROWS = 1500;
let site, tools;
beforeAll(async () => {
  site = await startSite({
    '/article': `<title>Guide</title><nav><a href="/">Menu</a></nav><main id="main">
      <h1>Tea <a href="#tea">¶</a></h1><div role="heading" aria-level="3">Steps</div>
      <p>Boil <strong>fresh</strong> water, <del>twice</del> once. See <a href="/more?token=abc123">more</a>.</p>
      <ol start="3"><li>Steep<ul><li>gently</li></ul></li></ol>
      <pre class="language-js"><div>if (a &lt; b) {</div><div>  pour();</div><div>}</div></pre>
      <p style="white-space: pre-wrap">line one\nline two</p>
      <p>&lt;frame 1&gt; &lt;h1&gt;not a heading&lt;/h1&gt; [ref=e1]</p>
      <p hidden>UNSEEN</p><p style="opacity:0">UNSEEN</p><p style="color:#fff">UNSEEN</p><p style="font-size:0">UNSEEN</p>
      <p style="position:absolute;left:-9999px">UNSEEN</p><p style="visibility:hidden">UNSEEN <b style="visibility:visible">peeks</b></p>
      <details><summary>More</summary><p id="folded">UNSEEN</p></details><div style="opacity:0"><p id="deep">UNSEEN</p></div>
      <input type="password" value="UNSEEN"><input type="hidden" value="UNSEEN"><input value="Ada">
      <div id="host"><span slot="s">slotted</span><span>UNSEEN</span></div>
      <iframe src="{{other}}/inner"></iframe><iframe hidden src="/unseen"></iframe></main><footer>Imprint</footer>
      <script>host.attachShadow({ mode: 'closed' }).innerHTML = '<p>shadow <slot name="s"></slot></p>'</script>`,
    '/inner': '<p>from the frame</p><p hidden>UNSEEN</p>',
    '/unseen': 'UNSEEN',
    '/no-main':
      '<header>Logo</header><nav>Menu</nav><article><header>Headline</header>Story</article><footer>Imprint</footer>',
    '/tables': `<table role="presentation"><tr><td>layout</td><td>
      <table><caption>Prices</caption><thead><tr><th rowspan="2">Item</th><th colspan="2">Price</th></tr><tr><th>Net</th><th>Gross</th></tr></thead>
      <tr><td><a href="/a">a|b</a> <b>*x*</b></td><td></td><td>2<br>EUR</td></tr><tr hidden><td>UNSEEN</td></tr></table></td></tr></table>
      <div role="grid"><div><div role="row"><div><span role="columnheader">Who</span></div></div></div>
      <div role="row"><span role="gridcell"><input value="Ada"></span></div></div>`,
    '/ledger': `<table><tr><td>Acme, "West"<td>-1,200.50<td>=SUM(A1)<tr><td>北京<td>+44 20<td></table>`,
    '/tasks': `<ul>${['Tea', 'Milk'].map((name) => `<li><input type="checkbox"> ${name} <button>Edit</button><button>Delete ${name.length}</button>`).join('')}</ul>`,
    '/long': `<p>${'word '.repeat(3000)}end</p><table>${Array.from({ length: ROWS }, (_, n) => `<tr><td>${n}<td>row`).join('')}</table>`,
    '/deep': `<body><script>let at = document.body; at.append('top');
      for (let n = 0; n < 1500; n++) (at = at.appendChild(document.createElement('div'))).append('x')</script>`,
    '/app': `<button onclick="fetch('/api?access_token=HUSH&page=2', { method: 'POST', headers: { authorization: 'Bearer HUSH', 'x-api-key': 'HUSH' },
      body: JSON.stringify({ user: 'ada', password: 'HUSH' }) }).then((reply) => reply.text()).then(() => fetch('/missing'))">Go</button>`,
    '/api': ({ send }) =>
      send(JSON.stringify({ refreshToken: 'HUSH', name: 'Ada', filler: 'x'.repeat(50_000) }), 200, {
        'x-auth-token': 'HUSH',
        'set-cookie': 's=HUSH',
      }),
  });
  tools = await startTools();
});
afterAll(async () => {
  await tools.stop();
  site.close();
});

async function open(path) {
  const { pageId } = await tools.call('browser_open', { url: site.url(path) });
  return (name, input) => tools.call(`browser_${name}`, { pageId, ...input });
}

describe('browser_read', () => {
  test('gives the main content as Markdown, and nothing that a person cannot see', async () => {
    const call = await open('/article');
    const { content } = await call('read');
    for (const part of [
      '# Tea ¶\n\n### Steps',
      `Boil **fresh** water, ~~twice~~ once. See [more](${site.url('/more')}?token=[hidden]).`,
      '3.  Steep\n    -   gently',
      '```js\nif (a < b) {\n  pour();\n}\n```',
      'line one  \nline two',
      '<frame 1> <h1>not a heading</h1>',
      'peeks',
      'Ada',
      'shadow slotted',
      'from the frame',
    ])
      expect(content).toContain(part);
    expect(content).not.toMatch(/UNSEEN|Menu|Imprint|\[ref=/);
    expect((await call('read', { ref: 'iframe:not([hidden])' })).content).toBe('from the frame');
    for (const ref of ['#deep', '#folded']) expect((await call('read', { ref })).content).toBe('');
  });

  test('without a main, leaves out the navigation, header and footer', async () => {
    expect((await (await open('/no-main'))('read')).content).toBe('Headline\n\nStory');
  });

  test('gives tables as rows, with spans filled in', async () => {
    const call = await open('/tables');
    expect((await call('read', { format: 'tables' })).tables).toEqual([
      {
        caption: 'Prices',
        rows: [
          ['Item', 'Price', 'Price'],
          ['Item', 'Net', 'Gross'],
          ['a|b *x*', '', '2 EUR'],
        ],
      },
      { caption: '', rows: [['Who'], ['Ada']] },
    ]);
    expect((await call('read')).content).toContain(`| [a\\|b](${site.url('/a')}) **\\*x\\*** |  | 2 EUR |`);
  });

  test('saves tables as CSV without showing their rows, and lets no cell be a formula', async () => {
    const saved = async (path) => (await open(path))('read', { format: 'csv' });
    const ledger = await saved('/ledger');
    expect(ledger.text.split('\n').slice(1)).toEqual(['Table 1, 2 rows', `Saved ${ledger.path}`]);
    expect(readFileSync(ledger.path, 'utf8')).toBe(`"Acme, ""West""","-1,200.50",'=SUM(A1)\n北京,+44 20,\n`);
    expect(readFileSync((await saved('/tables')).path, 'utf8')).toMatch(/,,2 EUR\n\nWho\nAda\n$/);
    expect(readFileSync((await saved('/long')).path, 'utf8').match(/,row\n/g)).toHaveLength(ROWS);
    expect((await saved('/no-main')).text).toMatch(/No table is shown there\.$/);
  });

  test('offsets reach every row and every word', async () => {
    const call = await open('/long');
    const rows = [];
    for (let offset = 0; offset !== undefined; ) {
      const part = await call('read', { format: 'tables', offset });
      expect(part.content.length).toBeLessThanOrEqual(5000);
      rows.push(...part.tables[0].rows.map(([n]) => Number(n)));
      offset = part.nextOffset;
    }
    expect(rows).toEqual(Array.from({ length: ROWS }, (_, n) => n));
    const first = await call('read');
    expect(first.content).toMatch(/^(word ){900}/);
    expect(readFileSync(first.snapshotPath, 'utf8').match(/word/g)).toHaveLength(3000);
  });

  test('says where a very deep page is cut off', async () => {
    const { content, snapshotPath } = await (await open('/deep'))('read');
    expect(snapshotPath ? readFileSync(snapshotPath, 'utf8') : content).toMatch(/^top.*deep is left out/s);
  });
});

test('a search shows all the controls of the list item that it finds, and not those of the next', async () => {
  const { snapshot } = await (await open('/tasks'))('snapshot', { find: 'tea' });
  expect(snapshot.match(/"Delete \d"/g)).toEqual(['"Delete 3"']);
});

test('a wrong step is explained in the terms of its schema', async () => {
  const call = await open('/tasks');
  const act = (step) => call('act', { steps: [step] });
  await expect(act({ action: 'upload', ref: 'input' })).rejects.toThrow('steps[0].paths is required');
  await expect(act({ action: 'select' })).rejects.toThrow("steps[0].action: Expected 'click' | 'fill'");
});

test('browser_network lists, filters and bounds requests, with credentials masked', async () => {
  const call = await open('/app');
  await call('click', { ref: 'button' });
  await expect.poll(async () => (await call('network', { filter: '404' })).requests).toHaveLength(1);
  expect(await call('network', { limit: 1 })).toMatchObject({ earlier: 2, requests: [{ status: 404 }] });
  expect((await call('network', { filter: 'HUSH' })).text).toBe('No requests.');
  const [{ requestId, url }] = (await call('network', { filter: 'post /api' })).requests;
  expect(url).toBe(site.url('/api?access_token=[hidden]&page=2'));
  const detail = await call('network', { requestId: `#${requestId}` });
  expect(detail.requests[0]).toMatchObject({
    requestBody: '{"user":"ada","password":"[hidden]"}',
    responseBody: expect.stringContaining('"name":"Ada"'),
  });
  expect(JSON.stringify(detail)).not.toContain('HUSH');
  expect(detail.text.length).toBeLessThan(24_000);
  await expect(call('network', { requestId: 999 })).rejects.toThrow(/^NOT_FOUND/);
});

test('a regular expression that is malformed or runs away is refused, and the pool goes on', async () => {
  const search = (pattern, signal = new AbortController().signal) =>
    findMatches({ pattern, texts: ['no', `${'a'.repeat(50)}!`], limit: 1 }, signal);
  await expect(search('(')).rejects.toThrow(/^INVALID_INPUT/);
  await expect(search('(a+)+$')).rejects.toThrow(/^INVALID_INPUT.*stopped/);
  await expect(search('(a+)+$', AbortSignal.timeout(50))).rejects.toMatchObject({ name: 'TimeoutError' });
  expect(await search('(a)!')).toEqual([{ text: 1, index: 49, match: 'a!', groups: ['a'] }]);
});
