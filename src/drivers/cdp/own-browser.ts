import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Protocol } from 'devtools-protocol';
import { ignore } from '../../core/async.ts';
import { BrowserError } from '../../core/errors.ts';
import type { Profile } from '../../files/profiles.ts';
import type { PageRules } from '../../policy/page-rules.ts';
import type { BrowserConnection, Owner, PageDriver, PageSetting, Tab } from '../contract.ts';
import type { CdpConnection, CdpSession } from './connection.ts';
import { guardBrowser } from './network-guard.ts';
import type { CdpPage } from './page.ts';
import { Tabs } from './tabs.ts';

const VIEWPORT = { width: 1280, height: 720 };

/** A browser that we launched. Every new tab is held before its first script until it is set up or let go. */
export class OwnBrowser implements BrowserConnection {
  readonly ended: Promise<void>;
  readonly notice: string | undefined;
  readonly #connection: CdpConnection;
  readonly #rules: PageRules;
  readonly #awaitExit: () => Promise<void>;
  readonly #tabs: Tabs;
  readonly #staging: string;
  readonly #held = new Map<string, CdpSession>();
  readonly #opening = new Set<Promise<unknown>>();
  readonly #wanted = new Set<string>();
  readonly #contexts = new Map<Owner, Promise<string>>();
  readonly #downloaders = new Map<string, CdpPage>();
  readonly #saving = new Set<Promise<void>>();
  #keeper: Promise<void> | undefined;
  #keeperId: string | undefined;

  constructor(connection: CdpConnection, rules: PageRules, profile: Profile, awaitExit: () => Promise<void>) {
    this.#connection = connection;
    this.#rules = rules;
    this.#awaitExit = awaitExit;
    this.#tabs = new Tabs(connection);
    this.#staging = join(profile.folder, 'unfinished-downloads');
    this.notice = profile.notice;
    this.ended = connection.ended;
    void connection.ended.then(awaitExit);
  }

