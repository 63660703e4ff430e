import { get } from 'node:http';
import { afterAll, expect, test } from 'vitest';
import { fromPromise, setup } from 'xstate';
import { startInspector } from '../../src/hosts/inspector/index.ts';
import { closedOrigin, startSite } from '../support/site.ts';
import { startTools } from '../support/tools.ts';

const site = await startSite({
  '/': '<title>PRIVATE title</title><p>PRIVATE words</p><input><button>PRIVATE</button>',
});
const tools = await startTools({ inspect: true });
const url = await startInspector(tools.runtime);
afterAll(async () => {
  await tools.stop();
  site.close();
});

const request = (address, headers = {}) =>
  new Promise((resolve, reject) => get(address, { headers }, resolve).on('error', reject));

test('no typed text, address or page content is in a view, a change or an event for Stately', async () => {
  const { runtime, call } = tools;
  const changes = [];
  const unsubscribe = runtime.inspection.subscribe((change) => changes.push(change));
  let streamed = '';
  const response = await request(`${url}events`);
  response.on('data', (chunk) => {
    streamed += chunk;
  });

  const { pageId } = await call('browser_open', { url: site.url('/?q=PRIVATE') });
  await call('browser_fill', { pageId, ref: 'input', text: 'PRIVATE text' });
  expect((await call('browser_snapshot', { pageId })).snapshot).toContain('PRIVATE words');
  await expect(call('browser_navigate', { pageId, url: `${await closedOrigin()}/?PRIVATE` })).rejects.toThrow();
  const careless = setup({
    actors: {
      give: fromPromise(async ({ input }) => input),
      fail: fromPromise(({ input }) => Promise.reject(input)),
    },
  }).createMachine({
    id: 'careless',
    context: () => ({ text: 'PRIVATE context' }),
    initial: 'waiting',
    states: {
      waiting: { on: { go: 'giving' } },
      giving: { invoke: { src: 'give', input: ({ event }) => event.text, onDone: 'failing' } },
      failing: { invoke: { src: 'fail', input: ({ event }) => event.output, onError: 'failed' } },
      failed: {},
    },
  });
  runtime.start(careless, 'careless').send({ type: 'go', text: 'PRIVATE payload' });
  await expect.poll(() => streamed).toContain('"value":"failed"');
  unsubscribe();
  response.destroy();

  for (const seen of [JSON.stringify(runtime.inspection.view()), JSON.stringify(changes), streamed]) {
    expect(seen).toContain('input.sending');
    expect(seen).toContain(pageId);
    expect(seen).not.toMatch(/PRIVATE|127\.0\.0\.1/);
  }
  const events = streamed.split('\n\n').slice(0, -1);
  const page = events.map((line) => JSON.parse(line.slice('data: '.length))).find(({ name }) => name === pageId);
  expect(page).toMatchObject({ type: '@xstate.actor', parentId: tools.session.actor.sessionId });
  expect(JSON.parse(page.definition).states).toHaveProperty('activity');
});

test('a session sees its own actors and the shared ones, with a bounded history, until they stop', async () => {
  const { inspection } = tools.runtime;
  const [mine, twin] = [tools.newSession({}, 'one id'), tools.newSession({}, 'one id')];
  const { pageId } = await mine.call('browser_open', { url: site.url() });
  for (let round = 0; round < 20; round++) await mine.call('browser_console', { pageId });

  const [session, ...others] = inspection.view(mine.session).filter(({ shared }) => !shared);
  expect(others).toEqual([]);
  expect(session.children).toMatchObject([
    { id: pageId, states: ['link.attached', 'activity.idle', 'control.opened'] },
  ]);
  expect(session.children[0].transitions).toHaveLength(30);
  expect(inspection.view(twin.session).map(({ chart }) => chart)).toContain('browser');
  expect(JSON.stringify(inspection.view(twin.session))).not.toContain(pageId);

  await mine.end();
  expect(inspection.view().map(({ key }) => key)).not.toContain(session.key);
});

test('the inspector listens on loopback, and answers only its own address with the token', async () => {
  const status = async (address, headers) => (await request(address, headers)).resume().statusCode;
  expect(new URL(url).hostname).toBe('127.0.0.1');
  expect(await status(url)).toBe(200);
  expect(await status(new URL('/events', url))).toBe(403);
  expect(await status(new URL(`/${'x'.repeat(32)}/events`, url))).toBe(403);
  expect(await status(`${url}events`, { host: 'rebound.test' })).toBe(403);
});
