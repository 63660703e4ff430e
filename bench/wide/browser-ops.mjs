// The browser_* tools. Each operation times one call, and throws unless that call had its effect.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { UPLOAD } from './subject.mjs';

const wholeOf = (value, field) => (value.truncated ? readFileSync(value.snapshotPath, 'utf8') : value[field]);

async function openDialog(on, call) {
  const { dialog } = await call('browser_click', { ref: await on.ref('ask') });
  assert.equal(dialog?.type, 'confirm');
}

async function runCode(on, call) {
  const word = on.newWord();
  await on.ask(`window.word = '${word}'`, 'top');
  assert.equal((await call('browser_run_code', { code: 'return page.evaluate(() => window.word)' })).result, word);
  on.ranCode = true;
}

/** Calls whose cost need not grow with the page. */
const LOCAL = {
  async browser_click(on) {
    await on.sawPress((await on.time('browser_click', { ref: await on.ref('button') })).changes);
  },
  async browser_fill(on) {
    const text = on.newWord();
    await on.time('browser_fill', { ref: await on.ref('name'), text });
    await on.expect('part("name").value', text);
  },
  async 'browser_fill.select'(on) {
    await on.ask('part("size").value = "Small"');
    await on.time('browser_fill', { ref: await on.ref('size'), text: 'Large' });
    await on.expect('part("size").value', 'Large');
  },
  async browser_press(on) {
    await on.call('browser_click', { ref: await on.ref('name') });
    await on.time('browser_press', { key: 'x' });
    await on.saw('input name');
  },
  async 'browser_act.click'(on) {
    await on.sawPress((await on.step({ action: 'click', ref: await on.ref('button') })).changes);
  },
  async 'browser_act.fill'(on) {
    const text = on.newWord();
    await on.step({ action: 'fill', ref: await on.ref('name'), text });
    await on.expect('part("name").value', text);
  },
  async 'browser_act.press'(on) {
    await on.step({ action: 'press', ref: await on.ref('name'), key: 'x' });
    await on.saw('input name');
  },
  async 'browser_act.type'(on) {
    await on.step({ action: 'type', ref: await on.ref('name'), text: 'Ada Moreno' });
    await on.saw('input name', 10);
  },
  async 'browser_act.check'(on) {
    const checked = !(await on.ask('part("box").checked'));
    await on.step({ action: 'check', ref: await on.ref('box'), checked });
    await on.expect('part("box").checked', checked);
  },
  async 'browser_act.hover'(on) {
    const part = (await on.ask('part("source").matches(":hover")')) ? 'target' : 'source';
    await on.step({ action: 'hover', ref: await on.ref(part) });
    await on.expect(`part("${part}").matches(":hover")`, true);
  },
  async 'browser_act.drag'(on) {
    await on.step({ action: 'drag', ref: await on.ref('source'), to: await on.ref('target') });
    await on.saw('mousedown source');
    await on.saw('mouseup target');
  },
  async 'browser_act.upload'(on) {
    await on.ask('part("file").value = ""');
    await on.step({ action: 'upload', ref: await on.ref('file'), paths: [UPLOAD] });
    await on.expect('part("file").files[0]?.name', UPLOAD);
  },
  async 'browser_act.wait'(on) {
    const text = on.newWord();
    await on.ask(`part("count").textContent = '${text}'`);
    assert.equal((await on.step({ action: 'wait', text })).outcome, 'done');
  },
  async 'browser_click.dialog'(on) {
    await openDialog(on, on.time);
    await on.call('browser_dialog', { accept: false });
    await on.saw('answer false');
  },
  async browser_dialog(on) {
    await openDialog(on, on.call);
    await on.time('browser_dialog', { accept: true });
    await on.saw('answer true');
  },
  async browser_console(on) {
    const word = on.newWord();
    await on.ask(`console.log('${word}')`);
    await on.logged(word, async () => (await on.time('browser_console')).messages);
  },
  async browser_network(on) {
    const word = on.newWord();
    await on.ask(`fetch('/ping?${word}').then(response => response.text())`);
    await on.logged(word, async () => (await on.time('browser_network')).requests);
  },
  async browser_list(on) {
    const { data } = await on.timed(() => on.host.call('browser_list'));
    assert.ok(
      data.pages.some(({ pageId }) => pageId === on.pageId),
      'the page is missing',
    );
  },
  async browser_status(on) {
    assert.equal((await on.timed(() => on.host.call('browser_status'))).data.attached, true);
  },
  async browser_screenshot(on) {
    on.holdsFile((await on.time('browser_screenshot')).path, 'PNG');
  },
  async 'browser_screenshot.target'(on) {
    on.holdsFile((await on.time('browser_screenshot', { target: await on.ref('button') })).path, 'PNG');
  },
  async 'browser_act.scroll'(on) {
    await on.ask('scrollTo({ top: 0, behavior: "instant" })', 'top');
    await on.step({ action: 'scroll', dy: 300 });
    await on.expect('scrollY > 0', true, 'top');
  },
};

/** Calls that read, lay out or load the whole page. Those that leave it come last. */
const WHOLE = {
  async browser_snapshot(on) {
    on.holdsAll(wholeOf(await on.time('browser_snapshot'), 'snapshot'));
  },
  async 'browser_snapshot.find'(on) {
    assert.match((await on.time('browser_snapshot', { find: 'Probe cell' })).snapshot, /Probe cell/);
  },
  async browser_read(on) {
    on.holdsAll(wholeOf(await on.time('browser_read'), 'content'));
  },
  async 'browser_read.tables'(on) {
    assert.match(wholeOf(await on.time('browser_read', { format: 'tables' }), 'content'), /"Probe cell","7"/);
  },
  async 'browser_act.emulate'(on) {
    const isDark = 'matchMedia("(prefers-color-scheme: dark)").matches';
    const dark = !(await on.ask(isDark, 'top'));
    await on.step({ action: 'emulate', colorScheme: dark ? 'dark' : 'light' });
    await on.expect(isDark, dark, 'top');
  },
  browser_navigate: (on) => on.goOn(({ url }) => on.time('browser_navigate', { url })),
  'browser_navigate.back': (on) => on.goBack(() => on.time('browser_navigate', { type: 'back' })),
  'browser_navigate.forward': (on) => on.goForward(() => on.time('browser_navigate', { type: 'forward' })),
  'browser_act.navigate': (on) => on.travel(on.visit, () => on.step({ action: 'navigate', type: 'reload' })),
};

/** Last, so that no other figure is taken with Playwright attached. The first snippet on a page attaches it. */
const SNIPPETS = {
  'browser_run_code.first': (on) => runCode(on, on.time),
  async browser_run_code(on) {
    if (!on.ranCode) await runCode(on, on.call);
    await runCode(on, on.time);
  },
};

export const BROWSER_OPS = {
  local: LOCAL,
  whole: WHOLE,
  last: SNIPPETS,
  opening: 'browser_open',
  closing: 'browser_close',
};
