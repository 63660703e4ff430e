// The actors on a browser that does nothing until the test lets it, so that each race is run in one exact order.
import { EventEmitter } from 'node:events';
import { setImmediate as turn } from 'node:timers/promises';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { Deadline } from '../../src/actors/deadline.ts';
import { Runtime } from '../../src/actors/runtime.ts';
import { Serializer } from '../../src/actors/serializer.ts';
import { abortable } from '../../src/core/async.ts';
import { resolveConfig } from '../../src/core/config.ts';
import { BrowserError } from '../../src/core/errors.ts';
import { LIMITS } from '../../src/core/limits.ts';
import { collectGarbage } from '../faults/processes.ts';

vi.mock('../../src/actors/browser-source.ts', () => ({ chooseBrowser: async (_, owner) => owner.source }));
afterEach(() => vi.useRealTimers());

function gate() {
  const made = {};
  made.passed = new Promise((resolve) => Object.assign(made, { open: resolve }));
  return made;
}

const callerWith = (signal = new AbortController().signal) => ({ signal, workspace: '', readOnly: true });
const outcome = (promise) => promise.then(() => 'ok').catch(({ code }) => code);
const sending = (_, operation) => {
  operation.beginInput();
  return abortable(new Promise(() => {}), operation.signal);
};

/** `hooks.connect`, `.close` and `.closeTab` may hold back or fail those steps. `log` has what the browser saw. */
function stage({ borrowed = false, ...config } = {}) {
  const log = [];
  const hooks = {};
  const connections = [];
  let tabs = 0;
  async function connect(signal) {
    log.push('connect');
    const end = gate();
    const connection = {
      ended: end.passed,
      cut: end.open,
      open: async () => ({ targetId: `tab${++tabs}` }),
      release: async () => {},
      attach: async (targetId) => ({
        events: new EventEmitter(),
        url: 'https://shop.test/cart',
        holdsWork: async () => hooks.holdsWork?.() ?? false,
        detach: async () => void log.push(`detach ${targetId}`),
        async close() {
          await hooks.closeTab?.();
          log.push(`close ${targetId} on ${connections.indexOf(connection)}`);
        },
      }),
      async close() {
        await hooks.close?.();
        log.push('closed');
      },
    };
    connections.push(connection);
    await hooks.connect?.(connection, signal);
    return connection;
  }
  const runtime = new Runtime(resolveConfig(config));
  const warn = vi.spyOn(runtime, 'warn').mockImplementation(() => {});
  const owner = { sessionId: 'one id', workspace: '', source: { key: 'staged', borrowed, connect } };
  const identity = {};
  const session = runtime.session(identity, owner);
  onTestFinished(async () => {
    await runtime.dispose();
    expect([runtime.calls.size, runtime.inspection.view()]).toEqual([0, []]);
  });
  return {
    ...{ log, hooks, connections, runtime, session, owner, identity, warn },
    open: async (signal) => (await session.openTab('', callerWith(signal))).page,
    use: ({ pageId }, work = () => {}, signal) =>
      session.onPage({ pageId, kind: 'action', caller: callerWith(signal) }, work),
  };
}

/** Fails an actor from the inside, as a fault in one of its actions would. */
function breakActor(actor) {
  vi.spyOn(actor.logic, 'transition').mockImplementationOnce(() => {
    throw new Error('broken');
  });
  actor.send({ type: 'anything' });
}

