// Secrets and approvals, on real pages.
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { startSite } from '../support/site.ts';
import { refIn, startTools } from '../support/tools.ts';

const VALUE = 'Tr0ub4dor & "3"/<é>*_';
const TRACE = /Tr0ub4dor/i;
const PLAIN_FIELDS = '<style>input { caret-color: transparent; outline: 0 }</style>';

const listeners = [];
let site, bank, tools;
beforeAll(async () => {
  bank = await startSite({
    '/': `<button onclick="rec('pay')">Pay</button><input aria-label="Amount" oninput="rec('amount', this.value)">`,
    '/payees': `<ul style="margin:0"><li><button onclick="rec('payee', this.textContent)">Pay</button> Acme Ltd</li></ul>
      <script>new EventSource('/news').onmessage = () => rec('changed', document.querySelector('button').textContent = 'Delete')</script>`,
    '/desk': `<button onclick="file.click()">Attach</button><input id="file" type="file" hidden>
      <button id="ask" onclick="prompt('Amount?')">Ask</button><ul><li draggable="true">Invoice 7</li></ul>
      <div id="bin" aria-label="Trash" ondragover="return false" ondrop="rec('dropped')">Trash</div>
      <table><tr><td>Acme<td id="units">3 units<td><button id="order" onclick="rec('ordered')">Order</button></table>`,
    '/news': ({ res }) => void listeners.push(res.writeHead(200, { 'content-type': 'text/event-stream' })),
  });
  site = await startSite({
    '/login': `<form action="/echo"><input name="word" aria-label="Word" style="width:300px;caret-color:transparent;outline:0"></form>
      <iframe src="{{other}}/foreign"></iframe>`,
    '/foreign': `<input aria-label="Foreign" oninput="rec('foreign')">`,
    '/echo': ({ url, html, rec }) => {
      rec('word', url.searchParams.get('word'));
      html(`<p id="out"></p><table><tr><th>Word</th><td id="cell"></td></tr></table>${'<p>filler filler filler</p>'.repeat(400)}<script>
        const word = new URLSearchParams(location.search).get('word');
        document.title = out.textContent = cell.textContent = word; console.error(word, JSON.stringify({ word }));
        fetch('/api', { method: 'POST', headers: { 'x-word': encodeURIComponent(word) }, body: JSON.stringify({ word }) });</script>`);
    },
    '/api': ({ body, send }) => send(body),
    '/shop': `<button onclick="rec('browse')">Browse</button><iframe src="${bank.url()}"></iframe>`,
    '/plain': 'plain',
    '/legacy': ({ url, send }) =>
      send('<form action="/plain"><input name="answer"></form>', 200, {
        'content-type': `text/html; charset=${url.searchParams.get('charset')}`,
      }),
    '/boxes': `<input id="count" value="7"><p>${'<input maxlength="1" oninput="nextElementSibling?.focus()">'.repeat(6)}</p>
      <input id="floor" value="4">${PLAIN_FIELDS}`,
    '/spread': `<input id="count" value="7"><p>${'<input>'.repeat(6)}</p><input id="floor" value="4">${PLAIN_FIELDS}<script>
      const boxes = document.querySelectorAll('p input');
      boxes[0].oninput = ({ target }) => [...target.value].forEach((digit, at) => (boxes[at].value = digit))</script>`,
    '/slots': `<input style="opacity:.01" oninput="slots.replaceChildren(...[...value].map((digit) =>
      Object.assign(document.createElement('div'), { textContent: digit })))"><div id="slots" style="display:flex"></div>`,
    '/again': ({ body, html }) =>
      html(`<form method="post"><input name="word" value="${new URLSearchParams(body).get('word') ?? ''}"
        style="caret-color:transparent;outline:0"><button>Send</button></form>`),
    '/careless': `<input><a href="/plain?token=abcdef0123456789">Link</a><a id="file" href="/report" download>File</a>
      <button onclick="location = '/plain?password=' + document.querySelector('input').value">Send</button>
      <script>fetch('{{other}}/plain?token=abcdef0123456789').catch(() => {})</script>`,
    '/report': ({ send }) => send('a,b', 200, { 'content-disposition': 'attachment; filename=workspace-report.csv' }),
  });
  vi.stubEnv('TEST_WORD', VALUE);
  tools = await startTools({
    toolset: 'both',
    confirmOrigins: bank.origin,
    secrets: { WORD: { origins: site.origin, env: 'TEST_WORD' }, VAULT: { origins: site.origin, credential: 'vault' } },
  });
});
afterAll(async () => {
  vi.unstubAllEnvs();
  await tools.stop();
  site.close();
  bank.close();
});

