import type { Caller } from '../../../core/caller.ts';
import { hasCode } from '../../../core/errors.ts';
import type { CdpPage } from '../../../drivers/cdp/page.ts';
import type { Dialog, PageDriver } from '../../../drivers/contract.ts';
import type { TaskId } from '../../../drivers/service/contract.ts';
import type { Page } from '../../page.ts';
import type { Session } from '../../session.ts';
import type { ServiceFiles } from './files.ts';
import { Routes } from './routes.ts';
import { Tab } from './tab.ts';

export type Setting = (page: CdpPage) => Promise<unknown>;

/** A task as the service holds it: its own tabs, and what has been set for all of them. */
export class ServedTask {
  readonly id: TaskId;
  readonly session: Session;
  readonly files: ServiceFiles;
  readonly routes = new Routes();
  /** For the next reply that succeeds. */
  readonly notes: string[] = [];
  dismissesDialogs = false;
  lastDialog: (Dialog & { seq: number; timestamp: number }) | undefined;
  #dialogs = 0;
  #tabs: Tab[] = [];
  #current: Tab | undefined;
  readonly #popups = new Set<string>();
  readonly #watched = new WeakSet<PageDriver>();
  readonly #settings = new Map<string, Setting>();
  readonly #applied = new WeakMap<CdpPage, WeakSet<Setting>>();

  constructor(id: TaskId, session: Session, files: ServiceFiles) {
    this.id = id;
    this.session = session;
    this.files = files;
  }

  /** Those that it opened, and those that they did. */
  get tabs(): Tab[] {
    const open = this.session.pages;
    const popups = open.filter(({ targetId }) => this.#popups.delete(targetId)).map((page) => new Tab(page));
    this.#tabs = [...this.#tabs.filter(({ page }) => open.includes(page)), ...popups];
    for (const { page } of this.#tabs) this.#watch(page);
    return this.#tabs;
  }

  /** When the current tab has closed, the first one takes its place. */
  get current(): Tab | undefined {
    const { tabs } = this;
    return tabs.find((tab) => tab === this.#current) ?? tabs[0];
  }

  /** The tab that the caller takes for the current one, which may have closed since. */
  get intended(): Tab | undefined {
    return this.#current;
  }

  select(tab: Tab | undefined): void {
    this.#current = tab;
  }

  /** `navigated`: the browser has loaded the URL itself. */
  async openTab(url: string, caller: Caller): Promise<{ tab: Tab; navigated: boolean }> {
    const opened = await this.session.openTab(url, caller);
    const tab = new Tab(opened.page);
    if (opened.notice) this.notes.push(opened.notice);
    this.#tabs.push(tab);
    this.#current = tab;
    return { tab, navigated: opened.tab.navigated ?? false };
  }

  async closeTabs(tabs: Tab[], caller: Caller): Promise<void> {
    const closings = await Promise.allSettled(
      tabs.map(async (tab) => {
        await this.session.closePage(tab.page.pageId, caller).catch((error: unknown) => {
          if (!hasCode(error, 'PAGE_CLOSED')) throw error;
        });
        this.#tabs = this.#tabs.filter((other) => other !== tab);
      }),
    );
    this.#current = this.current;
    for (const closing of closings) if (closing.status === 'rejected') throw closing.reason;
  }

  noteDialog(dialog: Dialog): void {
    this.lastDialog = { ...dialog, seq: ++this.#dialogs, timestamp: Date.now() };
  }

  /** Replaces the setting of that name. Each tab gets it before its next command. */
  set(name: string, setting: Setting): void {
    this.#settings.set(name, setting);
  }

  async prepare(tab: Tab, page: CdpPage): Promise<void> {
    this.#watch(tab.page);
    const applied = this.#applied.get(page) ?? new WeakSet();
    this.#applied.set(page, applied);
    for (const setting of this.#settings.values()) {
      if (applied.has(setting)) continue;
      applied.add(setting);
      await setting(page);
    }
  }

  #watch({ driver }: Page): void {
    if (!driver || this.#watched.has(driver)) return;
    this.#watched.add(driver);
    driver.events.on('popup', (targetId) => this.#popups.add(targetId));
  }
}
