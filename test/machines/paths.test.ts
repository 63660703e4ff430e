import { describe, expect, test } from 'vitest';
import { createActor, SimulatedClock } from 'xstate';
import { browserMachine } from '../../src/machines/browser.ts';
import { pageMachine } from '../../src/machines/page.ts';
import { serializerMachine } from '../../src/machines/serializer.ts';
import { sessionMachine } from '../../src/machines/session.ts';
import { walk } from './walk.ts';

const input = { pageId: 'p', control: 'opened', maxQueue: 2 };
const call = (id, ...kinds) => kinds.map((kind) => ({ type: 'call', id, kind }));
const events = (...types) => types.map((type) => ({ type }));
const plainCalls = [1, 2, 3].map((id) => ({ type: 'call', id }));

describe('on every path, each call settles once, runs at most once and never beside another', () => {
  const walkPage = (calls, world) =>
    walk(pageMachine, {
      input,
      calls,
      sendsInput: true,
      world: () => world,
      check({ context }, event, actions) {
        if (!actions.some(({ type }) => type === 'permit')) return;
        if (context.held.includes(event.action)) throw new Error('a held write was repeated');
        if (context.unread && context.current.kind === 'action') throw new Error('an action followed an unknown one');
      },
    });

  test.each([
    [
      'its queue',
      [call(1, 'action'), call(2, 'action', 'look'), call(3, 'action')],
      [],
      ['queue-full', 'unread', 'unknown', 'unreachable', 'activity.outcome-unknown', 'activity.draining'],
    ],
    [
      'a lost or crashed tab',
      [call(1, 'action'), call(2, 'navigation', 'action')],
      events('link.detached', 'link.crashed', 'link.revived', 'link.closed'),
      ['crashed', 'detached', 'closed', 'link.closed.finishing'],
    ],
    [
      'dialogs',
      [call(1, 'action'), call(2, 'answer', 'action', 'log')],
      events('dialog.opened', 'dialog.closed'),
      ['dialog-open', 'no-dialog', 'activity.dialog'],
    ],
    [
      'a takeover',
      [call(1, 'action', 'handoff'), [...call(2, 'action'), { type: 'close', id: 2, keepTab: false }]],
      events('human.took', 'human.returned'),
      ['human', 'control.human'],
    ],
    [
      'closing',
      [call(1, 'action'), { type: 'close', id: 2, keepTab: false }, { type: 'close', id: 3, keepTab: false }],
      [{ type: 'close', keepTab: true }, ...events('link.closed')],
      ['link.closing', 'link.closed.gone'],
    ],
    [
      'an open write',
      [call(1, 'action'), call(2, 'action')],
      events('write.opened', 'write.answered').map((event) => ({ ...event, action: 'pay' })),
      ['held'],
    ],
  ])('a page, with %s', (_, calls, world, expected) => {
    expect(walkPage(calls, world)).toEqual(expect.arrayContaining(expected));
  });

  test('a session', () => {
    const calls = [1, 2].map((id) =>
      [{ id }, { id, pageId: 'p', kind: 'action' }, { id, pageId: 'p', kind: 'close' }].map((call) => ({
        type: 'call',
        call,
      })),
    );
    const world = ({ context }) => [
      { type: 'browser.lost' },
      { type: 'close', keepTabs: [] },
      ...(context.pages.length === 0
        ? [{ type: 'page.added', page: input }]
        : [
            { type: 'page.closed', pageId: 'p' },
            { type: 'xstate.error.actor.p', actorId: 'p', error: 'failed' },
          ]),
    ];
    expect(walk(sessionMachine, { calls, world, sideBySide: true })).toEqual(
      expect.arrayContaining([...Object.keys(sessionMachine.states), 'session-closed', 'unreachable', 'detached']),
    );
  });

  test('a browser', () => {
    const world = () => events('used', 'exited', 'disconnected', 'close', 'stop');
    expect(walk(browserMachine, { calls: plainCalls, world })).toEqual(
      expect.arrayContaining(['idle', 'running.unused', 'crashed', 'detached', 'closing', 'stopped', 'unreachable']),
    );
  });

  test('a serializer, unless an aborted turn outlasts the drain limit', () => {
    const writesOff = ({ type }) => type.includes('drainLimit');
    expect(walk(serializerMachine, { calls: plainCalls, writesOff })).toEqual(
      expect.arrayContaining(['running', 'draining', 'aborted', 'result']),
    );
  });
});

describe('with a simulated clock', () => {
  async function startPage() {
    const clock = new SimulatedClock();
    const verdicts = [];
    const settle = (_, { verdict }) => verdicts.push(verdict);
    const page = createActor(pageMachine.provide({ actions: { settle } }), { input, clock }).start();
    await expect.poll(() => page.getSnapshot().value.link).toBe('attached');
    let id = 0;
    function attempt(action) {
      page.send({ type: 'call', id: ++id, kind: 'action' });
      page.send({ type: 'input.sending', id, action });
      page.send({ type: 'call.finished', id, ok: true });
      return verdicts.at(-1);
    }
    return { page, clock, verdicts, attempt };
  }

  test('an open write holds its own action back for 60 s, and no other', async () => {
    const { page, clock, attempt } = await startPage();
    page.send({ type: 'write.opened', action: 'pay' });
    clock.increment(59_999);
    expect([attempt('pay'), attempt('other')]).toEqual(['held', 'result']);
    clock.increment(1);
    expect(attempt('pay')).toBe('result');
  });

  test('the timer of an earlier write does not cut a later hold short', async () => {
    const { page, clock, attempt } = await startPage();
    for (const type of ['write.opened', 'write.opened', 'write.answered']) page.send({ type, action: 'pay' });
    expect(attempt('pay')).toBe('result');
    clock.increment(30_000);
    page.send({ type: 'write.opened', action: 'pay' });
    clock.increment(59_999);
    expect(attempt('pay')).toBe('held');
  });

  test('an operation that will not stop costs its page, and nothing runs beside it', async () => {
    const { page, clock, verdicts } = await startPage();
    for (const event of [...call(1, 'action'), ...call(2, 'action'), { type: 'call.aborted', id: 1 }]) page.send(event);
    clock.increment(10_000);
    expect(verdicts).toEqual(['aborted', 'closed']);
    expect(page.getSnapshot().value.link).toBe('closing');
  });

  test('an operation that does not notice the loss of its tab is ended', async () => {
    const { page, clock, verdicts } = await startPage();
    for (const event of [...call(1, 'handoff'), { type: 'link.closed' }]) page.send(event);
    expect(verdicts).toEqual([]);
    clock.increment(2000);
    expect(verdicts).toEqual(['closed']);
  });
});
