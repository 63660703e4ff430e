// What actors ask of a driver.
import type { EventEmitter } from 'node:events';
import type { Operation } from '../core/operation.ts';
import type { Receipt, RequestSummary } from '../core/receipt.ts';
import type { Step, Target } from '../core/steps.ts';
import type { PageRules } from '../policy/page-rules.ts';

export interface Owner {
  readonly sessionId: string;
  readonly workspace: string;
}

export interface Tab {
  /** Names the tab for as long as it lives, across navigations and connections. */
  targetId: string;
  /** The browser has already sent it to the requested URL, so it must not be sent there again. */
  navigated?: boolean;
  background?: boolean;
  flashed?: boolean;
}

/** A way to get a browser. Sessions whose sources have one key share one browser actor. */
export interface BrowserSource {
  readonly key: string;
  /** The browser is not ours: we only ever detach from it, and its tabs outlive the connection. */
  readonly borrowed: boolean;
  /** The browser serves one session, and is given back when that session ends. */
  readonly exclusive?: boolean;
  connect(signal: AbortSignal): Promise<BrowserConnection>;
}

export interface BrowserConnection {
  /** Resolves when the connection has ended, for whatever reason. */
  readonly ended: Promise<void>;
  /** Something the agent should be told when it opens a page. */
  readonly notice?: string;
  open(owner: Owner, url: string, operation: Operation): Promise<Tab>;
  /** The tab that the person is looking at. */
  claim(owner: Owner, operation: Operation): Promise<Tab>;
  /** Rejects with PAGE_CLOSED when the tab no longer exists. */
  attach(targetId: string, setting: PageSetting): Promise<PageDriver>;
  /** Whether closing it now would lose something that belongs to no open page of an agent. */
  isInUse?(): Promise<boolean>;
  /** The session has ended. */
  release(owner: Owner): Promise<void>;
  close(): Promise<void>;
}

export interface PageSetting {
  readonly owner: Owner;
  readonly rules: PageRules;
  /** A page opened it, so a script may close it. */
  readonly isPopup?: boolean;
  /** Counters that outlive a connection, so that no ref is ever given to a second element. */
  readonly refs: { nextElement: number; nextFrame: number };
}

export interface Dialog {
  type: 'alert' | 'confirm' | 'prompt' | 'beforeunload';
  message: string;
  defaultValue?: string;
}

export interface PageEvents {
  closed: [];
  crashed: [];
  revived: [];
  dialog: [open: boolean];
  write: [action: string, open: boolean];
  /** The page opened another tab. The listener returns its pageId through `adopted`. */
  popup: [targetId: string, adopted: (pageId: string | undefined) => void];
}

export interface Outline {
  /** The whole snapshot. */
  text: string;
  /** The line at which the page is scrolled, or its modal dialog starts. */
  focusLine: number;
}

export interface Capture {
  format: 'png' | 'jpeg' | 'pdf';
  fullPage?: boolean;
  target?: Target;
  /** A part of the document, in CSS pixels. */
  clip?: { x: number; y: number; width: number; height: number };
}

export type ConsoleLevel = 'error' | 'warning' | 'info' | 'debug';

/** What happened since the last result without a call asking for it. */
export type News = Pick<Receipt, 'opened' | 'openedUrls' | 'downloads' | 'consoleErrors' | 'notes'> & {
  requests?: RequestSummary[];
};

/** Operations come one at a time. Each races `operation.signal`, and announces its input with `beginInput`. */
export interface PageDriver {
  readonly events: EventEmitter<PageEvents>;
  /** As last seen. */
  readonly url: string;
  readonly title: string;
  readonly dialog: Dialog | undefined;
  /** Runs the steps in order. With none, it reports what has changed since the last result. */
  perform(steps: Step[], operation: Operation): Promise<Omit<Receipt, 'pageId'>>;
  snapshot(request: { target?: Target; urls?: boolean }, operation: Operation): Promise<Outline>;
  screenshot(capture: Capture, operation: Operation): Promise<Buffer>;
  /** Oldest first, at `level` or worse. */
  consoleMessages(level: ConsoleLevel, operation: Operation): Promise<string[]>;
  /** Brings `title` up to date, if the page answers at once. */
  refreshTitle?(): Promise<void>;
  takeNews(): News;
  /** Whether closing the page now would lose unsent input or an open write. */
  holdsWork(): Promise<boolean>;
  close(): Promise<void>;
  detach(): Promise<void>;
}