describe('calls', () => {
  test('run in order on a page and side by side across pages, and one cancelled while queued never runs', async () => {
    const { open, use } = stage();
    const [page, other] = [await open(), await open()];
    const [first, cancel, ran] = [gate(), new AbortController(), []];
    const calls = [
      use(page, () => first.passed),
      use(page, () => ran.push(2), cancel.signal),
      use(page, () => ran.push(3)),
    ];
    await use(other, () => ran.push('other'));
    cancel.abort();
    await expect(calls[1]).rejects.toThrow(/^CANCELLED: .*did not run/);
    first.open();
    await calls[2];
    expect(ran).toEqual(['other', 3]);
  });

  test('do not run when cancelled in the tick that admitted them', async () => {
    const { open, use } = stage();
    const [page, cancel, work] = [await open(), new AbortController(), vi.fn()];
    await use(page);
    const cancelled = outcome(use(page, work, cancel.signal));
    cancel.abort();
    expect([await cancelled, await outcome(use(page))]).toEqual(['CANCELLED', 'ok']);
    expect(work).not.toHaveBeenCalled();
  });

  test('end as unknown at the deadline once input is sent, and the queue behind them is refused', async () => {
    const { open, use, session } = stage();
    const page = await open();
    const late = session.onPage({ pageId: page.pageId, kind: 'action', caller: callerWith(), timeoutMs: 50 }, sending);
    const queued = use(page).catch((error) => error.message);
    await expect(late).rejects.toThrow(/^OUTCOME_UNKNOWN: .*TIMEOUT/);
    expect(await queued).toContain('was not sent');
    await session.onPage({ pageId: page.pageId, kind: 'look', caller: callerWith() }, () => {});
    expect(await outcome(use(page))).toBe('ok');
  });

  test("are refused on another session's page, even if the two have one id", async () => {
    const { open, runtime, owner, log } = stage();
    const { pageId } = await open();
    const twin = runtime.session({}, owner);
    const work = vi.fn();
    expect(await outcome(twin.onPage({ pageId, kind: 'read', caller: callerWith() }, work))).toBe(
      'PAGE_FOREIGN_SESSION',
    );
    expect(await outcome(twin.closePage(pageId, callerWith()))).toBe('PAGE_FOREIGN_SESSION');
    expect([work.mock.calls, log, twin.actor.getSnapshot().value]).toEqual([[], ['connect'], 'idle']);
  });

  test('settle when their actor stops, and when it has stopped already', async () => {
    const { runtime } = stage();
    const serializer = new Serializer(runtime, 'keyboard');
    const take = () => outcome(serializer.turn({ caller: callerWith(), ...callerWith() }, () => new Promise(() => {})));
    const turns = [take(), take()];
    await runtime.dispose();
    expect(await Promise.all([...turns, take()])).toEqual(Array(3).fill('SESSION_CLOSED'));
  });

  test('keep their time while any of two waits for a person lasts', async () => {
    vi.useFakeTimers();
    const [expire, short, long] = [vi.fn(), gate(), gate()];
    const deadline = new Deadline(100, expire);
    for (const wait of [short, long]) void deadline.pausedFor(wait.passed);
    short.open();
    await vi.advanceTimersByTimeAsync(1000);
    expect([deadline.remainingMs(), expire.mock.calls.length]).toEqual([100, 0]);
    long.open();
    await vi.advanceTimersByTimeAsync(100);
    expect(expire).toHaveBeenCalledOnce();
  });
});

test('a session takes no page past its limit, and closes a tab that was opened in the race for the last place', async () => {
  const { open, session, log } = stage();
  const opened = await Promise.all(Array.from({ length: LIMITS.pagesPerSession + 1 }, () => outcome(open())));
  expect(opened.filter((code) => code !== 'ok')).toEqual(['LIMIT_EXCEEDED']);
  expect(log).toEqual(['connect', `close tab${LIMITS.pagesPerSession + 1} on 0`]);
  expect([await outcome(open()), session.adoptPopup('popup')]).toEqual(['LIMIT_EXCEEDED', undefined]);
  await session.closePage(session.pages[0].pageId, callerWith());
  expect(await outcome(open())).toBe('ok');
});

