import { abortable, ignore } from '../../core/async.ts';
import { BrowserError } from '../../core/errors.ts';
import type { Operation } from '../../core/operation.ts';
import type { PageRules } from '../../policy/page-rules.ts';
import { type CdpConnection, type CdpSession, ProtocolError } from '../cdp/connection.ts';
import { guardBrowser } from '../cdp/network-guard.ts';
import type { Habitat } from '../cdp/page.ts';
import { Tabs } from '../cdp/tabs.ts';
import type { BrowserConnection, Owner, PageDriver, PageSetting, Tab } from '../contract.ts';
import { activeTab } from './active-tab.ts';
import { Newcomers } from './newcomers.ts';
import { Sidebar } from './sidebar.ts';
import type { DesktopWindow } from './sidebar-protocol.ts';
import { connectSocket } from './socket.ts';
import { checkTab, isTab, isWebContent, peek, type TargetInfo } from './targets.ts';

const RESPONSE_MS = 3000;

export interface Loan {
  socketUrl: URL;
  /** Its files are on another machine. */
  remote: boolean;
  /** Known beforehand to be DSH Desktop. Otherwise that is told by its window. */
  isDesktop?: boolean;
  window?: DesktopWindow;
  /** It serves one session and no person, so settings may cover all of it. */
  exclusive?: boolean;
  /** Set when it is known to have no window. */
  viewport?: Habitat['viewport'];
  /** Runs once the connection has ended. */
  giveBack?(): Promise<void>;
}

/** Nobody could fetch a download from another machine's browser, which is about to be thrown away. */
async function takeOver(root: CdpSession, rules: PageRules, remote: boolean): Promise<void> {
  await guardBrowser(root, rules.network);
  if (remote) await root.send('Browser.setDownloadBehavior', { behavior: 'deny' });
}

/** A browser that is not ours. Nothing is set for the whole of it, and only the tabs that we drive are attached. */
export class BorrowedBrowser implements BrowserConnection {
  readonly ended: Promise<void>;
  readonly #connection: CdpConnection;
  readonly #rules: PageRules;
  readonly #loan: Loan;
  readonly #tabs: Tabs;
  readonly #targets = new Map<string, TargetInfo>();
  readonly #guests: Sidebar | undefined;
  readonly #newcomers: Newcomers;
  readonly #contexts = new Map<Owner, Promise<string>>();
  readonly #givenBack: Promise<void>;
  #isDesktop: boolean;

