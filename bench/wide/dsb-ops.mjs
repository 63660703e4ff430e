// The core methods of the dsb protocol, and the dsb_* tools that stand for none of them.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { UPLOAD } from './subject.mjs';

const clickBy = (method, paramsFor) => async (on) => {
  await on.time(method, await paramsFor(on));
  await on.saw('click button');
};

const inputBy = (method, paramsFor) => async (on) => {
  const text = on.newWord();
  await on.time(method, { ...(await paramsFor(on)), text });
  await on.expect('part("name").value', text);
};

const tick = (method, checked) => async (on) => {
  await on.ask(`part("box").checked = ${!checked}`);
  await on.time(method, await on.index('box'));
  await on.expect('part("box").checked', checked);
};

/** A read of one of the probe's parts, whose result must be `wanted`. */
const reads = (method, part, field, wanted, params) => async (on) =>
  assert.deepEqual((await on.time(method, { ...(await on.index(part)), ...params }))[field], wanted);

/** Starts a job of one click, and resolves to its id. */
async function startJob(on) {
  const [method, params] = ['click_element_by_selector', on.selector('button')];
  const started = on.host.post
    ? on.send('commands', { commands: [{ [method]: params }], async: true })
    : on.tool('dsb_batch', { commands: [{ method, params }] });
  return (await started).jobId;
}

async function finishJob(on, jobId) {
  // In DSH the reply needs no I/O, so without a pause the job would never get a turn.
  while ((await on.send('get_job', { jobId })).status === 'running') await sleep(1);
}

async function raiseDialog(on) {
  await on.send('click_element_by_index', await on.index('ask'));
}

/** Runs `work` while a second, blank tab is the current one. */
async function withSecondTab(on, work) {
  await on.send('new_tab');
  try {
    await work();
  } finally {
    if ((await on.send('get_tabs')).tabs.length > 1) await on.send('close_tab', { pageIndex: 1 });
  }
}

/** Calls whose cost need not grow with the page. */
const LOCAL = {
  click_element_by_index: clickBy('click_element_by_index', (on) => on.index('button')),
  click_element_by_selector: clickBy('click_element_by_selector', (on) => on.selector('button')),
  click_element_by_text: clickBy('click_element_by_text', () => ({ text: 'Probe button' })),
  click_element_by_role: clickBy('click_element_by_role', () => ({ role: 'button', name: 'Probe button' })),
  async double_click_element_by_index(on) {
    await on.time('double_click_element_by_index', await on.index('button'));
    await on.saw('dblclick button');
  },
  check_element_by_index: tick('check_element_by_index', true),
  uncheck_element_by_index: tick('uncheck_element_by_index', false),
  async hover_element_by_index(on) {
    const part = (await on.ask('part("source").matches(":hover")')) ? 'target' : 'source';
    await on.time('hover_element_by_index', await on.index(part));
    await on.expect(`part("${part}").matches(":hover")`, true);
  },
  async focus_element_by_index(on) {
    await on.ask('part("name").blur()');
    await on.time('focus_element_by_index', await on.index('name'));
    await on.expect('part("name").getRootNode().activeElement.id', 'probe-name');
  },
  input_text: inputBy('input_text', (on) => on.index('name')),
  input_text_by_selector: inputBy('input_text_by_selector', (on) => on.selector('name')),
  input_text_by_label: inputBy('input_text_by_label', () => ({ label: 'Probe name' })),
  async type_text(on) {
    await on.time('type_text', { ...(await on.index('name')), text: 'Ada Moreno' });
    await on.saw('input name', 10);
  },
  async clear_text(on) {
    await on.ask('part("name").value = "Ada"');
    await on.time('clear_text', await on.index('name'));
    await on.expect('part("name").value', '');
  },
  async send_keys(on) {
    await on.send('focus_element_by_index', await on.index('name'));
    await on.time('send_keys', { keys: 'x' });
    await on.saw('input name');
  },
  async select_dropdown_option(on) {
    await on.ask('part("size").value = "Small"');
    await on.time('select_dropdown_option', { ...(await on.index('size')), text: 'Large' });
    await on.expect('part("size").value', 'Large');
  },
  async upload_file(on) {
    await on.ask('part("file").value = ""');
    const target = await on.index('file');
    await (on.host.post
      ? on.time('upload_file', { ...target, path: UPLOAD })
      : on.timed(() => on.tool('dsb_upload', { ...target, localPath: UPLOAD })));
    await on.expect('part("file").files[0]?.name', UPLOAD);
  },
  get_dropdown_options: reads('get_dropdown_options', 'size', 'options', ['Small', 'Large']),
  get_element_text: reads('get_element_text', 'button', 'text', 'Probe button'),
  get_element_html: reads('get_element_html', 'button', 'html', 'Probe button'),
  get_element_attribute: reads('get_element_attribute', 'button', 'value', 'probe-button', { name: 'id' }),
  is_visible: reads('is_visible', 'button', 'visible', true),
  is_enabled: reads('is_enabled', 'button', 'enabled', true),
  async is_checked(on) {
    await reads('is_checked', 'box', 'checked', await on.ask('part("box").checked = !part("box").checked'))(on);
  },
  async get_element_value(on) {
    await reads('get_element_value', 'name', 'value', await on.ask(`part("name").value = '${on.newWord()}'`))(on);
  },
  async get_element_count(on) {
    assert.equal((await on.time('get_element_count', on.selector('button'))).count, 1);
  },
  get_url: async (on) => assert.equal((await on.time('get_url')).url, on.visit.url),
  get_title: async (on) => assert.equal((await on.time('get_title')).title, await on.ask('document.title', 'top')),
  get_tabs: async (on) => assert.equal((await on.time('get_tabs')).tabs[0].url, on.visit.url),
  async execute_js(on) {
    const word = await on.ask(`window.word = '${on.newWord()}'`, 'top');
    assert.equal((await on.time('execute_js', { body: 'window.word' })).result, word);
  },
  wait: async (on) => assert.equal((await on.time('wait', { seconds: 0 })).waitedMs, 0),
  wait_for_element: async (on) => assert.ok((await on.time('wait_for_element', on.selector('button'))).found),
  async wait_for_text(on) {
    const text = await on.ask(`part("count").textContent = '${on.newWord()}'`);
    assert.equal((await on.time('wait_for_text', { text })).url, on.visit.url);
  },
  wait_for_url: async (on) =>
    assert.equal((await on.time('wait_for_url', { url: `**/${on.page}*` })).url, on.visit.url),
  wait_for_load: async (on) => assert.equal((await on.time('wait_for_load')).state, 'load'),
  async wait_for_function(on) {
    const word = await on.ask(`window.word = '${on.newWord()}'`, 'top');
    assert.equal((await on.time('wait_for_function', { expression: 'window.word' })).result, word);
  },
  async set_dialog_behavior(on) {
    await on.time('set_dialog_behavior', { dismiss: true });
    await raiseDialog(on);
    await on.saw('answer false');
  },
  async get_dialog(on) {
    await raiseDialog(on);
    assert.equal((await on.time('get_dialog', { consume: true })).dialog.message, 'Go on?');
  },
  async get_console_logs(on) {
    const word = on.newWord();
    await on.ask(`console.log('${word}')`);
    await on.logged(word, async () => (await on.time('get_console_logs')).logs);
  },
  screenshot: async (on) => on.holdsFile((await on.time('screenshot')).path, 'PNG'),
  async commands(on) {
    await on.timed(async () => finishJob(on, await startJob(on)));
    await on.saw('click button');
  },
  async get_job(on) {
    const jobId = await startJob(on);
    await finishJob(on, jobId);
    assert.equal((await on.time('get_job', { jobId })).status, 'done');
  },
  list_methods: async (on) => assert.ok((await on.time('list_methods')).methods.includes('get_url')),
  async scroll_to_text(on) {
    await on.ask('scrollTo({ top: 1e6, behavior: "instant" })', 'top');
    await on.time('scroll_to_text', { text: 'Bench probe' });
    await on.expect('scrollY + innerHeight < document.documentElement.scrollHeight - 1', true, 'top');
  },
  async scroll(on) {
    await on.ask('scrollTo({ top: 0, behavior: "instant" })', 'top');
    await on.time('scroll', { down: true, numPages: 1 });
    await on.expect('scrollY > 0', true, 'top');
  },
  async new_tab(on) {
    assert.equal((await on.time('new_tab')).pageIndex, 1);
    await on.send('close_tab', { pageIndex: 1 });
  },
  switch_tab: (on) =>
    withSecondTab(on, async () => {
      await on.time('switch_tab', { pageIndex: 0 });
      assert.equal((await on.send('get_url')).url, on.visit.url);
    }),
  close_tab: (on) =>
    withSecondTab(on, async () => assert.equal((await on.time('close_tab', { pageIndex: 1 })).tabs.length, 1)),
  async dsb_health(on) {
    assert.equal((await on.timed(() => on.tool('dsb_health'))).tasks.length, 1);
  },
  async dsb_backend(on) {
    assert.equal((await on.timed(() => on.tool('dsb_backend', { action: 'status' }))).state, 'built-in');
  },
};

