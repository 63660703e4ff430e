import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createActor, SimulatedClock } from 'xstate';
import { serveBridge } from '../../client/desktop/bridge.ts';
import { bridgeOf } from '../../src/actors/attach/bridge.ts';
import { bridgeRoutes } from '../../src/hosts/dsh/bridge/routes.ts';
import { createRouter } from '../../src/hosts/dsh/web/router.ts';
import { bridgeMachine } from '../../src/machines/bridge.ts';
import { startHost } from './support/host.ts';

const FACTS = { clientId: 'a', home: 'dsh-app://app', mounted: 'main' };

function startChart() {
  const clock = new SimulatedClock();
  const log = [];
  const actions = {
    answerPoll: (_, { poll, id }) => log.push(`poll ${poll}: ${id ?? 'nothing'}`),
    settle: (_, { id, verdict }) => log.push(`call ${id}: ${verdict}`),
  };
  const actor = createActor(bridgeMachine.provide({ actions }), { clock }).start();
  const poll = (id, client) => actor.send({ type: 'poll', id, client });
  return { actor, clock, log, poll, call: (id) => actor.send({ type: 'call', id, client: undefined }) };
}

test('the newest poll gets a command, and only that page gets it again', () => {
  const { actor, clock, log, poll, call } = startChart();
  poll(1, 'old');
  poll(2, 'new');
  call(7);
  clock.increment(4000);
  expect(log).toEqual(['poll 2: 7']);
  poll(3, 'new');
  actor.send({ type: 'call.answered', id: 7 });
  poll(4, 'new');
  clock.increment(10_000);
  expect(log).toEqual(['poll 2: 7', 'poll 3: 7', 'call 7: result']);
});

test('never, live, stale: a command that cannot be delivered is refused, and never delivered later', () => {
  const { actor, clock, log, poll, call } = startChart();
  call(1);
  expect(actor.getSnapshot().value).toBe('never');
  poll(1, 'a');
  clock.increment(15_000);
  call(2);
  call(3);
  actor.send({ type: 'call.aborted', id: 3 });
  clock.increment(5000);
  expect(actor.getSnapshot().value).toBe('stale');
  poll(2, 'a');
  expect(actor.getSnapshot().matches('live')).toBe(true);
  expect(log).toEqual(['call 1: unreachable', 'poll 1: nothing', 'call 3: aborted', 'call 2: unreachable']);
});

test('an open that was delivered and never answered is of unknown outcome', async () => {
  const host = await startHost({ target: 'launch', requestTimeoutMs: 50 });
  onTestFinished(() => host.stop());
  const bridge = bridgeOf(host.runtime);
  const open = () => bridge.ask('open', { sessionId: 'main', url: 'http://localhost/', maySwitch: false }, {});
  await expect(open()).rejects.toThrow(/^BRIDGE_UNAVAILABLE: .*has not connected/);
  void bridge.poll(FACTS, new AbortController().signal);
  await expect(open()).rejects.toThrow(/^OUTCOME_UNKNOWN: .*browser_claim/);
  await expect(open()).rejects.toThrow(/^BRIDGE_UNAVAILABLE: .*did not answer/);
});

test('every bridge route refuses a foreign Host, Origin or site', async () => {
  const host = await startHost({ target: 'launch' });
  const routes = bridgeRoutes(host.runtime);
  const server = createServer(createRouter({ routes: () => routes }));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => host.stop().then(() => void server.close()));
  async function statusOf(name, headers) {
    const url = `http://127.0.0.1:${server.address().port}/dsh-browser-actors/${name}`;
    const [response] = await once(
      request(url, { method: 'POST', headers, agent: false }).end(JSON.stringify(FACTS)),
      'response',
    );
    return response.resume().statusCode;
  }
  for (const name of Object.keys(routes)) {
    for (const headers of [{ host: 'other.test' }, { origin: 'http://other.test' }, { 'sec-fetch-site': 'cross-site' }])
      expect(await statusOf(name, headers)).toBe(403);
  }
  expect(bridgeOf(host.runtime).report.clients).toEqual([]);
  expect(await statusOf('bridge/hello', {})).toBe(200);
});

test('the client does not spin when polls are answered at once', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'performance'] });
  const fetch = vi.fn(async () => ({ ok: true, json: async () => ({}) }));
  vi.stubGlobal('fetch', fetch).stubGlobal('document', { baseURI: 'dsh-app://app/' });
  onTestFinished(() => void vi.unstubAllGlobals().useRealTimers());
  const stop = new AbortController();
  void serveBridge({}, () => FACTS, stop.signal);
  await vi.advanceTimersByTimeAsync(1000);
  stop.abort();
  expect(fetch).toHaveBeenCalledTimes(9);
});
