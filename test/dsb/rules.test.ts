// The safety rules, as the built-in service keeps them.
import { readdirSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startSite } from '../support/site.ts';
import { pages } from './pages.ts';
import { startDsb } from './support.ts';

const SECRET = "s3cr<e>t'&value";
let site;
let bank;
let blocked;
let dsb;
beforeAll(async () => {
  [site, bank, blocked] = await Promise.all([startSite({ ...pages }), startSite(pages), startSite(pages)]);
  process.env.DSB_TEST_SECRET = SECRET;
  dsb = await startDsb('built-in', {
    toolset: 'both',
    maxTextChars: 1000,
    confirmOrigins: [bank.origin],
    blockedOrigins: [blocked.origin],
    secrets: { PIN: { origins: [site.origin], env: 'DSB_TEST_SECRET' } },
  });
});
afterAll(async () => {
  await dsb.stop();
  for (const server of [site, bank, blocked]) server.close();
});

test('a blocked origin is not reached, not even while a route intercepts', async () => {
  await dsb.run('go_to_url', { url: site.url('/second') });
  await dsb.run('route', { urlPattern: '/unrelated', action: 'abort' });
  for (const method of ['go_to_url', 'new_tab', 'get_cookies']) {
    expect((await dsb.attempt(method, { url: blocked.url('/api') })).data.reason).toBe('BLOCKED');
  }
  await dsb.run('execute_js', { body: "fetch('{{url}}').catch(() => {})", vars: { url: blocked.url('/api') } });
  expect(blocked.hits('/api')).toEqual([]);
});

test('in confirmOrigins, nothing acts without approval', async () => {
  const asked = [];
  const approving = { approve: async (question) => asked.push(question) && 'allowed' };
  await dsb.call('dsb_navigate', { url: bank.url('/hover') }, approving);
  await dsb.call('dsb_state');
  const attempts = [
    ['click_element_by_index', { index: 0 }],
    ['execute_js', { body: "rec('hit')" }],
    ['wait_for_function', { expression: "rec('hit')" }],
    ['mouse_down', {}],
    ['key_down', { keys: 'Enter' }],
    ['focus_element_by_index', { index: 0 }],
    ['set_cookie', { name: 'a', value: 'b' }],
    ['clear_local_storage', {}],
    ['route', { urlPattern: '*', action: 'mock', body: '' }],
  ];
  for (const [method, params] of attempts)
    expect((await dsb.attempt(method, params)).data.reason, method).toBe('BLOCKED');
  expect((await dsb.attempt('get_title', { expect: { js: "rec('hit')" } })).data.expectResult.error).toContain(
    'approval',
  );
  const job = await dsb.call('dsb_evaluate', { body: "rec('hit')", asJob: true }, approving);
  expect((await dsb.finish(job)).data.results[0].msg).toContain('send the action by itself');
  await dsb.call('dsb_click', { index: 0 }, approving);
  await expect.poll(() => bank.values('hit')).toEqual([true]);
  expect(asked).toHaveLength(2);
  await dsb.call('dsb_close');
});

test('a secret is in no result and no saved state', async () => {
  await dsb.run('go_to_url', { url: site.url('/shop') });
  const [{ pageId }] = dsb.session.pages;
  await dsb.call('browser_fill', { pageId, ref: '[name=q]', secret: 'PIN' });
  await dsb.run('execute_js', { body: 'document.body.prepend(document.forms[0].q.value.repeat(60))' });
  const state = await dsb.call('dsb_state');
  const readings = [state, readFileSync(state.data.state_path, 'utf8')];
  for (const [method, params] of [
    ['get_form_state'],
    ['extract_markdown'],
    ['get_element_html', { selector: 'body' }],
    ['find_text', { text: 'cr' }],
    ['execute_js', { body: 'document.forms[0].q.value' }],
  ]) {
    readings.push(await dsb.run(method, params));
  }
  for (const reading of readings) expect(JSON.stringify(reading)).not.toContain('s3cr');
});

test('in read-only mode nothing is written in the workspace', async () => {
  site.pages['/download'] = '<a download="a.txt" href="/api">Save</a>';
  await dsb.run('go_to_url', { url: site.url('/download') });
  expect((await dsb.call('dsb_click', { selector: 'a' }, { readOnly: true })).data.changed).toBe(true);
  await dsb.call('dsb_command', { method: 'screenshot', params: { path: 'shot.png' } }, { readOnly: true });
  expect(readdirSync(dsb.workspace)).toEqual([]);
});

test('an action whose request is unanswered is not repeated, by a batch either', async () => {
  await dsb.run('go_to_url', { url: site.url('/slow') });
  const pay = { method: 'click_element_by_text', params: { text: 'Pay' } };
  const job = await dsb.finish(await dsb.call('dsb_batch', { commands: [pay, pay] }));
  expect(job.data).toMatchObject({ count: 1, stopReason: 'pending' });
  expect((await dsb.attempt(pay.method, pay.params)).data.reason).toBe('REQUEST_PENDING');
  expect(site.hits('/pay')).toEqual(['POST']);
});

test('a script that never yields is stopped, and the page works again', async () => {
  await dsb.run('go_to_url', { url: site.url('/second') });
  const { config } = dsb.runtime;
  const { timeoutMs } = config;
  config.timeoutMs = 2500;
  const { data } = await dsb.attempt('execute_js', { body: 'for (;;);' });
  config.timeoutMs = timeoutMs;
  expect(data).toMatchObject({ errorCode: 'EVAL_TIMEOUT', outcomeUnknown: true });
  await expect(dsb.call('dsb_click', { selector: 'button' })).rejects.toThrow(/was not sent/);
  await dsb.run('get_browser_state');
  expect((await dsb.run('execute_js', { body: '1' })).result).toBe(1);
});
