// An agent that places orders on one page, and after a failure does what the message says.
import { within } from '../../src/core/async.ts';
import { BUTTONS } from './shop.ts';

const UNSETTLED_MS = 60_000;
/** Time-outs are not counted as steps, since a busy machine causes them too. */
const RECOVERY = { steps: 12, ms: 90_000 };

function verdictOf({ value, code, message }) {
  if (value) return value.outcome === 'done' ? 'done' : 'maybe';
  // Without a code the words are DSH's own, which replace the result of a call that was cancelled.
  if (!code || /may have been delivered/.test(message)) return 'maybe';
  return /was carried out/.test(message) ? 'maybe' : 'not sent';
}

export class Shopper {
  /** The fault under way, for the report. */
  fault = 'none';

  constructor(run) {
    this.run = run;
  }

  /** Resolves to `{value}` or `{code, message}`. */
  async call(tool, input, signal) {
    const { problems, endings } = this.run;
    const attempt = this.agent
      .call(`browser_${tool}`, { ...(tool !== 'open' && { pageId: this.page.pageId }), ...input }, signal)
      .then(
        (value) => ({ value }),
        ({ message }) => ({ code: /^([A-Z_]+): /.exec(message)?.[1], message }),
      );
    const result = await within(UNSETTLED_MS, attempt);
    if (!result) problems.unsettled.push(`${tool} after ${this.fault}`);
    if (result?.code === 'INTERNAL') problems.unexplained.push(`${tool} after ${this.fault}: ${result.message}`);
    const ending = result?.value ? (result.value.outcome ?? 'done') : (result?.code ?? 'ended by DSH');
    endings[ending] = (endings[ending] ?? 0) + 1;
    return result ?? { message: 'unsettled' };
  }

  async act(kind, signal) {
    if (kind === 'snapshot') return this.call('snapshot', {}, signal);
    const { page, run, fault } = this;
    const order = kind === 'click' ? `${page.name}.${page.clicks}` : `order${run.orders.size}`;
    const facts = { page: page.name, kind, fault, told: 'maybe' };
    run.orders.set(order, facts);
    const input = {
      click: () => ({ ref: `#b${page.clicks++}` }),
      fill: () => ({ ref: 'input', text: order, submit: true }),
      navigate: () => ({ url: run.shop.url(page.name, order) }),
    }[kind]();
    const result = await this.call(kind, input, signal);
    Object.assign(facts, { told: verdictOf(result), said: result.message ?? result.value.text.slice(0, 200) });
    return result;
  }

  /** Ends with a page on which a click has just worked. */
  async recover() {
    const story = [];
    this.agent ??= await this.run.dsh.newAgent();
    const giveUpAt = performance.now() + RECOVERY.ms;
    let next = 'snapshot';
    let timeouts = 0;
    for (let steps = 0; steps < RECOVERY.steps && performance.now() < giveUpAt; ) {
      if (!this.page) next = 'open';
      else if (this.page.clicks > BUTTONS - 10) next = 'close';
      const { value, code, message } = await this[next]();
      story.push(`${next}: ${message ?? 'ok'}`);
      if (value && next === 'click') return;
      if (!value && !/TIMEOUT|REQUEST_PENDING/.test(message)) steps++;
      timeouts = code === 'TIMEOUT' && /Try again, or close it/.test(message) ? timeouts + 1 : 0;
      if (code === 'PAGE_CLOSED' || code === 'PAGE_NOT_FOUND') next = 'open';
      else if (value) next = next === 'snapshot' || next === 'open' ? 'click' : 'snapshot';
      else if (code === 'PAGE_CRASHED' || code === 'NOT_FOUND') next = 'load';
      else next = timeouts > 1 ? 'close' : 'snapshot';
    }
    this.run.problems.deadEnds.push(`after ${this.fault}: ${[...new Set(story)].slice(0, 5).join(' | ')}`);
    this.page = undefined;
  }

  async open() {
    const name = `p${this.run.pagesOpened++}`;
    const result = await this.call('open', { url: this.run.shop.url(name) });
    const pageId = result.value?.pageId ?? /The page is (dshpg-[\w-]+)/.exec(result.message)?.[1];
    this.page = pageId && { name, pageId, clicks: 0 };
    return result;
  }

  async close() {
    const result = await this.call('close');
    this.page = undefined;
    return result;
  }

  load = () => this.act('navigate');
  click = () => this.act('click');
  snapshot = () => this.act('snapshot');
}
