import { tmpdir } from 'node:os';
import { assertSupportedJsonSchema } from '@deepseek-ai/dsh-tools';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { listProfiles } from '../../src/files/profiles.ts';
import { startDsh } from '../support/dsh.ts';
import { expectOrdered, playOrder, startForm } from '../support/dsh-job.ts';

let site;
beforeAll(async () => {
  site = await startForm();
  site.pages['/held'] = "<script>new EventSource('/stream' + location.search)</script>";
  site.pages['/stream'] = ({ res, url, rec }) => {
    res.writeHead(200, { 'content-type': 'text/event-stream' }).write('\n');
    res.on('close', () => rec(url.search, 'closed'));
    rec(url.search, 'open');
  };
});
afterAll(() => site.close());

async function started(config, prepare) {
  const dsh = await startDsh(config, prepare);
  onTestFinished(dsh.stop);
  return dsh;
}

function capturedLog() {
  const spy = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.calls.join('\n');
}

/** Opens a page that holds a connection to the site for as long as it lives. */
async function openHeld({ call }, name) {
  const { pageId } = await call('browser_open', { url: site.url(`/held?${name}`) });
  await expect.poll(() => site.values(`?${name}`)).toEqual(['open']);
  return { pageId, expectClosed: async () => await expect.poll(() => site.values(`?${name}`)).toContain('closed') };
}

describe('with a browser', () => {
  let dsh;
  const approval = { config: { policy: 'ask' }, overrideOf: () => undefined, request: vi.fn() };
  const browserUse = [];
  beforeAll(async () => {
    const secrets = { PIN: { origins: [site.origin], credential: 'SHOP_PIN' } };
    dsh = await startDsh({ confirmOrigins: [site.other], secrets }, (ctx) => {
      ctx.provide('approval', approval);
      ctx.provide('credentials', { resolve: async (name) => ({ value: `value-of-${name}` }) });
      ctx.provide('browserUse', { register: (name) => browserUse.push(name) && (() => void browserUse.pop()) });
    });
  });
  afterAll(() => dsh.stop());

  test('an agent places an order once and sees the confirmation', async () => {
    expectOrdered(site, await playOrder(site, async (name, input) => (await dsh.call(name, input)).text));
  });

  test('calls that are started together on one page run in the order given', async () => {
    site.pages['/note'] = '<input><button onclick="rec(\'note\', previousSibling.value)">Send</button>';
    const { pageId } = await dsh.call('browser_open', { url: site.url('/note') });
    const mode = dsh.ctx.tools.executionMode({ name: 'browser_fill', arguments: { pageId }, agent: dsh.agent });
    expect(mode.kind).toBe('parallel');
    await Promise.all([
      dsh.call('browser_act', { pageId, steps: [{ action: 'fill', ref: 'input', text: 'first' }] }),
      dsh.call('browser_click', { pageId, ref: 'button' }),
    ]);
    await expect.poll(() => site.values('note')).toEqual(['first']);
  });

  test('a session is its live agent: its pages end with it, and its id gives a later agent nothing', async () => {
    const first = await dsh.newAgent('reused');
    const { pageId, expectClosed } = await openHeld(first, 'agent');
    await expect(dsh.call('browser_snapshot', { pageId })).rejects.toThrow('PAGE_FOREIGN_SESSION');
    await first.end();
    await expectClosed();
    const second = await dsh.newAgent('reused');
    await expect(first.call('browser_list')).rejects.toThrow('SESSION_CLOSED');
    await expect(second.call('browser_snapshot', { pageId })).rejects.toThrow(/PAGE_(NOT_FOUND|FOREIGN)/);
  });

  test("a guarded action goes through DSH's approval, and an unasked person is not said to have refused", async () => {
    site.pages['/pay'] = '<button onclick="rec(\'paid\')">Pay</button>';
    approval.request.mockResolvedValue('allowed-once');
    const { pageId } = await dsh.call('browser_open', { url: `${site.other}/pay` });
    const click = () => dsh.execute('browser_click', { pageId, ref: 'button' });
    expect((await click()).isError).toBe(false);
    expect(approval.request.mock.lastCall[0].toolName).toBe('browser_click');

    approval.request.mockResolvedValue('rejected');
    const rejected = (await click()).error.message;
    approval.config.policy = 'never';
    const unasked = (await click()).error.message;
    expect([rejected, unasked]).toEqual([expect.stringMatching(/^BLOCKED/), expect.stringMatching(/^BLOCKED/)]);
    expect(unasked).not.toBe(rejected);
    await expect.poll(() => site.values('paid')).toEqual([true]);
  });

  test('a cancelled action never reads as if it had not happened', async () => {
    const during = new AbortController();
    site.pages['/cancel'] = `<button onclick="fetch('/never', { method: 'POST' })">Slow</button><a href="#x">Quick</a>`;
    site.pages['/never'] = () => during.abort();
    const { pageId } = await dsh.call('browser_open', { url: site.url('/cancel') });

    const after = new AbortController();
    onTestFinished(
      dsh.ctx.on('tools/post-execute', (_exec, _result, next) => {
        after.abort();
        return next();
      }),
    );
    const finished = await dsh.execute('browser_click', { pageId, ref: 'a' }, after.signal);
    expect(finished.content.map(({ text }) => text).join('')).toMatch(/aborted.*was carried out/s);

    const cut = await dsh.execute('browser_click', { pageId, ref: 'button' }, during.signal);
    expect(cut.content.map(({ text }) => text).join('')).toMatch(/OUTCOME_UNKNOWN|was carried out/);
  });

  test("a secret comes from DSH's credentials and is not shown", async () => {
    site.pages['/pin'] = '<input oninput="rec(\'pin\', value)">';
    const { pageId } = await dsh.call('browser_open', { url: site.url('/pin') });
    const result = await dsh.execute('browser_fill', { pageId, ref: 'input', secret: 'PIN' });
    await expect.poll(() => site.values('pin').at(-1)).toBe('value-of-SHOP_PIN');
    expect(JSON.stringify(result)).not.toContain('value-of');
  });

  test('unloading closes the browser and takes back everything it registered', async () => {
    const { expectClosed } = await openHeld(dsh, 'unload');
    expect(browserUse).toEqual(['dsh-browser-actors']);
    await dsh.unload();
    await expectClosed();
    expect([dsh.toolNames(), browserUse]).toEqual([[], []]);
  });
});

