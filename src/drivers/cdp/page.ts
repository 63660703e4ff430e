import { EventEmitter } from 'node:events';
import { dirname } from 'node:path';
import type { Protocol } from 'devtools-protocol';
import { ignore, within } from '../../core/async.ts';
import type { Caller } from '../../core/caller.ts';
import { BrowserError } from '../../core/errors.ts';
import type { Operation } from '../../core/operation.ts';
import type { Receipt } from '../../core/receipt.ts';
import type { Step, Target } from '../../core/steps.ts';
import { clip, inert } from '../../core/text.ts';
import { keepDownload } from '../../files/downloads.ts';
import type { Capture, ConsoleLevel, Dialog, News, Outline, PageDriver, PageEvents, PageSetting } from '../contract.ts';
import type { CdpSession } from './connection.ts';
import { ConsoleLog } from './console-log.ts';
import { Downloads } from './downloads.ts';
import { Effects } from './effects.ts';
import { Frames } from './frames.ts';
import { instrument } from './instrument.ts';
import type { Loader } from './loader.ts';
import { NetworkLog } from './network-log.ts';
import { perform } from './perform.ts';
import { Popups } from './popups.ts';
import { Pulse } from './pulse.ts';
import { Reader } from './reader.ts';
import { Recorder } from './recorder.ts';
import { Refusals } from './refusals.ts';
import { screenshot } from './screenshot.ts';
import { Visit } from './visit.ts';
import { isWriting } from './writing.ts';

const LINK_TARGET = /(?<= \[url=)"(?:[^"\\\p{Cc}]|\\["\\])*"(?=\])/gu;
const MAX_NOTES = 10;
const TITLE_WAIT_MS = 200;
/** Generous, since silence is taken for "no", and the page is then closed. */
const UNSENT_INPUT_WAIT_MS = 15_000;

const some = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items : undefined);

/** The application window that a guest page, such as a Desktop sidebar tab, is embedded in. */
export interface Embedder {
  /** Brings the tab forward, as a courtesy. */
  reveal(operation: Operation): Promise<void>;
  /** Runs `capture` while no other page can come forward, and throws at once when no frame can come. */
  whileShown<T>(operation: Operation, capture: () => Promise<T>): Promise<T>;
  /** Keys go to whatever has focus in the window. Runs `type` only while that is this page, and refuses otherwise. */
  withKeyboard(operation: Operation, type: () => Promise<void>): Promise<void>;
  /** A mouse press takes the window's focus. Runs `press` while nothing else needs that, and gives it back. */
  withPointer(operation: Operation, press: () => Promise<void>): Promise<void>;
  close(): Promise<void>;
}

/** Where a page lives. */
export interface Habitat {
  /** We launched the browser: its downloads are ours to save, and the network policy covers all of it. */
  ours: boolean;
  /** Set when there is no window to take a size from, and no person to answer a file chooser. */
  viewport?: { width: number; height: number };
  /** Its files are on another machine. */
  remote?: boolean;
  embedder?: Embedder;
  /** Whether the tab may be behind another, or in a window that is not shown. */
  mayBeHidden(): boolean;
  beforeClose?(): Promise<void>;
}

/** One tab, driven over CDP. It keeps what is known about the tab; the operations are in modules of their own. */
export class CdpPage implements PageDriver {
  readonly events = new EventEmitter<PageEvents>();
  readonly session: CdpSession;
  readonly targetId: string;
  readonly setting: PageSetting;
  readonly habitat: Habitat;
  readonly pulse = new Pulse();
  readonly network = new NetworkLog();
  readonly frames: Frames;
  readonly reader: Reader;
  readonly effects: Effects;
  readonly console: ConsoleLog;
  readonly popups: Popups;
  readonly downloads: Downloads;
  dialog: Dialog | undefined;
  /** The file chooser that the page has opened and nobody has answered. */
  chooser: { session: CdpSession; backendNodeId: number | undefined; multiple: boolean } | undefined;
  /** Where the agent last acted, in the viewport. */
  lastPoint: { x: number; y: number; at: number } | undefined;
  /** The element that the agent last sent input to. */
  lastInput: { label: string | undefined; at: number } | undefined;
  /** The page is known to have taken that input. */
  inputTaken = false;
  /** The latest caller, whose workspace takes the downloads. */
  place: Pick<Caller, 'workspace' | 'readOnly'>;
  viewport: Habitat['viewport'];
  readonly #recorder: Recorder;
  readonly #refusals: Refusals;
  readonly #notes: string[] = [];
  #title = '';
  #leaving = false;

