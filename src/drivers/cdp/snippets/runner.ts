import { type ChildProcess, fork } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve as resolvePath } from 'node:path';
import { builtFile, packageRoot } from '../../../core/assets.ts';
import { ignore } from '../../../core/async.ts';
import { type FromRunner, fromRunner, type ToRunner } from '../../../workers/snippet-protocol.ts';
import type { CdpPage } from '../page.ts';
import { PageView } from './view.ts';

const HEAP_MB = 512;
/** Playwright looks for these as it loads, and does not expect to be refused. */
const WSL_MARKS = ['/proc/version', '/proc/sys/fs/binfmt_misc/WSLInterop', '/run/WSL'];

export type Report = Extract<FromRunner, { type: 'ready' | 'dialog' | 'finished' }>;

function start(workspace: string): ChildProcess {
  const playwright = dirname(createRequire(import.meta.url).resolve('playwright-core/package.json'));
  // Playwright looks at a file before it uploads it. Node 20 aborts on a folder named twice, even as `a/` and `a`.
  // Permissions are compared as text, and only the native call gives a path in the case that the disk has.
  // Node takes a `*` to mean anything from there on, and has no way to escape it.
  const own = [resolvePath(workspace), realpathSync.native(workspace)].filter((path) => !path.includes('*'));
  const folders = new Set([builtFile(''), playwright, ...own]);
  const readable = [...folders, join(packageRoot, 'package.json'), ...(process.platform === 'linux' ? WSL_MARKS : [])];
  return fork(builtFile('snippet.js'), [join(playwright, 'index.js'), builtFile('no-artifacts')], {
    cwd: workspace,
    // Under Electron, `fork` adds ELECTRON_RUN_AS_NODE only when the environment is inherited.
    env: process.versions.electron ? { ELECTRON_RUN_AS_NODE: '1' } : {},
    execArgv: [
      process.allowedNodeEnvironmentFlags.has('--permission') ? '--permission' : '--experimental-permission',
      ...readable.map((path) => `--allow-fs-read=${path}`),
      '--allow-worker',
      `--max-old-space-size=${HEAP_MB}`,
      '--no-warnings',
    ],
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
}

/** One child process, and the views of pages that it is connected to. */
export class Runner {
  readonly workspace: string;
  readonly events = new EventEmitter<{ report: [Report]; ended: [] }>();
  readonly exited: Promise<void>;
  /** Completes "Its process …", once it has ended. */
  fate: string | undefined;
  readonly #child: ChildProcess;
  readonly #views = new Map<number, PageView>();
  #lastView = 0;
  #complaint = '';

  constructor(workspace: string) {
    this.workspace = workspace;
    this.#child = start(workspace);
    this.#child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      this.#complaint = (this.#complaint + text).slice(0, 4000);
    });
    this.#child.on('message', (message) => this.#receive(message));
    this.exited = new Promise((resolve) => {
      const end = (fate: string): void => {
        this.stop(fate);
        resolve();
      };
      this.#child.on('error', (error) => end(`failed: ${error.message}`));
      this.#child.once('close', (code, signal) =>
        end(
          /heap|out of memory/i.test(this.#complaint)
            ? `ran out of memory (${HEAP_MB} MB)`
            : `exited with ${signal ?? `code ${code}`}`,
        ),
      );
    });
  }

  /** What it wrote to stderr. */
  get complaint(): string {
    return this.#complaint.trim();
  }

  send(message: ToRunner): void {
    if (!this.fate) this.#child.send(message, ignore);
  }

  isConnectedTo(page: CdpPage): boolean {
    return [...this.#views.values()].some((view) => view.page === page);
  }

  /** The number under which the process knows this page, and the view behind it. */
  viewOf(page: CdpPage): [id: number, view: PageView] {
    const known = [...this.#views].find(([, view]) => view.page === page);
    if (known) return known;
    const id = ++this.#lastView;
    const view = new PageView(page, {
      send: (message) => this.send({ type: 'message', view: id, message }),
      closed: () => {
        this.#views.delete(id);
        this.send({ type: 'closed', view: id });
      },
    });
    this.#views.set(id, view);
    return [id, view];
  }

  stop(fate = 'was stopped'): void {
    if (this.fate) return;
    this.fate = fate;
    this.#child.kill('SIGKILL');
    for (const view of this.#views.values()) view.close();
    this.events.emit('ended');
  }

  #receive(raw: unknown): void {
    const { data: message } = fromRunner.safeParse(raw);
    if (!message || this.fate) return;
    const view = this.#views.get(message.view);
    if (message.type === 'command') view?.receive(message.command);
    else if (message.type === 'disconnected') view?.close();
    else if (message.type === 'straggler') view?.noteStraggler();
    else this.events.emit('report', message);
  }
}