async function open(url, extra) {
  const { pageId, changes } = await tools.call('browser_open', { url }, extra);
  return {
    pageId,
    changes,
    call: (name, input, caller) => tools.call(`browser_${name}`, { pageId, ...input }, caller),
  };
}

describe('a secret', () => {
  test('is typed only into a document of its own origins', async () => {
    const { call, changes } = await open(site.url('/login'));
    await expect(call('fill', { ref: refIn(changes, 'Foreign'), secret: 'WORD' })).rejects.toThrow(/^BLOCKED/);
    await expect(call('fill', { ref: '[name=word]', secret: 'nope' })).rejects.toThrow(/^INVALID_INPUT.*WORD, VAULT/);
    await expect(call('fill', { ref: '[name=word]', secret: 'VAULT' })).rejects.toThrow(/^INVALID_CONFIG.*vault/);
    expect(site.values('foreign')).toEqual([]);
  });

  test('reaches the server, and no result, saved text, log or error', async () => {
    const { call } = await open(site.url('/login'));
    const results = [await call('fill', { ref: '[name=word]', secret: 'WORD', submit: true })];
    expect(site.values('word')).toEqual([VALUE]);
    await expect.poll(async () => (await call('network', { filter: '/api 200' })).requests).toHaveLength(1);
    const { requests } = await call('network');
    for (const { requestId } of requests) results.push(await call('network', { requestId }));
    const code = `const word = await page.textContent('#out'); console.log({ word }); return { [word]: [word, page.url()] }`;
    for (const [name, input] of [
      ['snapshot'],
      ['read'],
      ['read', { format: 'tables' }],
      ['console'],
      ['run_code', { code }],
    ])
      results.push(await call(name, input));
    for (const result of results) {
      const saved = result.snapshotPath ? readFileSync(result.snapshotPath, 'utf8') : '';
      expect(JSON.stringify(result) + result.text + saved).not.toMatch(TRACE);
    }
    expect(results.at(-1).result).toEqual({ '[secret:WORD]': ['[secret:WORD]', site.url('/echo?word=[secret:WORD]')] });
    await expect(call('run_code', { code: 'throw new Error(await page.title())' })).rejects.toThrow(
      /: \[secret:WORD\]\n/,
    );
    await expect(call('snapshot', { find: 'Tr0u' })).resolves.toMatchObject({ matches: 0 });
  });

  test('looks like any other of its length in a screenshot', async () => {
    const { call } = await open(site.url('/login'));
    const picture = async (value) => {
      await call('fill', { ref: '[name=word]', secret: 'VAULT' }, { credential: async () => value });
      return readFileSync((await call('screenshot', { target: '[name=word]' })).path);
    };
    const [one, other, longer] = [await picture('WWWWWWWW'), await picture('jjjjjjjj'), await picture('jjjjjjjjjjjj')];
    expect([one.equals(other), one.equals(longer)]).toEqual([true, false]);
  });

  test('is covered in a screenshot of a field that the server has sent back', async () => {
    const { call } = await open(site.url('/again'));
    const picture = async (value) => {
      await call('fill', { ref: 'input', secret: 'VAULT', submit: true }, { credential: async () => value });
      return readFileSync((await call('screenshot', { target: 'input' })).path);
    };
    const [one, other, longer] = [await picture('MMMMMMMM'), await picture('iiiiiiii'), await picture('iiiiiiiiiiii')];
    expect([one.equals(other), one.equals(longer)]).toEqual([true, false]);
  });

  test('stays whole and hidden in an address that was built without escaping', async () => {
    const { call } = await open(site.url('/careless'));
    await call('fill', { ref: 'input', secret: 'VAULT' }, { credential: async () => 'x7&Kq9vLm2Zp4w' });
    const receipt = await call('click', { ref: 'button' });
    expect(receipt.url).toBe(site.url('/plain?password=[hidden]'));
    expect(JSON.stringify(receipt)).not.toContain('Kq9v');
  });

  test.each([
    ['gbk', '张三丰 é 碼'],
    ['big5', '許功蓋-2027'],
    ['shift_jis', 'ソニー表ｱ'],
    ['euc-kr', '비밀번호'],
    ['windows-1251', 'пароль é'],
    ['windows-1252', 'œuf à 5 €'],
  ])('is known in a form that is sent in %s', async (charset, value) => {
    const { call } = await open(site.url(`/legacy?charset=${charset}`));
    const receipt = await call(
      'fill',
      { ref: 'input', secret: 'VAULT', submit: true },
      { credential: async () => value },
    );
    expect(receipt.url).toBe(site.url('/plain?answer=[secret:VAULT]'));
  });

  test.each(['/boxes', '/spread'])('is hidden in every box that it is spread over, on %s', async (path) => {
    async function enter(value) {
      const { call } = await open(site.url(path));
      const { text } = await call(
        'fill',
        { ref: 'p input:first-child', secret: 'VAULT' },
        { credential: async () => value },
      );
      const picture = readFileSync((await call('screenshot', { target: 'p' })).path);
      const code = `return page.locator('p input').evaluateAll((boxes) => boxes.map((box) => box.value).reverse().join(''))`;
      expect((await call('run_code', { code })).result).toBe([...value].reverse().join(''));
      expect(text).not.toMatch(/: \d$/m);
      expect((await call('snapshot')).text.match(/(?<=textbox.*: ).*/g)).toEqual([
        '7',
        ...Array(6).fill('[hidden]'),
        '4',
      ]);
      return picture;
    }
    expect((await enter('481926')).equals(await enter('730554'))).toBe(true);
  });

  test('is known where a page draws each character of it in a slot', async () => {
    const { call } = await open(site.url('/slots'));
    const filled = await call('fill', { ref: 'input', secret: 'VAULT' }, { credential: async () => '592817' });
    for (const { text } of [filled, await call('snapshot'), await call('read')]) {
      expect(text).toContain('[secret:VAULT]');
      expect(text).not.toMatch(/9\D+2\D+8/);
    }
  });

  test('is not typed or visited by its mark', async () => {
    const { call } = await open(site.url('/login'));
    await expect(call('fill', { ref: '[name=word]', text: '[secret:WORD]' })).rejects.toThrow(/^INVALID_INPUT.*secret/);
    await expect(call('navigate', { url: site.url('/[secret:WORD]') })).rejects.toThrow(/^INVALID_INPUT/);
  });

  test('that is an everyday word leaves the path of a download usable', async () => {
    const own = await startTools({ secrets: { USER: { origins: site.origin, credential: 'user' } } });
    onTestFinished(() => own.stop());
    const { pageId } = await own.call('browser_open', { url: site.url('/careless') });
    await own.call('browser_fill', { pageId, ref: 'input', secret: 'USER' }, { credential: async () => 'workspace' });
    const [{ path }] = (await own.call('browser_click', { pageId, ref: '#file' })).downloads;
    expect([readFileSync(path, 'utf8'), basename(path)]).toEqual(['a,b', '[secret_USER]-report.csv']);
  });
});

