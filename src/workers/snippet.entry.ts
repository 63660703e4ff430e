// The process that runs a session's snippets. Its arguments are the path of playwright-core and a folder that is never made.
import { AsyncLocalStorage } from 'node:async_hooks';
import { createRequire, syncBuiltinESMExports } from 'node:module';
import threads from 'node:worker_threads';
import type * as Playwright from 'playwright-core';
import { ignore } from '../core/async.ts';
import { messageOf } from '../core/errors.ts';
import type { Command, FromRunner, ToRunner } from './snippet-protocol.ts';
import { explain, listenerCount, refuse, runBody, SnippetLog } from './snippet-scope.ts';

interface Run {
  ended: boolean;
  log: SnippetLog;
}

interface View {
  transport: Playwright.ConnectOverCDPTransport;
  connecting: Promise<Playwright.Page>;
  page?: Playwright.Page;
}

const [playwrightPath = '', artifactsDir] = process.argv.slice(2);
const { chromium }: typeof Playwright = createRequire(import.meta.url)(playwrightPath);
const views = new Map<number, View>();
/** Tells which snippet a command comes from, even one that returned long ago. */
const runs = new AsyncLocalStorage<Run>();
const post = (message: FromRunner): void => void process.send?.(message);

function transportFor(view: number): Playwright.ConnectOverCDPTransport {
  const transport: Playwright.ConnectOverCDPTransport = {
    send(command: Command) {
      if (!runs.getStore()?.ended || command.method === 'Runtime.releaseObject')
        return post({ type: 'command', view, command });
      post({ type: 'straggler', view });
      const { id, sessionId } = command;
      runs.exit(() => transport.onmessage?.({ id, sessionId, error: { message: 'The snippet has ended.' } }));
    },
    close() {
      post({ type: 'disconnected', view });
      drop(view);
    },
  };
  return transport;
}

function drop(view: number): void {
  const transport = views.get(view)?.transport;
  views.delete(view);
  transport?.onclose?.();
}

async function connect(transport: Playwright.ConnectOverCDPTransport): Promise<Playwright.Page> {
  const browser = await chromium.connectOverCDP(transport, {
    noDefaults: true,
    isLocal: true,
    artifactsDir,
    timeout: 0,
  });
  const page = browser.contexts()[0]?.pages()[0];
  if (!page) throw new Error('Playwright could not attach to the page.');
  // Playwright would wait for ever for a tab that the host does not close.
  page.close = refuse('A snippet cannot close its page. Use browser_close.');
  return page;
}

async function prepare(id: number): Promise<void> {
  try {
    const transport = views.get(id)?.transport ?? transportFor(id);
    const view = views.get(id) ?? { transport, connecting: connect(transport) };
    views.set(id, view);
    view.page = await view.connecting;
    post({ type: 'ready', view: id });
  } catch (error) {
    post({ type: 'ready', view: id, error: messageOf(error) });
  }
}

async function run({ view, body, timeoutMs, refs }: Extract<ToRunner, { type: 'run' }>): Promise<void> {
  const page = views.get(view)?.page;
  if (!page)
    return post({ type: 'finished', view, error: 'The page is no longer connected.', logs: [], listens: true });
  const current = { ended: false, log: new SnippetLog() };
  const listeners = listenerCount(page);
  page.setDefaultTimeout(timeoutMs);
  page.setDefaultNavigationTimeout(timeoutMs);
  const outcome = await runs
    .run(current, () => runBody(body, page, refs, current.log))
    .then(
      (json) => ({ json }),
      (error: unknown) => ({ error: explain(error) }),
    );
  current.ended = true;
  post({ type: 'finished', view, ...outcome, logs: current.log.lines, listens: listenerCount(page) > listeners });
}

function deliver(id: number, message: object): void {
  const view = views.get(id);
  const isDialog = 'method' in message && message.method === 'Page.javascriptDialogOpening';
  // Playwright would dismiss a dialog that nobody listens for.
  if (isDialog && !(view?.page && listenerCount(view.page, 'dialog') > 0)) post({ type: 'dialog', view: id });
  else view?.transport.onmessage?.(message);
}

function handle(message: ToRunner): void {
  if (message.type === 'message') deliver(message.view, message.message);
  else if (message.type === 'closed') drop(message.view);
  else (message.type === 'prepare' ? prepare(message.view) : run(message)).catch(ignore);
}

// Each in a task of its own: Playwright must have acted on an answer before it sees the event that follows.
process.on('message', (message: ToRunner) => setImmediate(handle, message));
process.on('disconnect', () => process.exit());
// Also gets the rejections that nobody handles.
process.on('uncaughtException', (error) => runs.getStore()?.log.add(`Uncaught ${explain(error)}`));

// A snippet in an endless loop would never see its host go. This thread is the only one that the process may start.
const watch = `setInterval(() => process.ppid === ${process.ppid} || process.kill(process.pid, 'SIGKILL'), 500)`;
new threads.Worker(watch, { eval: true }).unref();
Object.assign(threads, { Worker: undefined });
syncBuiltinESMExports();

for (const name of Object.keys(process.env)) if (name !== 'SYSTEMROOT') delete process.env[name];
// These would go around the browser, and so around the network policy.
const offline = refuse('A snippet has no network of its own. Use page.evaluate(() => fetch(…)).');
Object.assign(globalThis, { fetch: offline, WebSocket: undefined });