  async start(): Promise<void> {
    const { root } = this.#connection;
    root.on('Target.attachedToTarget', (event) => event.waitingForDebugger && void this.#hold(event).catch(ignore));
    root.on('Target.targetDestroyed', ({ targetId }) => {
      if (targetId === this.#keeperId) this.#keeper = undefined;
    });
    root.onEnd(() => {
      for (const guid of this.#downloaders.keys()) this.#endDownload(guid, undefined);
    });
    root.on('Browser.downloadWillBegin', (event) => this.#beginDownload(event));
    root.on('Browser.downloadProgress', ({ guid, state }) => {
      if (state !== 'inProgress')
        this.#endDownload(guid, state === 'completed' ? join(this.#staging, guid) : undefined);
    });
    await Promise.all([
      rm(this.#staging, { recursive: true, force: true }),
      root.send('Target.setAutoAttach', {
        autoAttach: true,
        waitForDebuggerOnStart: true,
        flatten: true,
        filter: [{ type: 'page' }],
      }),
      root.send('Target.setDiscoverTargets', { discover: true, filter: [{ type: 'page' }] }),
      this.#allowDownloads(undefined),
      guardBrowser(root, this.#rules.network),
    ]);
  }

  async open(owner: Owner): Promise<Tab> {
    const { isolated, headless } = this.#rules.config;
    const browserContextId = isolated ? await this.#contextOf(owner) : undefined;
    // A person may close the window at any time.
    if (!headless) await this.#keepLogins();
    // A headless page is kept drawn by a window of its own, for less than recording it would cost.
    // The first page that a person sees must not go into the keeper's window.
    const newWindow = headless || this.#tabs.pages.length === 0 || undefined;
    return this.#createTab({ browserContextId, newWindow }, (id) => this.#wanted.add(id));
  }

  async claim(): Promise<Tab> {
    throw new BrowserError(
      'UNSUPPORTED',
      "This browser is the agent's own, so it has no page of the person's to claim. Use browser_open.",
    );
  }

  attach(targetId: string, setting: PageSetting): Promise<PageDriver> {
    const session = this.#held.get(targetId);
    this.#held.delete(targetId);
    this.#wanted.delete(targetId);
    const { headless } = this.#rules.config;
    const mayBeHidden = (): boolean => !headless || this.#tabs.pages.some((page) => page.setting.isPopup);
    const beforeClose = (): Promise<void> => this.#keepLogins();
    const habitat = { ours: true, viewport: headless ? VIEWPORT : undefined, mayBeHidden, beforeClose };
    return this.#tabs.attach(targetId, setting, habitat, session);
  }

  /** A download outlives its page. A window on screen may have a person at it. */
  async isInUse(): Promise<boolean> {
    if (this.#downloaders.size + this.#saving.size > 0) return true;
    if (this.#rules.config.headless) return false;
    const { targetInfos } = await this.#connection.root.send('Target.getTargets', { filter: [{ type: 'page' }] });
    return targetInfos.some(({ targetId, url }) => targetId !== this.#keeperId || url !== 'about:blank');
  }

  async release(owner: Owner): Promise<void> {
    const browserContextId = await this.#contexts.get(owner);
    this.#contexts.delete(owner);
    if (browserContextId) await this.#connection.root.send('Target.disposeBrowserContext', { browserContextId });
  }

  async close(): Promise<void> {
    this.#connection.root.send('Browser.close').catch(ignore);
    await this.#awaitExit();
    this.#connection.close();
  }

  /** `note` is told of the tab before `#hold` decides on it. */
  #createTab(where: Omit<Protocol.Target.CreateTargetRequest, 'url'>, note: (targetId: string) => void): Promise<Tab> {
    const opening = this.#connection.root
      .send('Target.createTarget', { url: 'about:blank', ...where })
      .then(({ targetId }) => {
        note(targetId);
        return { targetId };
      });
    this.#opening.add(opening);
    return opening.finally(() => this.#opening.delete(opening));
  }

  /**
   * Chromium deletes a profile's session cookies when its last window closes, so one blank tab stays. Its setting
   * to continue the last session would keep them too, but it brings closed pages back.
   */
  async #keepLogins(): Promise<void> {
    const { isolated, headless } = this.#rules.config;
    if (isolated) return;
    const outOfSight = headless ? {} : ({ newWindow: true, windowState: 'minimized' } as const);
    this.#keeper ??= this.#createTab({ ...outOfSight, background: true }, (id) => {
      this.#keeperId = id;
    }).then(ignore, () => {
      this.#keeper = undefined;
    });
    await this.#keeper;
  }

  async #hold({ sessionId, targetInfo }: Protocol.Target.AttachedToTargetEvent): Promise<void> {
    const { targetId, openerId } = targetInfo;
    const session = this.#connection.session(sessionId);
    this.#held.set(targetId, session);
    // A tab of our own making is announced before the command that made it is answered.
    if (!openerId) await Promise.allSettled(this.#opening);
    if (this.#wanted.has(targetId) || !this.#held.has(targetId)) return;
    const offer = targetId === this.#keeperId ? 'not-ours' : this.#tabs.offerPopup(targetInfo);
    if (offer === 'adopted') return;
    this.#held.delete(targetId);
    await session.send('Runtime.runIfWaitingForDebugger');
    if (offer === 'refused') await this.#connection.root.send('Target.closeTarget', { targetId });
    else await this.#connection.root.send('Target.detachFromTarget', { sessionId });
  }

  #beginDownload({ guid, frameId, suggestedFilename }: Protocol.Browser.DownloadWillBeginEvent): void {
    const { pages } = this.#tabs;
    const source = pages.find((page) => page.frames.get(frameId));
    // A link that opens a tab for its download leaves that tab empty, and the browser closes it.
    const opener = source?.frames.loader.committed ? undefined : pages.find((page) => page.popups.has(frameId));
    const page = opener ?? source;
    if (!page) return void this.#connection.root.send('Browser.cancelDownload', { guid }).catch(ignore);
    opener?.popups.discard(frameId);
    this.#downloaders.set(guid, page);
    page.downloads.begin(guid, suggestedFilename);
  }

  #endDownload(guid: string, staged: string | undefined): void {
    const { downloads } = this.#downloaders.get(guid) ?? {};
    this.#downloaders.delete(guid);
    const saving = downloads?.end(guid, staged);
    if (!saving) return;
    this.#saving.add(saving);
    void saving.finally(() => this.#saving.delete(saving));
  }

  #allowDownloads(browserContextId: string | undefined): Promise<void> {
    const behavior = { behavior: 'allowAndName', downloadPath: this.#staging, eventsEnabled: true } as const;
    return this.#connection.root.send('Browser.setDownloadBehavior', { ...behavior, browserContextId });
  }

  #contextOf(owner: Owner): Promise<string> {
    const context =
      this.#contexts.get(owner) ??
      this.#connection.root.send('Target.createBrowserContext', {}).then(async ({ browserContextId }) => {
        await this.#allowDownloads(browserContextId);
        return browserContextId;
      });
    this.#contexts.set(owner, context);
    return context;
  }
}