test("a token in an address is hidden in a link and in the browser's own complaints", async () => {
  const { call } = await open(site.url('/careless'));
  await expect.poll(async () => (await call('console')).messages).toContain('CORS');
  for (const { text } of [await call('console'), await call('snapshot', { urls: true })]) {
    expect(text).toContain('token=[hidden]');
    expect(text).not.toContain('abcdef');
  }
});

describe('confirmOrigins', () => {
  function person(answer) {
    const questions = [];
    return { questions, approve: async (question) => questions.push(question) && answer };
  }

  test('refuses every action without an approval, and no read', async () => {
    await expect(open(bank.url())).rejects.toThrow(/^BLOCKED.*no one to ask/);
    expect(bank.hits('/')).toEqual([]);
    const { call } = await open(bank.url(), person('allowed'));
    const broken = { approve: () => Promise.reject(new Error('no channel')) };
    for (const caller of [{}, person('rejected'), broken]) {
      for (const step of [
        { action: 'click', ref: 'button' },
        { action: 'click', x: 20, y: 15 },
        { action: 'fill', ref: 'input', text: '9' },
        { action: 'type', ref: 'input', text: '9' },
        { action: 'press', key: 'Enter' },
        { action: 'hover', ref: 'button' },
        { action: 'drag', ref: 'button', to: 'input' },
        { action: 'navigate', type: 'reload' },
      ])
        await expect(call('act', { steps: [step] }, caller), step.action).rejects.toThrow(/^BLOCKED/);
      await expect(call('run_code', { code: `await page.click('button')` }, caller)).rejects.toThrow(/^BLOCKED/);
    }
    expect((await call('read')).content).toContain('Pay');
    expect([bank.values('pay'), bank.values('amount')]).toEqual([[], []]);
  });

  test('asks about a frame of that origin, and not about the page around it', async () => {
    const { call, changes } = await open(site.url('/shop'));
    const yes = person('allowed');
    await call('click', { ref: refIn(changes, 'Browse') }, yes);
    await call('click', { ref: refIn(changes, 'Pay') }, yes);
    expect(yes.questions).toEqual([expect.stringMatching(`^On ${bank.origin}: click button "Pay"`)]);
    await expect.poll(() => bank.values('pay')).toEqual([true]);
    const pay = `await page.frameLocator('iframe').getByText('Pay').click()`;
    await expect(call('run_code', { code: pay })).rejects.toThrow(/^BLOCKED/);
  });

  test('a new dsb tab that is refused leaves the task where it was', async () => {
    const { call } = tools.newSession();
    await call('dsb_navigate', { url: site.url('/plain') });
    expect((await call('dsb_command', { method: 'new_tab', params: { url: bank.url() } })).msg).toContain(
      'need approval',
    );
    expect((await call('dsb_command', { method: 'get_tabs' })).data.tabs).toMatchObject([
      { url: site.url('/plain'), current: true },
    ]);
  });

  test('asks before going back to such an origin', async () => {
    const { call } = await open(bank.url(), person('allowed'));
    await call('navigate', { url: site.url('/plain') });
    const no = person('rejected');
    await expect(call('navigate', { type: 'back' }, no)).rejects.toThrow(/^BLOCKED/);
    expect(no.questions).toEqual([`On ${bank.origin}: go back to ${bank.url()}`]);
  });

  test('names the value and the row, and sends no click to a point whose element has changed', async () => {
    const yes = person('allowed');
    await (await open(bank.url(), yes)).call('fill', { ref: 'input', text: '9000' }, yes);
    expect(yes.questions.at(-1)).toContain('fill "9000" into textbox "Amount"');
    const { call } = await open(bank.url('/payees'), yes);
    async function approve(question) {
      await expect.poll(() => listeners).toHaveLength(1);
      listeners[0].write('data: 1\n\n');
      await expect.poll(() => bank.values('changed')).toHaveLength(1);
      return yes.approve(question);
    }
    await expect(call('act', { steps: [{ action: 'click', x: 60, y: 18 }] }, { approve })).rejects.toThrow(
      /^STALE_REF/,
    );
    expect(yes.questions.at(-1)).toMatch(/button "Pay" \[ref=\w+\] in "Pay Acme Ltd"$/);
    expect(bank.values('payee')).toEqual([]);
  });

  test('names what is given and where it goes, and sends nothing once the row has changed', async () => {
    const [yes, no] = [person('allowed'), person('rejected')];
    const { call, pageId } = await open(bank.url('/desk'), yes);
    writeFileSync(join(tools.workspace, 'payroll.csv'), '');
    for (const step of [
      { action: 'upload', ref: 'text=Attach', paths: ['payroll.csv'] },
      { action: 'drag', ref: 'li', to: '#bin' },
    ])
      await expect(call('act', { steps: [step] }, no)).rejects.toThrow(/^BLOCKED/);
    await call('click', { ref: '#ask' }, yes);
    await call('dialog', { accept: true, text: '9000' }, yes);
    expect([...no.questions, yes.questions.at(-1)]).toEqual([
      expect.stringContaining('upload payroll.csv to button "Attach"'),
      expect.stringMatching(/drop on .*Trash.*Invoice 7/),
      expect.stringContaining('"Amount?" with "9000"'),
    ]);
    const { session } = tools.session.page(pageId).driver;
    const approve = () =>
      session.send('Runtime.evaluate', { expression: `units.textContent = '30 units'` }).then(() => 'allowed');
    await expect(call('click', { ref: '#order' }, { approve })).rejects.toThrow(/^STALE_REF.*30 units/);
    expect([bank.values('ordered'), bank.values('dropped')]).toEqual([[], []]);
  });

  test('shows a dsb script whole, and asks before a file is fetched for an upload', async () => {
    const { call } = tools.newSession(person('allowed'));
    await call('dsb_navigate', { url: bank.url() });
    const no = person('rejected');
    const body = `/* ${'.'.repeat(1000)} */ rec('script')`;
    await call('dsb_command', { method: 'execute_js', params: { body } }, no).catch(() => {});
    const upload = { selector: 'input', url: bank.url('/statement') };
    await call('dsb_command', { method: 'upload_file', params: upload }, no).catch(() => {});
    expect(no.questions).toEqual([expect.stringContaining(body), expect.stringContaining('/statement')]);
    expect([bank.values('script'), bank.hits('/statement')]).toEqual([[], []]);
  });

  test('asks when a snippet gets there by itself, once', async () => {
    const before = bank.values('pay').length;
    const code = `await page.evaluate((url) => { location = url }, '${bank.url()}'); await page.waitForURL('${bank.url()}'); await page.click('button')`;
    await expect((await open(site.url('/plain'))).call('run_code', { code }, person('rejected'))).rejects.toThrow(
      /^BLOCKED/,
    );
    const yes = person('allowed');
    await (await open(site.url('/plain'))).call('run_code', { code }, yes);
    expect(yes.questions).toEqual([expect.stringContaining(code)]);
    await expect.poll(() => bank.values('pay')).toHaveLength(before + 1);
  });
});
