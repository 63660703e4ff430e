// The browser that playwright-cli attaches to: only the pages that we drive, each through a view of its own.
// Attached directly, it would miss Desktop's older tabs, reach DSH's page, and dismiss the dialogs of the person's.

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { type WebSocket, WebSocketServer } from 'ws';
import { z } from 'zod';
import { ignore, within } from '../../core/async.ts';
import { messageOf } from '../../core/errors.ts';
import { portOf } from '../../core/http.ts';
import type { CdpPage } from '../cdp/page.ts';
import type { Gate } from '../cdp/snippets/commands.ts';
import { PageView } from '../cdp/snippets/view.ts';

export type Passage = Pick<Gate, 'pass'>;

/** The id of a command of ours, whose answer is not for playwright-cli. */
const OURS = -1;
const commandSchema = z.object({
  id: z.int(),
  method: z.string(),
  sessionId: z.string().optional(),
  params: z.record(z.string(), z.unknown()).optional(),
});
const announcement = z.object({
  method: z.literal('Target.attachedToTarget'),
  params: z.object({ sessionId: z.string() }),
});

/** One page as playwright-cli sees it. Its refs end with it. */
export interface Exhibit {
  readonly view: PageView;
  /** The page's own protocol session first, then its frames'. */
  readonly sessions: Set<string>;
  refs: Set<string>;
  /** Set during the page's turn. At any other time its commands are refused, so none can arrive late or astray. */
  passage: Passage | undefined;
}

export class Showcase {
  /** The page that playwright-cli last made its current tab. */
  selected: Exhibit | undefined;
  readonly #server: WebSocketServer;
  readonly #path = `/${randomUUID()}`;
  /** In the order of playwright-cli's tabs. */
  readonly #exhibits = new Map<CdpPage, Exhibit>();
  #client: WebSocket | undefined;
  #first: CdpPage | undefined;

  constructor() {
    // Only a web page sends an Origin.
    const verifyClient = ({ origin }: { origin?: string }): boolean =>
      !origin && this.#first !== undefined && !this.#client;
    this.#server = new WebSocketServer({ host: '127.0.0.1', port: 0, path: this.#path, verifyClient });
    this.#server.on('connection', (client) => this.#serve(client)).on('error', ignore);
  }

  get isVisited(): boolean {
    return this.#client !== undefined;
  }

  /** Lets one client in while `attach` runs. playwright-cli wants a page from the start. */
  async admit<T>(first: CdpPage, attach: (url: string) => Promise<T>): Promise<T> {
    if (!this.#server.address()) await once(this.#server, 'listening');
    const port = portOf(this.#server);
    this.#first = first;
    try {
      return await attach(`ws://127.0.0.1:${port}${this.#path}`);
    } catch (error) {
      this.dismiss();
      throw error;
    } finally {
      this.#first = undefined;
    }
  }

  async responds(ms: number): Promise<boolean> {
    const client = this.#client;
    client?.ping();
    return client !== undefined && (await within(ms, once(client, 'pong').catch(ignore))) !== undefined;
  }

  indexOf(page: CdpPage): number {
    return [...this.#exhibits.keys()].indexOf(page);
  }

  /** With an `id`, this is the answer to playwright-cli's own request for pages. */
  show(page: CdpPage, id = OURS): Exhibit {
    const known = this.#exhibits.get(page);
    if (known) return known;
    const view = new PageView(page, {
      send: (message) => {
        const sessionId = announcement.safeParse(message).data?.params.sessionId;
        if (sessionId) exhibit.sessions.add(sessionId);
        if (!('id' in message && message.id === OURS)) this.#send(message);
      },
      closed: () => {
        this.#exhibits.delete(page);
        this.selected = undefined;
        const [sessionId] = exhibit.sessions;
        if (sessionId)
          this.#send({ method: 'Target.detachedFromTarget', params: { sessionId, targetId: page.targetId } });
      },
    });
    const exhibit: Exhibit = { view, sessions: new Set(), refs: new Set(), passage: undefined };
    view.lend({
      // The view would leave a command that a rule refuses unanswered, and playwright-cli would hang on it.
      pass: (...command) =>
        (exhibit.passage ?? this.#atRest(page)).pass(...command).catch((error: unknown) => {
          throw new Error(messageOf(error));
        }),
    });
    this.#exhibits.set(page, exhibit);
    page.session.onEnd(() => view.close());
    view.receive({ id, method: 'Target.setAutoAttach' });
    return exhibit;
  }

  /** playwright-cli's daemon exits when it loses its browser. */
  dismiss(): void {
    this.#client?.terminate();
    this.#client = undefined;
    for (const { view } of this.#exhibits.values()) view.close();
  }

  close(): void {
    this.dismiss();
    this.#server.close();
  }

  /** Playwright loads its own helpers with `Runtime.evaluate`, and never tries again. All else is `callFunctionOn`. */
  #atRest(page: CdpPage): Passage {
    return {
      pass: async (session, { method }, forward) => {
        if (method === 'Runtime.evaluate' || (method === 'Runtime.callFunctionOn' && page === this.#first))
          return forward(session);
        throw new Error("It is not this page's turn.");
      },
    };
  }

  #serve(client: WebSocket): void {
    this.#client = client;
    client.on('error', ignore).on('close', () => this.#client === client && this.dismiss());
    client.on('message', (data) => {
      try {
        this.#receive(commandSchema.parse(JSON.parse(String(data))));
      } catch {
        this.dismiss();
      }
    });
  }

  #receive(command: z.infer<typeof commandSchema>): void {
    const { id, method, sessionId } = command;
    const exhibits = [...this.#exhibits.values()];
    const refuse = (message: string): void => this.#send({ id, sessionId, error: { message } });
    if (sessionId !== undefined) {
      const exhibit = exhibits.find(({ sessions }) => sessions.has(sessionId));
      if (method === 'Page.bringToFront') this.selected = exhibit;
      // The file chooser stays the person's.
      if (method === 'Page.setInterceptFileChooserDialog') this.#send({ id, sessionId, result: {} });
      else if (exhibit) exhibit.view.receive(command);
      else refuse('Session with given id not found.');
    } else if (method === 'Target.setAutoAttach' && this.#first) {
      this.selected = this.show(this.#first, id);
    } else if (method === 'Browser.getVersion' && this.#first) {
      const { root } = this.#first.session.connection;
      root.send(method).then(
        (result) => this.#send({ id, result }),
        () => refuse('The browser has gone.'),
      );
    } else if (method === 'Target.getTargetInfo') this.#send({ id, result: {} });
    else refuse(`${method} is not available: only the session's own page is.`);
  }

  #send(message: object): void {
    this.#client?.send(JSON.stringify(message));
  }
}
