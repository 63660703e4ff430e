import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { startSite } from '../support/site.ts';
import { startHost } from './host.ts';

const SLOW = { timeout: 20_000 };
const PASSWORD = 'correct horse 电池';
const BOX = 'position: fixed; left: 0; width: 200px; height: 50px; top:';

let site, host, agent, pageId;

beforeAll(async () => {
  site = await startSite({
    '/': `<form action="/account"><input aria-label="Name" name="who" style="${BOX} 0">
      <input aria-label="Key" name="password" id="key" type="password" style="${BOX} 100px">
      <button type="button" id="show" style="${BOX} 200px" onclick="key.type = 'text'; rec('shown')">Show</button>
      <button id="pay" type="button" style="${BOX} 300px" onclick="rec('paid')">Pay</button>
      <button type="button" style="${BOX} 400px" onclick="window.open('/done')">More</button><input type="submit" hidden></form>`,
    '/posted': `<form method="post" action="/session"><input name="k7" type="password" style="${BOX} 0"></form>`,
    '/session': 'Signed in',
    '/done': '<h1>Done</h1>',
    '/account': async ({ html, sleep }) => {
      await sleep(300);
      html('<h1>Welcome</h1>');
    },
  });
  host = await startHost();
});

afterAll(async () => {
  await host?.stop();
  site?.close();
});

beforeEach(async () => {
  agent = host.newSession();
  ({ pageId } = await agent.call('browser_open', { url: site.url() }));
  await host.post('attention', { windowId: 'one' });
});

afterEach(() => agent.end());

const post = (route, body) => host.post(route, { sessionId: agent.session.owner.sessionId, pageId, ...body });
const control = (action, more) => post('control', { action, ...more });
const input = (...gestures) => post('input', { gestures: gestures.flat() });
const click = (y) =>
  ['mousePressed', 'mouseReleased'].map((type) => ({
    type,
    x: 20,
    y,
    button: 'left',
    buttons: 0,
    clickCount: 1,
    modifiers: [],
  }));
const text = (content) => ({ type: 'text', text: content });
const snapshot = (id = pageId) => agent.call('browser_snapshot', { pageId: id });

/** Resolves once the request shows. `ended` resolves to the result or the error. */
async function ask(extra) {
  const ended = agent.call('browser_handoff', { pageId, reason: 'Sign in' }, extra).catch((error) => error);
  await expect.poll(async () => (await post('view')).pages[0].request?.reason, SLOW).toBe('Sign in');
  return { ended };
}

function shortenWait(onTestFinished, ms) {
  const { config } = host.runtime;
  const usual = config.handoffTimeoutMs;
  config.handoffTimeoutMs = ms;
  onTestFinished(() => void Object.assign(config, { handoffTimeoutMs: usual }));
}

describe('taking over', () => {
  test('refuses the running call, the queued ones and later ones, and none runs afterwards', async () => {
    const calls = Promise.allSettled([
      agent.call('browser_act', { pageId, steps: [{ action: 'wait', text: 'never', timeoutMs: 30_000 }] }),
      agent.call('browser_click', { pageId, ref: '#pay' }),
    ]);
    await expect.poll(async () => (await post('view')).pages[0].state, SLOW).toBe('running');
    await control('take');
    expect((await calls).map(({ reason }) => reason.code)).toEqual(['HUMAN_IN_CONTROL', 'HUMAN_IN_CONTROL']);
    for (const tool of ['browser_snapshot', 'browser_screenshot', 'browser_console', 'browser_close'])
      await expect(agent.call(tool, { pageId })).rejects.toThrow(/^HUMAN_IN_CONTROL/);

    await control('handBack');
    await snapshot();
    expect(site.values('paid')).toEqual([]);
  });

  test('is the only way to give a page input', async () => {
    await expect(input(click(320))).rejects.toThrow(/^BLOCKED/);
    await expect(post('go', { to: { url: site.url('/done') } })).rejects.toThrow(/^BLOCKED/);
    await expect(post('dialog', { accept: true })).rejects.toThrow(/^BLOCKED/);
    expect((await snapshot()).url).toBe(site.url());
    expect(site.values('paid')).toEqual([]);
  });

  test('covers the popups that the person opens, which go back with their opener', async () => {
    await control('take');
    await input(click(420));
    await expect.poll(() => agent.session.pages.length, SLOW).toBe(2);
    const popup = agent.session.pages[1].pageId;
    await expect(snapshot(popup)).rejects.toThrow(/^HUMAN_IN_CONTROL/);
    await control('handBack', { pageId: popup });
    await Promise.all([snapshot(), snapshot(popup)]);
  });
});