test("every schema is within DSH's subset, and steps stay a union", async () => {
  const { ctx } = await started({ toolset: 'both' });
  for (const { parameters } of ctx.tools.schemas()) assertSupportedJsonSchema(parameters);
  // In code mode they become part of a prompt template, where an unknown variable fails every turn.
  expect(JSON.stringify(ctx.tools.schemas())).not.toContain('{{');
  const { oneOf } = ctx.tools.get('browser_act').parameters.properties.steps.items;
  expect(oneOf.find(({ properties }) => properties.action.const === 'check')).toMatchObject({
    properties: { checked: { type: 'boolean' } },
    required: ['action', 'ref', 'checked'],
  });
});

test('toolPrefix and disabledTools shape the names, in messages too', async () => {
  const dsh = await started({ toolPrefix: 'my_', disabledTools: 'browser_press, my_browser_close' });
  expect(dsh.toolNames()).toContain('my_browser_open');
  expect(dsh.toolNames().filter((name) => /^browser|press|close/.test(name))).toEqual([]);
  await expect(dsh.call('my_browser_snapshot', { pageId: 'dshpg-000000-00000000' })).rejects.toThrow(/my_browser_/);
});

describe('DSH goes on', () => {
  test('when a name is taken', async () => {
    const log = capturedLog();
    const theirs = { name: 'browser_click', description: 'Theirs', parameters: {}, execute: async () => null };
    const dsh = await started({}, (ctx) => {
      ctx.tools.register({ ...theirs, output: { schema: {}, render: () => [] } });
      ctx.provide('browserUse', {
        register() {
          throw new Error('taken');
        },
      });
    });
    expect(dsh.ctx.tools.get('browser_click').description).toBe('Theirs');
    expect(dsh.toolNames()).toContain('browser_open');
    expect(log()).toMatch(/owns browser_click.*toolPrefix/);
  });

  test.for([
    [{ timeoutMs: 'soon' }, 'timeoutMs'],
    [{ alowedOrigins: ['https://example.test'] }, 'Did you mean allowedOrigins?'],
    [{ toolPrefix: 'my tools.' }, 'toolPrefix'],
  ])('with the config %j, offering only the reason', async ([config, reason]) => {
    const log = capturedLog();
    const dsh = await started(config);
    expect(dsh.toolNames()).toEqual(['browser_status']);
    await expect(dsh.call('browser_status')).rejects.toThrow(reason);
    expect(log()).toContain(reason);
  });

  test('without a browser', async () => {
    const dsh = await started({ executablePath: 'no-such-browser' });
    await expect(dsh.call('browser_open', { url: site.url() })).rejects.toThrow(/^BROWSER_UNAVAILABLE/);
  });
});

test("a session that has moved to another folder keeps its project's logins", async () => {
  const dsh = await started({ isolated: false }, (ctx) => ctx.provide('workingDirectory', { get: tmpdir }));
  await dsh.call('browser_open', { url: site.url() });
  expect(await listProfiles(dsh.config)).toMatchObject([{ workspace: dsh.workspace }]);
});
