// One suite for the built-in service, reached directly and through `serve`, on a real Chromium.
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { closedOrigin, startSite } from '../support/site.ts';
import { indexIn, PIXEL, pages } from './pages.ts';
import { shorthands, startDsb } from './support.ts';

describe.each(['built-in', 'serve'])('%s', (way) => {
  let site;
  let dsb;
  beforeAll(async () => {
    site = await startSite(pages);
    dsb = await startDsb(way);
  });
  afterAll(async () => {
    await dsb.stop();
    site.close();
  });
  const state = (input) => dsb.call('dsb_state', input);
  async function open(path) {
    expect(await dsb.call('dsb_navigate', { url: site.url(path) })).toMatchObject({ ok: true, data: { status: 200 } });
    return state();
  }
  const recorded = (name, values) => expect.poll(() => site.values(name), { timeout: 10_000 }).toEqual(values);
  const codeOf = async (reply) => (await reply).data.errorCode;
  const js = async (body, rest) => (await dsb.run('execute_js', { body, ...rest })).result;

  test('opens a page, reads its state and title, closes, and starts again', async () => {
    const { data } = await open('/shop');
    expect(data.text.split('\n')).toEqual([
      '[0]<a >Pricing/>',
      '\tSearch',
      "\t[1]<input type='text' name='q' value='tea'/>",
      "\t[2]<input type='password' name='pw' value='[redacted]' aria-label='Password'/>",
      "\t[3]<select name='size' value='s' aria-label='Size' selected-text='Small'>Small | Large/>",
      '\tGift',
      "\t[4]<input type='checkbox' checked='false' name='gift' value='on'/>",
      "\t[5]<button type='submit'>Order/>",
      "<button disabled='true'>Locked/>",
      "[6]<input value='x' readonly='true'/>",
      '(0)<a >Forged/>',
    ]);
    expect(data).toMatchObject({
      tabs: [{ index: 0, url: site.url('/shop'), title: '茶 shop', current: true }],
      pixels_above: 0,
    });
    expect(data).not.toHaveProperty('elements');
    const whole = await state({ viewportExpansion: -1, includeElements: true, maxElements: 1 });
    expect(whole.data.text).toContain('The very end');
    expect(whole.data).toMatchObject({
      elements: [{ index: 0, tag: 'a', href: '/second', xpath: '/html[1]/body[1]/a[1]' }],
      elementsTruncated: true,
    });
    expect((await dsb.call('dsb_title')).data.title).toBe('茶 shop');
    expect((await dsb.call('dsb_start')).data.reused).toBe(true);
    expect((await dsb.call('dsb_health')).data).toMatchObject({
      name: 'playwright-server',
      taskCount: 1,
      task: { state: 'ready' },
    });
    expect((await dsb.call('dsb_close')).data.closed).toBe(true);
    expect((await dsb.call('dsb_health')).data.taskCount).toBe(0);
    expect((await state()).data).toMatchObject({ pageAppearsBlank: true, tabs: [{ url: 'about:blank' }] });
  });

  test('fills a form in every way, and sends it once', async () => {
    await open('/shop');
    await dsb.call('dsb_input', { index: 1, text: '' });
    expect((await dsb.run('get_element_value', { index: 1 })).value).toBe('');
    await dsb.call('dsb_input', { selector: '[name=q]', text: 'x', mode: 'type' });
    await dsb.run('input_text_by_label', { label: 'search', text: '绿 "tea"' });
    await dsb.run('type_text', { index: 1, text: '!' });
    expect((await dsb.run('get_dropdown_options', { index: 3 })).options).toEqual(['Small', 'Large']);
    await dsb.run('select_dropdown_option', { index: 3, text: 'Large' });
    await dsb.run('check_element_by_index', { index: 4 });
    await dsb.run('uncheck_element_by_index', { index: 4 });
    expect((await dsb.run('is_checked', { index: '4' })).checked).toBe(false);
    const form = await dsb.run('get_form_state', { selector: 'form' });
    expect(form.fields.map(({ label, value }) => `${label}=${value}`)).toEqual([
      'Search=绿 "tea"!',
      'Password=[redacted]',
      'Size=l',
      'Gift=on',
    ]);
    const clicked = await dsb.run('click_element_by_role', { role: 'button', name: 'Order' });
    expect(clicked).toMatchObject({ tag: 'button', text: 'Order', changed: true, title: 'Thanks' });
    expect(site.hits('/order')).toEqual([`POST ${new URLSearchParams({ q: '绿 "tea"!', pw: 'hunter2', size: 'l' })}`]);
    expect((await dsb.attempt('reload')).data.reason).toBe('BLOCKED');
  });

  test('reads elements, and never a password', async () => {
    await open('/shop');
    expect((await dsb.run('get_element_text', { selector: 'xpath=//a' })).text).toBe('Pricing');
    expect((await dsb.run('get_element_text', { selector: 'button >> nth=1' })).text).toBe('Locked');
    expect((await dsb.run('get_element_attribute', { index: 0, name: 'href' })).value).toBe('/second');
    expect(await dsb.run('get_element_count', { selector: 'button', extra: 1 })).toEqual({
      count: 3,
      unknownParams: ['extra'],
    });
    expect(await dsb.run('is_visible', { selector: '#absent' })).toEqual({ visible: false });
    expect(await dsb.run('is_enabled', { selector: 'text=Locked' })).toEqual({ enabled: false });
    expect((await dsb.run('get_element_box', { index: 0 })).x).toBe(8);
    expect((await dsb.run('get_interactive_map')).elements).toHaveLength(7);
    const readings = [
      await dsb.run('get_element_html', { selector: 'form' }),
      await dsb.run('get_element_value', { index: 2 }),
      await dsb.run('get_element_attribute', { index: 2, name: 'value' }),
    ];
    for (const reading of readings) expect(JSON.stringify(reading)).toMatch(/^(?!.*hunter2).*\[redacted\]/);
  });

  test('a failure is a value with the code of the protocol', async () => {
    await open('/shop');
    expect(await dsb.call('dsb_click', { selector: '#absent' })).toMatchObject({
      ok: false,
      code: 0,
      data: { errorCode: 'ELEMENT_NOT_FOUND', retryable: false },
    });
    expect((await dsb.call('dsb_click', { index: 99 })).data).toMatchObject({
      errorCode: 'STALE_ELEMENT',
      retryAfterMs: 300,
    });
    expect(await codeOf(dsb.call('dsb_click', { selector: 'input' }))).toBe('AMBIGUOUS_LOCATOR');
    expect(await codeOf(dsb.call('dsb_input', { selector: '#fixed', text: 'y' }))).toBe('ELEMENT_READ_ONLY');
    expect(await codeOf(dsb.call('dsb_input', { index: 0, text: 'y' }))).toBe('ELEMENT_NOT_EDITABLE');
    for (const [selector, name] of [
      ['role=button', 'role='],
      ['a:has-text("x")', ':has-text()'],
      ['form >> input', '>>'],
    ]) {
      expect((await dsb.call('dsb_click', { selector })).msg).toContain(`Selectors with ${name} are not supported`);
    }
    expect((await dsb.attempt('ocr_image')).msg).toMatch(/^ocr_image is not supported/);
    expect(await dsb.attempt('switch_tab')).toMatchObject({
      msg: /pageIndex is required/,
      data: { invalidArgument: true },
    });
    expect(await codeOf(dsb.call('dsb_navigate', { url: await closedOrigin() }))).toBe('NETWORK_ERROR');
  });

  test('an index stays with its element, or is stale', async () => {
    const before = await open('/list');
    const data = await dsb.run('click_element_by_text', { text: 'More' });
    expect(data.changes).toBe('- button "Undo" [index=3]');
    await dsb.call('dsb_click', { index: 3 });
    await recorded('undo', [true]);
    expect(indexIn(await state(), 'Delete')).toBe(indexIn(before, 'Delete'));
    await dsb.run('diff_dom_text');
    await dsb.call('dsb_click', { index: 0 });
    expect(await dsb.run('diff_dom_text')).toMatchObject({ added: [], removed: ['Ada', '\t[0]<button >Delete/>'] });
    expect(await codeOf(dsb.call('dsb_click', { index: 0 }))).toBe('STALE_ELEMENT');
    await dsb.run('reload');
    expect(await codeOf(dsb.call('dsb_click', { index: 1 }))).toBe('STALE_ELEMENT');
    await recorded('deleted', ['Ada']);
  });

  test('frames share one index space', async () => {
    const near = await open('/frames');
    expect(near.data.text).toContain(`--- frame[1] ${site.url('/second')} elements=1 index=0..0 ---`);
    expect(near.data.frameHint).toContain('includeFrames');
    await dsb.call('dsb_click', { index: indexIn(await state({ includeFrames: true }), 'Far away') });
    await dsb.call('dsb_click', { selector: 'button', frame: 'far' });
    await recorded('far', [true, true]);
    expect((await dsb.run('list_frames')).frames.map(({ name, elementCount }) => [name, elementCount])).toEqual([
      ['', 0],
      ['near', 1],
      ['far', 1],
    ]);
    expect(await js('location.origin', { frame: 2 })).toBe(site.other);
  });

  test('a role or a label is found in a frame, unless several have it', async () => {
    await open('/embedded');
    await dsb.run('input_text_by_label', { label: 'Card', text: '4242' });
    await dsb.run('click_element_by_role', { role: 'button', name: 'Pay' });
    await recorded('card', ['4242']);
    await recorded('paid', [true]);
    expect(await codeOf(dsb.attempt('click_element_by_role', { role: 'link' }))).toBe('ELEMENT_NOT_FOUND');
    await open('/twice');
    expect(await codeOf(dsb.attempt('click_element_by_role', { role: 'button' }))).toBe('AMBIGUOUS_LOCATOR');
  });

  test('text is read through shadow roots and slots', async () => {
    await open('/shadow');
    expect((await dsb.run('get_element_text', { selector: 'body' })).text).toBe('Before\nTotal 42 due\nAfter');
    expect((await dsb.run('find_text', { text: 'Total' })).matchCount).toBe(1);
  });

  test('scripts run once, in any of their forms', async () => {
    await open('/second');
    for (const body of [
      'document.title',
      'return document.title;',
      'async () => document.title;',
      'const t = document.title; t // end',
      'const t = await document.title; return t',
    ]) {
      expect((await dsb.call('dsb_evaluate', { body })).data.result).toBe('Second');
    }
    const vars = { who: `O'Neil"); rec('injected'); ("{{n}}`, n: 2 };
    expect(await js("['{{who}}', {{n}}]", { vars })).toEqual([vars.who, 2]);
    expect((await dsb.attempt('execute_js', { body: "rec('ran'); throw new SyntaxError('mine')" })).msg).toContain(
      'mine',
    );
    await recorded('ran', [true]);
    expect((await dsb.attempt('execute_js', { body: 'window' })).msg).toContain('The script ran, but');
    expect(
      (await dsb.finish(await dsb.call('dsb_evaluate', { body: '6 * 7', asJob: true }))).data.results[0].data.result,
    ).toBe(42);
  });

  test('dialogs are accepted unless the task says otherwise', async () => {
    await open('/dialogs');
    expect((await dsb.call('dsb_click', { selector: '#ask' })).data.dialog).toEqual({
      type: 'confirm',
      message: 'Sure?',
    });
    expect(await js("prompt('Name?', 'Ada')")).toBe('Ada');
    await dsb.run('set_dialog_behavior', { dismiss: true });
    await dsb.call('dsb_click', { selector: '#ask' });
    await recorded('answer', [true, false]);
    await dsb.call('dsb_click', { selector: '#later' });
    await expect.poll(async () => (await dsb.call('dsb_title')).data.title, { timeout: 10_000 }).toBe('after');
    expect((await dsb.run('get_dialog', { consume: true })).dialog).toMatchObject({
      type: 'alert',
      message: 'Late',
      seq: 4,
    });
    expect(await dsb.run('clear_dialog')).toEqual({ cleared: false });
  });

  test("tabs and history are the task's own", async () => {
    await open('/article');
    await open('/popup');
    expect((await dsb.run('go_back')).title).toBe('Article');
    await dsb.run('go_forward');
    expect((await dsb.call('dsb_click', { selector: '#open' })).data.pageIndex).toBe(1);
    await dsb.run('wait_for_text', { text: 'Other' });
    expect((await dsb.run('new_tab', { url: site.url('/article') })).pageIndex).toBe(2);
    const other = dsb.newSession();
    expect((await shorthands(other).run('get_tabs')).tabs).toEqual([]);
    await other.end();
    expect((await dsb.run('switch_tab_by_url', { url: '/second' })).pageIndex).toBe(1);
    await dsb.run('bring_to_front', { pageIndex: 2 });
    await dsb.run('close_tab', { pageIndex: 1 });
    expect((await dsb.run('get_url')).url).toBe(site.url('/popup'));
    await dsb.run('switch_tab', { pageIndex: 1 });
    expect(await dsb.run('close_other_tabs')).toMatchObject({ closed: 1, remaining: 1, title: 'Article' });
  });

  test('an action meant for a tab that has closed lands on no other', async () => {
    await open('/second');
    await js("void (window.child = open('/second'))");
    await dsb.run('switch_tab', { pageIndex: 1 });
    await js("void setInterval(() => fetch('/may-close').then(({ ok }) => ok && close()), 100)");
    site.pages['/may-close'] = 'yes';
    onTestFinished(() => void delete site.pages['/may-close']);
    await expect.poll(async () => (await dsb.run('get_tabs')).tabs.length, { timeout: 10_000 }).toBe(1);
    expect((await dsb.call('dsb_click', { selector: 'button' })).data.reason).toBe('PAGE_CLOSED');
    await state();
    await dsb.call('dsb_click', { selector: 'button' });
    await recorded('second', [true]);
  });

  test('extracts text, tables and pictures', async () => {
    await open('/article');
    const { markdown, links } = await dsb.run('extract_markdown', { includeLinks: true });
    expect(markdown).toContain('| Black | 3.20 |');
    expect(links).toEqual([{ text: 'prices', href: site.url('/second') }]);
    expect((await dsb.run('extract_structured_data')).text).toContain('see prices.');
    expect((await dsb.run('find_text', { text: '\\d\\.\\d+', regex: true })).matches.map(({ match }) => match)).toEqual(
      ['4.50', '3.20'],
    );
    expect((await dsb.run('list_tables')).tables).toMatchObject([{ selector: 'table >> nth=0', rows: 2, cols: 2 }]);
    expect(readFileSync((await dsb.run('download_image', { selector: 'img' })).path)).toEqual(PIXEL);
    const shot = await dsb.call('dsb_screenshot', { selector: 'img', view: true });
    expect(readFileSync(shot.viewPath).readUInt32BE(16)).toBe(20);
    expect(shot.data).not.toHaveProperty('base64');
    const asked = join(dsb.workspace, 'page.pdf');
    const { path } = await dsb.run('pdf', { path: asked });
    expect(path).not.toBe(asked);
    expect(readFileSync(path, 'latin1')).toMatch(/^%PDF/);
  });

  test('uploads come from the workspace only', async () => {
    await open('/upload');
    writeFileSync(join(dsb.workspace, '笔记.txt'), 'inside');
    writeFileSync(join(dsb.root, 'private.txt'), 'outside');
    symlinkSync(join(dsb.root, 'private.txt'), join(dsb.workspace, 'link.txt'));
    for (const path of ['../private.txt', 'link.txt']) {
      const refusal = await dsb.attempt('upload_file', { selector: 'input', path }).then(
        ({ msg }) => msg,
        ({ message }) => message,
      );
      expect(refusal).toMatch(/outside the workspace/);
    }
    expect((await dsb.call('dsb_upload', { selector: 'input', localPath: '笔记.txt' })).data).toMatchObject({
      filename: '笔记.txt',
      size: 6,
    });
    await dsb.run('upload_file', { selector: 'input', filename: '../a.txt', contentBase64: 'aGk=' });
    await dsb.run('upload_file', { selector: 'input', url: site.url('/api') });
    await recorded('file', ['笔记.txt:inside', 'a.txt:hi', 'api:Arrived']);
  });

  test('drives the keyboard and the mouse', async () => {
    await open('/devices');
    await dsb.run('key_down', { keys: 'Shift' });
    await dsb.run('mouse_click', { x: 20, y: 20 });
    await dsb.run('key_up', { keys: 'Shift' });
    expect((await dsb.run('send_keys', { keys: 'hi' })).mode).toBe('type');
    expect(await dsb.run('send_keys', { keys: 'ctrl+e' })).toMatchObject({ mode: 'press', focused: 'input' });
    expect((await dsb.attempt('send_keys', { keys: 'Ctrl+Nope' })).msg).toContain('is not a key');
    for (const [method, params] of [
      ['mouse_move', { x: 300, y: 9 }],
      ['mouse_down'],
      ['mouse_move', { x: 320, y: 9 }],
      ['mouse_up'],
    ])
      await dsb.run(method, params);
    await recorded('key', ['Shift', 'h', 'i', '^Control', '^e']);
    await recorded('mouse', ['mousedown,20,true', 'mouseup,20,true', 'mousedown,300,false', 'mouseup,320,false']);
    await dsb.run('scroll', { numPages: 1, down: true });
    expect((await state()).data.pixels_above).toBe(720);
    await dsb.run('mouse_wheel', { deltaY: -20 });
    await dsb.run('wait_for_function', { expression: 'scrollY === 700' });
    await open('/shop');
    await dsb.run('scroll_to_text', { text: 'very end' });
    expect((await state()).data.text).toBe('The very end');
  });

  test('hovers, focuses, double-clicks and drags', async () => {
    const page = await open('/hover');
    await dsb.run('focus_element_by_index', { index: 0 });
    await recorded('focus', [true]);
    await dsb.run('hover_element_by_index', { index: 0 });
    await recorded('hover', [true]);
    await dsb.run('hover_and_click', { index: 0, hoverDelayMs: 1 });
    await dsb.run('mouse_click_by_selector', { selector: 'button' });
    await recorded('hit', [true, true]);
    await dsb.run('double_click_element_by_index', { index: 0 });
    await recorded('double', [true]);
    await dsb.run('drag_element_by_index', { index: indexIn(page, 'Card'), targetIndex: indexIn(page, 'Bin') });
    await recorded('drop', ['card']);
  });

  test('waits, and shows the console and the network', async () => {
    await open('/late');
    await dsb.run('wait_for_element', { selector: '.ready' });
    await dsb.run('wait_for_url', { url: '**/late#done' });
    await dsb.run('wait_for_load');
    await dsb.run('wait_for_count', { selector: 'p', equals: 1 });
    await dsb.run('wait_for_idle', { quietMs: 20, text: 'Arrived' });
    expect((await dsb.run('wait_for_stable', { quietMs: 20 })).text).toBe('Arrived');
    expect(await codeOf(dsb.attempt('wait_for_text', { text: 'Never', timeoutSeconds: 0.05 }))).toBe('ACTION_TIMEOUT');
    expect(await dsb.run('wait_for_response', { urlPattern: '/api' })).toMatchObject({
      status: 200,
      body: 'Arrived',
      fromLookBack: true,
    });
    const { requests } = await dsb.run('get_requests', { filter: '/api', resourceType: 'fetch', limit: 1 });
    expect((await dsb.run('get_response_body', { requestId: requests[0].requestId })).body).toBe('Arrived');
    expect((await dsb.run('get_page_snapshot', { includeConsole: true })).errors.at(-1)).toContain('oops');
    await dsb.run('clear_console_logs');
    expect(await dsb.run('get_console_logs')).toEqual({ logs: [], errors: [] });
  });

  test('routes, storage and emulation', async () => {
    await open('/login');
    const api = "fetch('/api').then((r) => r.text(), () => 'failed')";
    await dsb.run('route', { urlPattern: '**/api', action: 'mock', body: 'Mocked' });
    expect(await js(api)).toBe('Mocked');
    await dsb.run('route', { urlPattern: '**/api', action: 'abort' });
    expect(await js(api)).toBe('failed');
    await dsb.run('unroute');
    await dsb.run('set_headers', { headersJson: '{"X-Team":"tea"}' });
    expect(await js(api)).toBe('Arrived');
    expect(site.values('header').at(-1)).toBe('tea');
    await dsb.run('set_cookie', { name: 'lang', value: 'zh' });
    expect((await dsb.run('get_cookies')).cookies.map(({ name, value }) => `${name}=${value}`).sort()).toEqual([
      'lang=zh',
      'sid=[redacted]',
    ]);
    expect(await dsb.run('clear_cookies')).toEqual({ count: 2 });
    await dsb.run('set_local_storage', { key: 'k', value: 'v' });
    expect(await dsb.run('get_local_storage', { key: 'k' })).toEqual({ value: 'v' });
    await dsb.run('clear_local_storage');
    expect(await dsb.run('get_local_storage')).toEqual({ value: '{}' });
    await dsb.run('set_viewport', { width: 500, height: 400 });
    await dsb.run('set_media', { colorScheme: 'dark' });
    await dsb.run('set_geolocation', { latitude: 12, longitude: 34 });
    await dsb.run('go_to_url', { url: `${site.other}/second` });
    await dsb.run('set_offline', { offline: true });
    const latitude =
      'await new Promise((done, fail) => navigator.geolocation.getCurrentPosition((p) => done(p.coords.latitude), (e) => fail(e.message)))';
    expect(
      await js(`[innerWidth, matchMedia('(prefers-color-scheme: dark)').matches, navigator.onLine, ${latitude}]`),
    ).toEqual([500, true, false, 12]);
    await dsb.call('dsb_close');
  });

  test('a batch runs as a job, checks expectations and can be cancelled', async () => {
    const batch = (commands, rest) => dsb.call('dsb_batch', { commands, ...rest });
    const mark = (name) => ({ method: 'execute_js', params: { body: `rec('step', '${name}')` } });
    const failed = await dsb.finish(
      await batch([
        {
          method: 'go_to_url',
          params: { url: site.url('/list') },
          expect: { js: "document.querySelectorAll('li').length", equals: '2' },
        },
        { ...mark('a'), expect: { js: 'document.body.innerText', contains: 'Cy' } },
        mark('never'),
      ]),
    );
    expect(failed).toMatchObject({
      status: 'failed',
      ok: false,
      data: { count: 2, expectFailed: 1, stopReason: 'expectFailed' },
    });
    expect(failed.data.results.map(({ expectResult }) => expectResult.passed)).toEqual([true, false]);
    const lenient = await dsb.finish(
      await batch([{ method: 'click_element_by_index', params: { index: 77 } }, mark('b')], { stopOnError: false }),
    );
    expect(lenient.data).toMatchObject({ succeeded: 1, results: [{ error: { code: 'STALE_ELEMENT' } }, { ok: true }] });
    expect((await batch([mark('never'), { method: 'clik' }])).msg).toMatch(/^Step 1: There is no method/);
    const long = await batch([{ method: 'wait', params: { seconds: 200 } }, mark('never')]);
    await expect(state()).rejects.toThrow(/^JOB_RUNNING/);
    await dsb.call('dsb_job', { jobId: long.data.jobId, cancel: true });
    expect((await dsb.finish(long)).status).toBe('cancelled');
    await recorded('step', ['a', 'b']);
    expect((await dsb.attempt('get_title', { expect: { js: '1', truthy: false } })).data.expectResult.passed).toBe(
      false,
    );
  });

  test('after a cancelled action, only reading the state lets the next one through', async () => {
    await open('/second');
    const cancel = new AbortController();
    const hung = dsb.call(
      'dsb_evaluate',
      { body: "rec('began'); await new Promise(() => {})" },
      { signal: cancel.signal },
    );
    await recorded('began', [true]);
    cancel.abort();
    await expect(hung).rejects.toThrow(/^OUTCOME_UNKNOWN/);
    expect((await dsb.call('dsb_title')).ok).toBe(true);
    await expect(js("rec('next')")).rejects.toThrow(/was not sent/);
    await state();
    await js("rec('next')");
    await recorded('next', [true]);
  });

  test('after an action that crashed the page, the task can load it again and go on', async () => {
    await open('/second');
    const crashing = dsb.attempt('execute_js', { body: "rec('crashing'); await new Promise(() => {})" });
    await recorded('crashing', [true]);
    const { driver } = dsb.browserRuntime.sessions.flatMap(({ pages }) => pages).at(-1);
    driver.session.send('Page.crash').catch(() => {});
    expect(await codeOf(crashing)).toBe('ACTION_UNCERTAIN');
    await expect(open('/second')).rejects.toThrow(/was not sent/);
    expect(await state()).toMatchObject({ ok: false, msg: expect.stringContaining('go_to_url') });
    expect((await dsb.attempt('execute_js', { body: '1' })).data.reason).toBe('PAGE_CRASHED');
    expect((await open('/second')).ok).toBe(true);
    expect(await js('1 + 1')).toBe(2);
    await recorded('crashing', [true]);
  });

  test('lists the methods that it has', async () => {
    const { methods } = (await dsb.call('dsb_methods')).data;
    expect(methods).toContain('wait_for_stable');
    expect(methods.filter((name) => /ocr|recipe|modal|^start$/.test(name))).toEqual([]);
    expect((await dsb.call('dsb_methods', { filter: 'Cookie' })).data).toEqual({
      count: 3,
      methods: ['clear_cookies', 'get_cookies', 'set_cookie'],
    });
  });
});