describe('starting', () => {
  test('a cancel ends only its own call', async () => {
    const { hooks, open, session } = stage();
    const [launch, cancel] = [gate(), new AbortController()];
    hooks.connect = () => launch.passed;
    const [cancelled, kept] = [outcome(open(cancel.signal)), open()];
    await turn();
    cancel.abort();
    expect(await cancelled).toBe('CANCELLED');
    launch.open();
    expect((await kept).targetId).toBe('tab1');
    expect(session.pages).toHaveLength(1);
  });

  test('a browser that arrives after disposal began is closed before disposal ends', async () => {
    const { hooks, open, runtime, log } = stage();
    const launch = gate();
    hooks.connect = () => launch.passed;
    const opening = outcome(open());
    await turn();
    const disposal = Promise.all([runtime.dispose(), runtime.dispose()]);
    expect(await opening).toBe('SESSION_CLOSED');
    await turn();
    launch.open();
    await disposal;
    expect(log).toEqual(['connect', 'closed']);
  });

  test.each([0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 16])(
    'a browser lost %i ticks into its connection is no dead end',
    async (ticks) => {
      const { hooks, open } = stage();
      hooks.connect = (connection) => {
        hooks.connect = undefined;
        void Array.from({ length: ticks })
          .reduce((chain) => chain.then(), Promise.resolve())
          .then(connection.cut);
      };
      await outcome(open());
      await turn();
      expect(await outcome(open())).toBe('ok');
    },
  );

  test('a source that runs out of time gives its own reason, and the next call tries again', async () => {
    const { hooks, open } = stage({ attachTimeoutMs: 20 });
    hooks.connect = async (_, signal) => {
      await abortable(new Promise(() => {}), signal).catch(turn);
      throw new BrowserError('BROWSER_UNAVAILABLE', 'The port is closed.');
    };
    await expect(open()).rejects.toThrow('The port is closed.');
    hooks.connect = undefined;
    expect(await outcome(open())).toBe('ok');
  });

  test('a relaunch waits until the old process has let go of the profile', async () => {
    const { hooks, open, use, connections, log } = stage();
    const [page, exit] = [await open(), gate()];
    hooks.close = () => exit.passed;
    connections[0].cut();
    await turn();
    const reopened = open();
    await expect(use(page)).rejects.toThrow(/^PAGE_CLOSED: .*browser exited.*shop\.test/);
    await turn();
    expect(log).toEqual(['connect']);
    exit.open();
    await reopened;
    expect(log).toEqual(['connect', 'closed', 'connect']);
  });
});

