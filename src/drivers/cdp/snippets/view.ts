import { ignore } from '../../../core/async.ts';
import { BrowserError, messageOf } from '../../../core/errors.ts';
import type { Command } from '../../../workers/snippet-protocol.ts';
import type { CdpSession } from '../connection.ts';
import type { CdpPage } from '../page.ts';
import { type Gate, LASTING, PASSIVE, type Relay, SETTLED, unsupported } from './commands.ts';

/** While it is attached, every event of the page is sent twice. */
const IDLE_MS = 30_000;
const NEXT_DIALOG_MS = 1000;

interface Client {
  send(message: object): void;
  closed(): void;
}

/**
 * Shows Playwright a browser that holds one page. It has a protocol session of its own, and acts only while it is
 * lent to an operation.
 */
export class PageView {
  readonly page: CdpPage;
  /** The latest command that a rule refused. `fatal` when Playwright would try it again until its timeout. */
  refusal: { error: BrowserError; fatal: boolean } | undefined;
  /** Scripts that the page has been sent and has not finished. */
  evaluating = 0;
  readonly #client: Client;
  readonly #sessions = new Map<string | undefined, CdpSession>();
  #top: Promise<CdpSession> | undefined;
  #gate: Pick<Gate, 'pass'> | undefined;
  #idle: NodeJS.Timeout | undefined;
  #spent = false;
  #closed = false;

  constructor(page: CdpPage, client: Client) {
    this.page = page;
    this.#client = client;
  }

  lend(gate: Pick<Gate, 'pass'>): void {
    clearTimeout(this.#idle);
    this.#gate = gate;
    this.refusal = undefined;
  }

  /** Returns whether routes, listeners or the like have ended with the loan. */
  takeBack(hasListeners: boolean): boolean {
    const spent = this.#spent || hasListeners;
    this.#gate = undefined;
    if (spent) this.close();
    else this.#idle = setTimeout(() => this.close(), IDLE_MS).unref();
    return spent;
  }

  noteStraggler(): void {
    this.page.tell('A snippet returned before all its calls had finished, and those were stopped. Await each call.');
    if (!this.#gate) this.close();
  }

  receive(command: Command): void {
    const { id, sessionId } = command;
    let answered = false;
    const reply = (outcome: object): void => {
      if (!answered) this.#send({ id, sessionId, ...outcome });
      answered = true;
    };
    const succeed = (result: unknown): void => reply({ result: result ?? {} });
    const fail = (error: unknown): void => {
      if (error instanceof BrowserError && !error.code.startsWith('PAGE_') && !this.refusal?.fatal)
        this.refusal = { error, fatal: /^(Runtime|DOM|Input)\./.test(command.method) };
      if (this.refusal?.fatal) this.page.pulse.beat();
      else reply({ error: { message: messageOf(error) } });
    };
    // Playwright relies on the order of answers and events. Each is passed on exactly one tick after it came.
    const relay: Relay = (session, changes) =>
      session.relay(command.method, { ...command.params, ...changes }).then(succeed, fail);
    this.#answer(command, relay).then(succeed, fail);
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    clearTimeout(this.#idle);
    this.#top?.then((session) => this.#detach(session)).catch(ignore);
    this.#client.closed();
  }

  /** A browser that draws no dialogs dismisses the open one when a session leaves. So it waits, for a whole chain. */
  async #detach({ id, connection }: CdpSession): Promise<void> {
    const { page } = this;
    const { signal } = new AbortController();
    while (page.dialog && !page.pulse.failure) {
      await page.pulse.until(() => !page.dialog, Number.POSITIVE_INFINITY, signal).catch(ignore);
      const scriptEnded = page.session.send('Runtime.evaluate', { expression: '0' });
      await page.pulse.race(scriptEnded, () => page.dialog, NEXT_DIALOG_MS, signal).catch(ignore);
    }
    await connection.root.send('Target.detachFromTarget', { sessionId: id });
  }

  #send(message: object): void {
    if (!this.#closed) this.#client.send(message);
  }

  async #answer(command: Command, relay: Relay): Promise<unknown> {
    const { method, params, sessionId } = command;
    if (sessionId === undefined) return this.#answerForBrowser(method);
    const session = this.#sessions.get(sessionId);
    if (!session) throw new Error('Session with given id not found.');
    const isEmptyScript = method === 'Page.addScriptToEvaluateOnNewDocument' && params?.source === '';
    if (PASSIVE.has(method) || isEmptyScript) return relay(session);
    if (SETTLED.has(method)) return {};
    // A frame must never wait for a process that may be stuck.
    if (method === 'Target.setAutoAttach') {
      const filter = [{ type: 'iframe' }, { type: 'worker' }];
      return relay(session, { waitForDebuggerOnStart: false, flatten: true, filter });
    }
    if (!this.#gate) {
      this.close();
      throw new Error('The snippet has ended.');
    }
    this.#spent ||= LASTING.has(method);
    const count = Number(method.startsWith('Runtime.'));
    this.evaluating += count;
    return this.#gate.pass(session, command, relay).finally(() => {
      this.evaluating -= count;
    });
  }

  async #answerForBrowser(method: string): Promise<unknown> {
    const { root } = this.page.session.connection;
    if (method === 'Browser.getVersion') return root.send(method);
    if (method === 'Target.getTargetInfo') return {};
    if (method !== 'Target.setAutoAttach' || this.#top || this.#closed) throw unsupported(method);
    const { targetId } = this.page;
    this.#top = root
      .send('Target.attachToTarget', { targetId, flatten: true })
      .then(({ sessionId }) => root.connection.session(sessionId));
    const [session, { targetInfo }] = await Promise.all([this.#top, root.send('Target.getTargetInfo', { targetId })]);
    this.#own(session);
    session.onEnd(() => this.close());
    session.on('Inspector.targetCrashed', () => this.close());
    // Playwright sets itself up again in every new document, which would slow a load that no snippet asked for.
    session.on('Page.frameStartedNavigating', ({ frameId }) => frameId === targetId && !this.#gate && this.close());
    // Playwright drops a target of any other type, such as a guest's.
    const shown = { ...targetInfo, type: 'page', openerId: undefined, browserContextId: 'view' };
    const params = { sessionId: session.id, targetInfo: shown, waitingForDebugger: false };
    this.#send({ method: 'Target.attachedToTarget', params });
    return {};
  }

  #own(session: CdpSession): void {
    this.#sessions.set(session.id, session);
    session.onEnd(() => this.#sessions.delete(session.id));
    session.on('Target.attachedToTarget', ({ sessionId }) => this.#own(session.connection.session(sessionId)));
    session.tap((method, params) => queueMicrotask(() => this.#send({ sessionId: session.id, method, params })));
  }
}