  static async connect(loan: Loan, rules: PageRules, signal: AbortSignal): Promise<BorrowedBrowser> {
    const connection = await connectSocket(loan.socketUrl, signal);
    // A page that could reach the debugging port could drive every tab.
    rules.network.forbid(loan.socketUrl.origin, "the browser's debugging port");
    const browser = new BorrowedBrowser(connection, rules, loan);
    try {
      await abortable(connection.root.send('Target.setDiscoverTargets', { discover: true }), signal);
      if (rules.network.hasLists && !browser.sidebar) await abortable(browser.#newcomers.holdNewTabs(), signal);
      if (loan.exclusive) await abortable(takeOver(connection.root, rules, loan.remote), signal);
      return browser;
    } catch (cause) {
      connection.close();
      throw new BrowserError('BROWSER_UNAVAILABLE', 'The endpoint does not answer as a browser. Check its address.', {
        cause,
      });
    }
  }

  private constructor(connection: CdpConnection, rules: PageRules, loan: Loan) {
    this.#connection = connection;
    this.#rules = rules;
    this.#loan = loan;
    this.#tabs = new Tabs(connection);
    this.#newcomers = new Newcomers(connection, this.#tabs);
    this.#isDesktop = loan.isDesktop ?? false;
    this.#guests = loan.window && new Sidebar(connection, loan.window, rules, this.#targets);
    this.ended = connection.ended;
    this.#givenBack = connection.ended.then(loan.giveBack).catch(ignore);
    connection.root.on('Target.targetCreated', ({ targetInfo }) => this.#see(targetInfo));
    connection.root.on('Target.targetInfoChanged', ({ targetInfo }) => this.#see(targetInfo));
    connection.root.on('Target.targetDestroyed', ({ targetId }) => {
      this.#targets.delete(targetId);
      this.#guests?.forget(targetId);
    });
  }

  /** Set when this browser is DSH Desktop. */
  get sidebar(): Sidebar | undefined {
    this.#isDesktop ||= [...this.#targets.values()].some((target) => this.#guests?.isShell(target));
    return this.#isDesktop ? this.#guests : undefined;
  }

  open(owner: Owner, url: string, operation: Operation): Promise<Tab> {
    return this.#newcomers.expect(this.sidebar?.open(owner, url, operation) ?? this.#createTab(owner));
  }

  async claim(owner: Owner, operation: Operation): Promise<Tab> {
    const targetId = await (this.sidebar?.claim(owner, operation) ??
      activeTab(this.#connection, this.#loan.socketUrl, this.#rules.network));
    this.#check(targetId);
    // A dialog that opened before we attached can be neither seen nor answered.
    if (await peek(this.#connection, targetId, 'true', RESPONSE_MS)) return { targetId };
    throw new BrowserError(
      'NOT_ACTIONABLE',
      'The visible page does not respond: it shows a dialog, is waiting for its server, or is stuck. Ask the person to see to it, then claim it again.',
    );
  }

  async attach(targetId: string, setting: PageSetting): Promise<PageDriver> {
    this.#check(targetId);
    const embedder = this.sidebar?.embedderOf(targetId, setting.owner);
    const { remote, viewport } = this.#loan;
    const habitat = { ours: false, remote, viewport, embedder, mayBeHidden: () => !embedder };
    const page = await this.#tabs.attach(targetId, setting, habitat, this.#newcomers.takeHeld(targetId));
    const target = this.#targets.get(targetId);
    if (target) page.noteTitle(target);
    return page;
  }

  async release(owner: Owner): Promise<void> {
    const browserContextId = await this.#contexts.get(owner);
    this.#contexts.delete(owner);
    if (browserContextId) await this.#connection.root.send('Target.disposeBrowserContext', { browserContextId });
  }

  async close(): Promise<void> {
    this.#connection.close();
    await this.#givenBack;
  }

  #check(targetId: string): void {
    const target = this.#targets.get(targetId);
    if (!target) throw new BrowserError('PAGE_CLOSED', 'The tab no longer exists.');
    if (!this.#guests?.isInLobby(target)) checkTab(target, this.#rules.network);
  }

  /** In the background: selecting it would take the focus from the person's tab, and dismiss its dialog. */
  async #createTab(owner: Owner): Promise<Tab> {
    try {
      const browserContextId = this.#rules.config.isolated ? await this.#contextOf(owner) : undefined;
      const request = { url: 'about:blank', background: true, browserContextId };
      const { targetId } = await this.#connection.root.send('Target.createTarget', request);
      return { targetId };
    } catch (cause) {
      if (!(cause instanceof ProtocolError)) throw cause;
      throw new BrowserError(
        'UNSUPPORTED',
        `This browser does not open tabs on request (${cause.message}). Ask the person to open the page, then use browser_claim.`,
        { cause },
      );
    }
  }

  #contextOf(owner: Owner): Promise<string> {
    const context =
      this.#contexts.get(owner) ??
      this.#connection.root
        .send('Target.createBrowserContext', { disposeOnDetach: true })
        .then(({ browserContextId }) => browserContextId);
    this.#contexts.set(owner, context);
    return context;
  }

  #see(target: TargetInfo): void {
    const { targetId, url } = target;
    const before = this.#targets.get(targetId);
    this.#targets.set(targetId, target);
    this.#guests?.see(target);
    if (isTab(target) && !(before && isTab(before))) this.#newcomers.discovered(target, this.sidebar !== undefined);
    if (isWebContent(url)) return;
    // The person has taken a tab that we drive to a file or to the browser's settings.
    const page = this.#tabs.pages.find((driven) => driven.targetId === targetId);
    page?.events.emit('closed');
    page?.detach().catch(ignore);
  }
}