describe('closing', () => {
  test('twice at once closes the tab once, and ends the call under way', async () => {
    const { open, use, session, log } = stage();
    const page = await open();
    const running = outcome(use(page, sending));
    await turn();
    await Promise.all([1, 2].map(() => session.closePage(page.pageId, callerWith())));
    expect([await running, await outcome(use(page))]).toEqual(['OUTCOME_UNKNOWN', 'PAGE_CLOSED']);
    expect(log).toEqual(['connect', 'close tab1 on 0']);
  });

  test('a detached page connects again to close its tab', async () => {
    const { open, session, log } = stage({ borrowed: true });
    const page = await open();
    await session.browser.disconnect();
    await session.closePage(page.pageId, callerWith());
    expect(log).toEqual(['connect', 'closed', 'connect', 'close tab1 on 1']);
  });

  test('a page whose browser cannot be reached is given up, and the result says that its tab may be left', async () => {
    const { open, session, hooks } = stage({ borrowed: true });
    const page = await open();
    await session.browser.disconnect();
    hooks.connect = () => Promise.reject(new Error('refused'));
    await expect(session.closePage(page.pageId, callerWith())).rejects.toThrow('did not confirm closing its tab');
    await expect.poll(() => session.pages).toEqual([]);
  });

  test('a session closes its own tabs and leaves a claimed one, with its popup', async () => {
    const { open, session, log } = stage({ borrowed: true });
    await open();
    const claimed = session.adopt({ targetId: 'theirs', source: 'claim', control: 'claimed' });
    await turn();
    claimed.driver.events.emit('popup', 'their popup', () => {});
    await Promise.all([session.close('ended'), session.close('ended')]);
    expect(log.toSorted()).toEqual(['close tab1 on 0', 'connect', 'detach their popup', 'detach theirs']);
  });

  test('leaves nothing of a page or a session in memory', async () => {
    const { open, session, runtime, owner } = stage();
    async function comeAndGo() {
      const [page, identity] = [await open(), {}];
      const other = runtime.session(identity, owner);
      await other.openTab('', callerWith());
      const refs = [page, page.actor, other, other.actor].map((held) => new WeakRef(held));
      await Promise.all([session.closePage(page.pageId, callerWith()), runtime.endSession(identity)]);
      return refs;
    }
    const refs = await comeAndGo();
    function alive() {
      collectGarbage();
      return refs.map((ref) => Boolean(ref.deref()));
    }
    // V8 may hold an object for a moment. The wait is shorter than any timer of ours that could.
    await expect.poll(alive, { timeout: 2000 }).toEqual([false, false, false, false]);
  });

  test('a frozen browser does not keep the runtime from ending', async () => {
    const { open, runtime, hooks } = stage();
    await open();
    vi.useFakeTimers();
    hooks.close = hooks.closeTab = () => new Promise(() => {});
    const disposed = vi.fn();
    void runtime.dispose().then(disposed);
    await vi.advanceTimersByTimeAsync(20_000);
    expect(disposed).toHaveBeenCalled();
  });

  test('an idle browser stays for a person who comes while its pages are asked', async () => {
    vi.useFakeTimers();
    const { open, hooks, log } = stage({ idleTimeoutMs: 100 });
    const page = await open();
    const watching = [];
    hooks.holdsWork = () => void watching.push(page.watch());
    await vi.advanceTimersByTimeAsync(1000);
    expect(log).toEqual(['connect']);
    hooks.holdsWork = undefined;
    for (const leave of watching) leave();
    await vi.advanceTimersByTimeAsync(100);
    expect(log).toEqual(['connect', 'closed']);
  });
});

// Vitest fails the run on any uncaught exception or unhandled rejection.
describe('no error leaves an actor', () => {
  test("a page's: its calls settle, its tab is closed, and the session's other pages work", async () => {
    const { open, use, log, warn } = stage();
    const [page, other] = [await open(), await open()];
    const calls = [use(page, sending), use(page)].map(outcome);
    await turn();
    breakActor(page.actor);
    expect(await Promise.all(calls)).toEqual(['OUTCOME_UNKNOWN', 'PAGE_CLOSED']);
    expect(await outcome(use(other))).toBe('ok');
    await expect.poll(() => log).toContain('close tab1 on 0');
    expect(warn).toHaveBeenCalledWith(expect.stringContaining('broken'));
  });

  test("a session's: its calls settle, its tabs are closed, and the agent gets a new session", async () => {
    const { open, use, log, session, runtime, identity, owner } = stage();
    const page = await open();
    const calls = [use(page, sending), use(page)].map(outcome);
    await turn();
    breakActor(session.actor);
    expect(await Promise.all(calls)).toEqual(['OUTCOME_UNKNOWN', 'PAGE_CLOSED']);
    await expect.poll(() => runtime.sessions).toEqual([]);
    expect(log).toContain('close tab1 on 0');
    expect(await outcome(runtime.session(identity, owner).openTab('', callerWith()))).toBe('ok');
  });

  test("a browser's: it is closed, and the next call starts another", async () => {
    const { open, log, session } = stage();
    await open();
    breakActor(session.browser.actor);
    await expect.poll(() => log).toContain('closed');
    expect(await outcome(open())).toBe('ok');
  });

  test("a listener's", async () => {
    const { open, session, warn } = stage();
    for (const name of ['page', 'pageClosed']) {
      session.events.on(name, () => {
        throw new Error('careless');
      });
    }
    await session.closePage((await open()).pageId, callerWith());
    expect(warn).toHaveBeenCalledTimes(2);
  });
});