describe('browser_handoff', () => {
  test('locks the agent out, and returns what changed without the password, even a revealed one', async () => {
    const { ended } = await ask();
    await expect(snapshot()).rejects.toThrow(/^HUMAN_IN_CONTROL/);
    await input(click(20), text('张三'), click(120), text(PASSWORD), click(220));
    await expect.poll(() => site.values('shown'), SLOW).toHaveLength(1);
    await control('handBack');

    const receipt = await ended;
    expect(receipt.changes).toContain('张三');
    expect(JSON.stringify([receipt, await snapshot(), await post('view'), await post('actors')])).not.toContain(
      'horse',
    );
  });

  test('waits for the page that the last key asked for', async () => {
    const { ended } = await ask();
    await input(click(120), text(PASSWORD), { type: 'key', direction: 'down', key: 'Enter', modifiers: [] });
    await expect.poll(() => site.hits('/account'), SLOW).toHaveLength(1);
    await control('handBack');
    const receipt = await ended;
    expect(receipt).toMatchObject({ navigated: true, changes: expect.stringContaining('Welcome') });
    expect(JSON.stringify(receipt)).not.toContain('horse');
  });

  test('leaves no password in the requests that the agent may read afterwards', async () => {
    await agent.call('browser_navigate', { pageId, url: site.url('/posted') });
    const { ended } = await ask();
    await input(click(20), text(PASSWORD), { type: 'key', direction: 'down', key: 'Enter', modifiers: [] });
    await expect.poll(() => site.hits('/session'), SLOW).toEqual([expect.stringContaining('horse')]);
    await control('handBack');
    await ended;
    const list = await agent.call('browser_network', { pageId, filter: '/session' });
    const detail = await agent.call('browser_network', { pageId, requestId: list.requests[0].requestId });
    expect(detail.text).toContain('sent by the person');
    expect(JSON.stringify([list, detail])).not.toContain('horse');
  });

  test('ends on a decline, and the page is free', async () => {
    const { ended } = await ask();
    await control('decline');
    expect((await ended).code).toBe('HANDOFF_DECLINED');
    await snapshot();
    await expect(control('decline')).rejects.toThrow(/^NOT_FOUND/);
  });

  test('ends on a cancel, which withdraws the request', async () => {
    const cancel = new AbortController();
    const { ended } = await ask({ signal: cancel.signal });
    cancel.abort();
    expect((await ended).code).toBe('CANCELLED');
    await snapshot();
    expect((await host.post('attention', { windowId: 'one' })).summonses).toEqual([]);
  });

  test('times out when nobody comes, and the page is free', async ({ onTestFinished }) => {
    shortenWait(onTestFinished, 50);
    await expect(agent.call('browser_handoff', { pageId, reason: 'Sign in' })).rejects.toThrow(/^TIMEOUT: Nobody/);
    await snapshot();
  });

  test('never takes the page from a person who is driving', async ({ onTestFinished }) => {
    const cancel = new AbortController();
    const { ended } = await ask({ signal: cancel.signal });
    await control('take');
    cancel.abort();
    await ended;
    shortenWait(onTestFinished, 50);
    await expect(agent.call('browser_handoff', { pageId, reason: 'Go on' })).rejects.toThrow(
      /^TIMEOUT: .*still driving/,
    );
    await expect(snapshot()).rejects.toThrow(/^HUMAN_IN_CONTROL/);
  });

  test('ends when the page closes', async () => {
    const { ended } = await ask();
    await agent.session.page(pageId).driver.close();
    expect((await ended).code).toBe('PAGE_CLOSED');
  });

  test('ends when the page crashes, and the agent can load it again', async () => {
    const { ended } = await ask();
    agent.session
      .page(pageId)
      .driver.session.send('Page.crash')
      .catch(() => {});
    expect((await ended).code).toBe('PAGE_CRASHED');
    await agent.call('browser_navigate', { pageId, url: site.url() });
  });

  test('says at once that nobody can be reached, when the last window has gone', async () => {
    await host.post('attention', { windowId: 'one', leaving: true });
    await expect(agent.call('browser_handoff', { pageId, reason: 'Sign in' })).rejects.toThrow(
      /^UNSUPPORTED: No person/,
    );
    await snapshot();
  });

  test('does not send the person to a window that does not exist', async () => {
    const requestHandoff = () => expect.unreachable();
    await expect(agent.call('browser_handoff', { pageId, reason: 'Sign in' }, { requestHandoff })).rejects.toThrow(
      /headless: false/,
    );
  });

  test('needs a reason', async () => {
    await expect(agent.call('browser_handoff', { pageId, reason: ' \n' })).rejects.toThrow(/^INVALID_INPUT/);
  });
});