/** Reading the state numbers the elements anew. */
function renumbering(on, method, params) {
  on.listing = undefined;
  return on.time(method, params);
}

/** Calls that read or load the whole page. Those that leave it come last. */
const WHOLE = {
  async get_browser_state(on) {
    await on.ask('part("button").scrollIntoView({ block: "center", behavior: "instant" })');
    assert.match((await renumbering(on, 'get_browser_state', { includeFrames: true })).text, /Probe button/);
  },
  async 'get_browser_state.all'(on) {
    on.holdsAll((await renumbering(on, 'get_browser_state', { viewportExpansion: -1, includeFrames: true })).text);
  },
  async list_frames(on) {
    assert.equal((await renumbering(on, 'list_frames')).count, 1 + (await on.ask('frames.length', 'top')));
  },
  async extract_markdown(on) {
    on.holdsAll((await on.time('extract_markdown', { maxChars: 1_000_000 })).markdown);
  },
  async extract_structured_data(on) {
    const { text, truncated } = await on.time('extract_structured_data');
    if (truncated) assert.ok(text.length > 10_000, 'too little text');
    else on.holdsAll(text);
  },
  find_text: async (on) =>
    assert.equal((await on.time('find_text', { text: 'Probe cell', ...on.scope })).matchCount, 1),
  async get_form_state(on) {
    const word = await on.ask(`part("name").value = '${on.newWord()}'`);
    const { fields } = await on.time('get_form_state', on.scope);
    assert.ok(
      fields.some(({ value }) => value === word),
      'the field is missing',
    );
  },
  go_to_url: (on) => on.goOn(({ url }) => on.time('go_to_url', { url })),
  go_back: (on) => on.goBack(() => on.time('go_back')),
  go_forward: (on) => on.goForward(() => on.time('go_forward')),
  reload: (on) => on.travel(on.visit, () => on.time('reload')),
};

export const DSB_OPS = { local: LOCAL, whole: WHOLE, last: {}, opening: 'start', closing: 'close' };
