// One page behind one host, as an operation sees it. Each family of tools has its own way to name an element.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { stopwatch } from '../lib/figures.mjs';
import { refOf } from '../lib/refs.mjs';
import { LAST_TEXT } from './site.mjs';

export const UPLOAD = 'upload.txt';
const LOG_TRIES = 100;
const ROLES = { name: 'textbox', box: 'checkbox', size: 'combobox' };

/** Where a method has a tool of its own, that is what a model calls. The rest go through dsb_command. */
const DSB_TOOLS = {
  start: 'dsb_start',
  close: 'dsb_close',
  go_to_url: 'dsb_navigate',
  get_browser_state: 'dsb_state',
  get_title: 'dsb_title',
  click_element_by_index: 'dsb_click',
  click_element_by_selector: 'dsb_click',
  input_text: 'dsb_input',
  input_text_by_selector: 'dsb_input',
  execute_js: 'dsb_evaluate',
  screenshot: 'dsb_screenshot',
  list_methods: 'dsb_methods',
  get_job: 'dsb_job',
};

class Subject {
  /** The time of the last `timed`. */
  ms;
  /** The visits before and after this one in the tab's history. */
  previous;
  next;
  #words = 0;

  constructor(host, site, page) {
    Object.assign(this, { host, site, page, visit: site.visit(page) });
  }

  async timed(work) {
    const { ms, result } = await stopwatch(work);
    this.ms = ms;
    return result;
  }

  ask = (expression, line = 'probe') => this.site.ask(this.visit, line, expression);

  /** A text that the page has not held before. */
  newWord = () => `Ada${++this.#words}`;

  async expect(expression, wanted, line) {
    assert.deepEqual(await this.ask(expression, line), wanted, `${expression} is not ${JSON.stringify(wanted)}`);
  }

  saw = (event, count = 1) => this.expect(`seen.filter(one => one === '${event}').length`, count);

  /** A receipt must show the click's own effect. */
  async sawPress(changes) {
    await this.saw('click button');
    assert.ok(changes?.includes(await this.ask('part("count").textContent')), 'the receipt lacks the change');
  }

  /** Reads a log until it holds the word. The page's answer to `ask` can overtake the browser's event. */
  async logged(word, read) {
    for (let tries = 1; !JSON.stringify(await read()).includes(word); tries++) {
      assert.ok(tries < LOG_TRIES, `the log lacks ${word}`);
      await sleep(20);
    }
  }

  holdsAll(text) {
    assert.ok(text.includes(LAST_TEXT[this.page]), `"${LAST_TEXT[this.page]}" is missing`);
  }

  holdsFile(path, signature) {
    assert.ok(readFileSync(path).toString('latin1', 0, 8).includes(signature), `not a ${signature}`);
  }

  /** Runs `move(visit)` and checks that a document has arrived at that visit's address. */
  async travel(visit, move) {
    this.site.forget(visit);
    this.listing = undefined;
    const result = await move(visit);
    this.visit = visit;
    await this.expect('location.href', visit.url, 'top');
    return result;
  }

  async goOn(move) {
    const { visit } = this;
    await this.travel(this.site.visit(this.page), move);
    [this.previous, this.next] = [visit, undefined];
  }

  async goBack(move) {
    if (!this.previous) await this.goOn(({ url }) => this.navigate(url));
    const { visit } = this;
    await this.travel(this.previous, move);
    [this.previous, this.next] = [undefined, visit];
  }

  async goForward(move) {
    if (!this.next) await this.goBack(() => this.back());
    const { visit } = this;
    await this.travel(this.next, move);
    [this.previous, this.next] = [visit, undefined];
  }
}

export class BrowserSubject extends Subject {
  async open() {
    ({ pageId: this.pageId } = (await this.host.call('browser_open', { url: this.visit.url })).data);
  }

  call = async (tool, input) => (await this.host.call(tool, { pageId: this.pageId, ...input })).data;
  time = (tool, input) => this.timed(() => this.call(tool, input));
  step = (step) => this.time('browser_act', { steps: [step] });
  navigate = (url) => this.call('browser_navigate', { url });
  back = () => this.call('browser_navigate', { type: 'back' });
  close = () => this.call('browser_close');

  async ref(part) {
    this.listing ??= (await this.call('browser_snapshot', { find: 'Probe' })).snapshot;
    return refOf(this.listing, ROLES[part] ?? 'button', `Probe ${part}`);
  }
}

export class DsbSubject extends Subject {
  /** What a selector needs to reach the probe. */
  scope = this.page === 'frames' ? { frame: 'probe-frame' } : {};

  async open() {
    await this.send('start');
    await this.navigate(this.visit.url);
  }

  #dataOf(name, { ok, msg, data }) {
    assert.ok(ok, `${name}: ${msg}`);
    return data;
  }

  tool = async (name, input) => this.#dataOf(name, (await this.host.call(name, input)).data);

  async send(method, params = {}) {
    if (this.host.post) return this.#dataOf(method, await this.host.post(method, params));
    return DSB_TOOLS[method] ? this.tool(DSB_TOOLS[method], params) : this.tool('dsb_command', { method, params });
  }

  time = (method, params) => this.timed(() => this.send(method, params));
  navigate = (url) => this.send('go_to_url', { url });
  back = () => this.send('go_back');
  close = () => this.send('close');
  selector = (part) => ({ selector: `#probe-${part}`, ...this.scope });

  async index(part) {
    this.listing ??= (await this.send('get_browser_state', { viewportExpansion: -1, includeFrames: true })).text;
    const found = new RegExp(`\\[(\\d+)\\]<.*Probe ${part}`).exec(this.listing);
    return { index: Number((found ?? assert.fail(`no index for Probe ${part}`))[1]) };
  }
}
