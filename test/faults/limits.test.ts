import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { startSite } from '../support/site.ts';
import { startTools } from '../support/tools.ts';

const BUY = '<button id="buy" onclick="rec(location.pathname)">Buy</button>';
const nested = (tag) => `${BUY}<script>let at = document.body;
for (let n = 0; n < 5000; n++) at = at.appendChild(document.createElement('${tag}'));
at.append('bottom');</script>`;
const site = await startSite({
  '/': `<input><button>Save</button>`,
  '/wide': BUY + '<p><b>cell</b></p>'.repeat(100_000),
  '/deep': nested('span'),
  '/too-deep': nested('div'),
  '/noisy': `<script>for (let n = 0; n < ${LIMITS.logEntries + 50}; n++) console.log('entry ' + n); console.log('x'.repeat(50000));</script>`,
});
afterAll(() => site.close());

describe('limits', async () => {
  const tools = await startTools({ timeoutMs: 100_000, toolset: 'both' });
  afterAll(() => tools.stop());
  async function open(path) {
    const { call, end, session } = tools.newSession();
    onTestFinished(end);
    const { pageId } = await call('browser_open', { url: site.url(path) });
    return { session, pageId, call: (name, input, extra) => call(`browser_${name}`, { pageId, ...input }, extra) };
  }

  test.each([
    ['200,000 elements', '/wide'],
    ['5,000 levels', '/deep'],
  ])('a page of %s can be read and clicked', async (_, path) => {
    const { call } = await open(path);
    expect((await call('snapshot')).snapshot).toContain('button "Buy"');
    await call('click', { ref: '#buy' });
    await expect.poll(() => site.values(path)).toEqual([true]);
  });

  test("5,000 nested blocks, which can overflow Chromium's own stack, get an answer, and the page can go on", async () => {
    const { call } = await open('/');
    const answer = await call('navigate', { url: site.url('/too-deep') })
      .then(() => call('snapshot'))
      .catch(({ message }) => ({ text: message }));
    expect(answer.text).toMatch(/nested over 1000 deep|PAGE_CRASHED/);
    expect((await call('navigate', { url: site.url() })).changes).toContain('Save');
  });

  test("dsb's state says that deep content is left out", async () => {
    await tools.call('dsb_navigate', { url: site.url('/deep') });
    expect((await tools.call('dsb_state')).data.text).toContain(`nested over ${LIMITS.domDepth} deep`);
  });

  test('a full queue refuses the next call, and the calls in it still run', async () => {
    const { call, session, pageId } = await open('/');
    const cancel = new AbortController();
    const waiting = call('act', { steps: [{ action: 'wait', text: 'never' }] }, { signal: cancel.signal }).catch(
      ({ code }) => code,
    );
    await expect.poll(() => session.page(pageId).state.activity).toHaveProperty('running');
    const queued = Array.from({ length: LIMITS.queuedCalls }, () => call('console'));
    await expect(call('console')).rejects.toThrow(/^LIMIT_EXCEEDED/);
    cancel.abort();
    expect([await waiting, (await Promise.all(queued)).length]).toEqual(['CANCELLED', LIMITS.queuedCalls]);
  });

  test('input past a limit is refused, and the page goes on', async () => {
    const { call } = await open('/');
    const past = (limit) => 'a'.repeat(limit + 1);
    for (const [name, input] of [
      ['fill', { ref: 'input', text: past(LIMITS.textChars) }],
      ['click', { ref: past(LIMITS.selectorChars) }],
      ['navigate', { url: site.url(`/${past(LIMITS.urlChars)}`) }],
      ['act', { steps: [{ action: 'type', ref: 'input', text: past(LIMITS.typedChars) }] }],
      ['act', { steps: Array(LIMITS.steps + 1).fill({ action: 'press', key: 'a' }) }],
    ]) {
      await expect(call(name, input)).rejects.toThrow(/^(LIMIT_EXCEEDED|INVALID_INPUT)/);
    }
    expect((await call('snapshot')).snapshot).toMatch(/textbox \[ref=\w+\]$/m);
  });

  test('a log keeps its latest entries, each of a bounded size', async () => {
    const { call } = await open('/noisy');
    const lines = (await call('console', { limit: LIMITS.logEntries })).messages.split('\n');
    expect(lines.join()).not.toMatch(/entry 50\b/);
    expect(lines.at(-2)).toContain(`entry ${LIMITS.logEntries + 49}`);
    expect(lines.at(-1).length).toBeLessThan(LIMITS.logEntryChars + 100);
  });
});