  constructor(session: CdpSession, targetId: string, setting: PageSetting, habitat: Habitat) {
    this.session = session;
    this.targetId = targetId;
    this.setting = setting;
    this.habitat = habitat;
    this.viewport = habitat.viewport;
    this.place = { workspace: setting.owner.workspace, readOnly: true };
    this.frames = new Frames(targetId, setting.refs, this.pulse.beat);
    this.#recorder = new Recorder(session, targetId);
    this.reader = new Reader(this.frames);
    this.effects = new Effects(this.network, targetId, this.pulse.beat, (action, open) =>
      this.events.emit('write', action, open),
    );
    this.console = new ConsoleLog(setting.rules);
    this.#refusals = new Refusals(this.network, setting.rules.network);
    this.popups = new Popups((popupId) => this.#adoptPopup(popupId));
    this.downloads = new Downloads(setting.owner, (staged, name) => this.#keepDownload(staged, name), this.pulse.beat);
  }

  get url(): string {
    return this.setting.rules.shownUrl(this.frames.main.url);
  }

  get title(): string {
    return clip(inert(this.setting.rules.secrets.redact(this.frames.main.world?.title || this.#title)), 300);
  }

  get loader(): Loader {
    return this.frames.loader;
  }

  async start(): Promise<void> {
    const { session, pulse } = this;
    this.loader.watch(session, this.targetId, pulse.beat);
    session.on('Page.javascriptDialogOpening', ({ type, message, defaultPrompt }) =>
      this.#setDialog({ type, message: clip(inert(message), 2000), defaultValue: defaultPrompt }),
    );
    session.on('Page.javascriptDialogClosed', () => this.#setDialog(undefined));
    session.on('Runtime.bindingCalled', ({ payload }) => {
      if (payload === 'input') this.inputTaken = true;
    });
    session.on('Inspector.targetCrashed', () => this.#crash());
    session.onEnd(() => {
      pulse.failure = session.ended;
      this.downloads.outlivePage();
      pulse.beat();
      if (!this.#leaving && !session.connection.root.ended) this.events.emit('closed');
    });
    const sized = this.viewport && this.resize(this.viewport);
    const setUp = Promise.all([sized, instrument(this, session, 'page')]);
    // A page that is stuck, or behind a dialog, finishes its set-up when it can.
    await pulse.race(setUp, () => this.dialog, this.setting.rules.config.timeoutMs, new AbortController().signal);
  }

  /** Listens to the page's own session, or to that of a frame in another process. */
  watch(session: CdpSession): void {
    for (const part of [this.frames, this.network, this.console, this.popups, this.#refusals]) part.watch(session);
    session.on('Page.fileChooserOpened', ({ backendNodeId, mode }) => {
      this.chooser = { session, backendNodeId, multiple: mode === 'selectMultiple' };
      this.pulse.beat();
    });
    if (this.habitat.ours) return;
    session.on('Page.downloadWillBegin', ({ suggestedFilename }) => {
      const fate = this.habitat.remote
        ? 'cannot be fetched from a browser on another machine'
        : 'was left to the browser, which is not ours';
      this.tell(`The download ${JSON.stringify(inert(suggestedFilename))} ${fate}: it has no path here.`);
    });
  }

  resize(viewport: { width: number; height: number }): Promise<void> {
    this.viewport = viewport;
    return this.session.send('Emulation.setDeviceMetricsOverride', {
      ...viewport,
      deviceScaleFactor: 1,
      mobile: false,
    });
  }

  noteTitle({ title, url }: Protocol.Target.TargetInfo): void {
    // An untitled page is listed under its address.
    this.#title = url.includes(title.split('?')[0] ?? '') ? '' : title;
  }

  /** The browser announces no change of title, but every reply of the agent carries it. */
  async refreshTitle(): Promise<void> {
    const { world } = this.frames.main;
    if (world?.unanswered === 0 && !this.dialog) await world.responds(TITLE_WAIT_MS);
  }

  /** Adds a note to the next result. */
  tell(note?: string): void {
    if (note && this.#notes.length < MAX_NOTES && !this.#notes.includes(note)) this.#notes.push(note);
    this.pulse.beat();
  }

  /** The means to work on this page for one operation. */
  visit(operation: Operation): Visit {
    this.place = operation.caller;
    if (this.habitat.mayBeHidden()) this.#recorder.recordFor(operation.remainingMs());
    return new Visit(this, operation);
  }

  perform(steps: Step[], operation: Operation): Promise<Omit<Receipt, 'pageId'>> {
    return perform(this.visit(operation), steps);
  }

  snapshot({ target, urls = false }: { target?: Target; urls?: boolean }, operation: Operation): Promise<Outline> {
    const visit = this.visit(operation);
    return visit.read(async () => {
      const { frame, world } = await visit.locate(target);
      const inner = target && this.frames.get(await world.call('frameIdOf', target));
      const outline = await (inner?.world
        ? this.reader.snapshot(inner, inner.world, undefined, urls)
        : this.reader.snapshot(frame, world, target, urls));
      const masked = (quoted: string): string => JSON.stringify(this.setting.rules.shownUrl(JSON.parse(quoted)));
      return urls ? { ...outline, text: outline.text.replace(LINK_TARGET, masked) } : outline;
    });
  }

  screenshot(capture: Capture, operation: Operation): Promise<Buffer> {
    return screenshot(this.visit(operation), capture);
  }

  async consoleMessages(level: ConsoleLevel): Promise<string[]> {
    this.console.takeErrorCount();
    return this.console.messages(level);
  }

  takeNews(withUnanswered = false): News {
    const { saved, failures } = this.downloads.take();
    for (const failure of failures) this.tell(failure);
    return { ...this.takeNewsButDownloads(withUnanswered), downloads: some(saved) };
  }

  /** For news that is dropped. A download may be another page's, and its path is told only once. */
  takeNewsButDownloads(withUnanswered = false): News {
    const opened = this.popups.takeOpened();
    const requests = this.effects.takeReports(withUnanswered);
    const refused = this.#refusals.take();
    if (refused) this.tell(refused);
    return {
      requests: some(requests.map((request) => ({ ...request, url: this.setting.rules.shownUrl(request.url) }))),
      opened: some(opened.map(({ pageId }) => pageId)),
      openedUrls: some(opened.map(({ url }) => url)),
      consoleErrors: this.console.takeErrorCount() || undefined,
      notes: some(this.#notes.splice(0)),
    };
  }

  async holdsWork(): Promise<boolean> {
    if (this.dialog || this.effects.hasOpenWrite || isWriting(this.network)) return true;
    const { lastWriteAt } = this.effects;
    const agoMs = lastWriteAt === undefined ? undefined : performance.now() - lastWriteAt;
    const answers = this.frames.all.map(
      ({ world }) => world && within(UNSENT_INPUT_WAIT_MS, world.call('holdsUnsentInput', agoMs).catch(ignore)),
    );
    return (await Promise.all(answers)).includes(true);
  }

  async close(): Promise<void> {
    if (this.habitat.embedder) return this.habitat.embedder.close();
    const ended = new Promise<void>((resolve) => this.session.onEnd(resolve));
    await this.habitat.beforeClose?.();
    await this.session.connection.root.send('Target.closeTarget', { targetId: this.targetId });
    await within(2000, ended);
    this.tell(this.downloads.unfinishedNote);
  }

  async detach(): Promise<void> {
    this.#leaving = true;
    await this.session.connection.root.send('Target.detachFromTarget', { sessionId: this.session.id });
  }

  /** A navigation has given a crashed tab a new process. */
  revive(): void {
    this.events.emit('revived');
  }

  async #keepDownload(staged: string, name: string): Promise<string> {
    const { secrets, config } = this.setting.rules;
    const path = await keepDownload(staged, secrets.redact(name), this.place, config);
    secrets.spare(dirname(path));
    return path;
  }

  #crash(): void {
    const failure = new BrowserError('PAGE_CRASHED', 'The page has crashed. Load it again with browser_navigate.');
    this.dialog = undefined;
    this.frames.main.world = undefined;
    this.pulse.failure = failure;
    this.events.emit('crashed');
    this.session.failPending(failure);
    this.pulse.beat();
  }

  #setDialog(dialog: Dialog | undefined): void {
    this.dialog = dialog;
    this.events.emit('dialog', dialog !== undefined);
    this.pulse.beat();
  }

  #adoptPopup(targetId: string): string | undefined {
    let pageId: string | undefined;
    this.events.emit('popup', targetId, (adopted) => {
      pageId = adopted;
    });
    this.tell(pageId ? undefined : 'A popup was refused, because this session has too many pages.');
    return pageId;
  }
}

/** For operations that only the CDP driver has. */
export function requireCdp(driver: PageDriver, what: string): CdpPage {
  if (driver instanceof CdpPage) return driver;
  throw new BrowserError('UNSUPPORTED', `${what} is not available with driver: cli. Set driver to cdp.`);
}
