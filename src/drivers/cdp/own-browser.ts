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
    root.on('Browser.downloadWillBegin', (event) => this.#beginDownload(event));
    root.on('Browser.downloadProgress', ({ guid, state }) => {
      if (state === 'inProgress') return;
      this.#downloaders.get(guid)?.downloads.end(guid, state === 'completed' ? join(this.#staging, guid) : undefined);
      this.#downloaders.delete(guid);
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
    const browserContextId = this.#rules.config.isolated ? await this.#contextOf(owner) : undefined;
    // A window of its own keeps a page drawn, for less than recording it would cost.
    const opening = this.#connection.root
      .send('Target.createTarget', {
        url: 'about:blank',
        browserContextId,
        newWindow: this.#rules.config.headless || undefined,
      })
      .then(({ targetId }) => {
        this.#wanted.add(targetId);
        return { targetId };
      });
    this.#opening.add(opening);
    return opening.finally(() => this.#opening.delete(opening));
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
    const habitat = { ours: true, viewport: headless ? VIEWPORT : undefined, mayBeHidden };
    return this.#tabs.attach(targetId, setting, habitat, session);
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

  async #hold({ sessionId, targetInfo }: Protocol.Target.AttachedToTargetEvent): Promise<void> {
    const { targetId, openerId } = targetInfo;
    const session = this.#connection.session(sessionId);
    this.#held.set(targetId, session);
    // A tab of our own making is announced before the command that made it is answered.
    if (!openerId) await Promise.allSettled(this.#opening);
    if (this.#wanted.has(targetId) || !this.#held.has(targetId)) return;
    const offer = this.#tabs.offerPopup(targetInfo);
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
