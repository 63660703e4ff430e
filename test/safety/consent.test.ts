// Secrets and approvals, on real pages.
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { startSite } from '../support/site.ts';
import { refIn, startTools } from '../support/tools.ts';

const VALUE = 'Tr0ub4dor & "3"/<é>*_';
const TRACE = /Tr0ub4dor/i;

let site, bank, tools;
beforeAll(async () => {
  bank = await startSite({
    '/': `<button onclick="rec('pay')">Pay</button><input aria-label="Amount" oninput="rec('amount', this.value)">`,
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
  });
  vi.stubEnv('TEST_WORD', VALUE);
  tools = await startTools({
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
  return { changes, call: (name, input, caller) => tools.call(`browser_${name}`, { pageId, ...input }, caller) };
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
