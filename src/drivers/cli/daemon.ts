import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { BrowserError, hasCode } from '../../core/errors.ts';
import type { Operation } from '../../core/operation.ts';
import { isAlive } from '../../files/profile-lock.ts';
import { removeAbandoned, removeFolder, scratchFolder } from '../../files/scratch.ts';
import type { PageRules } from '../../policy/page-rules.ts';
import type { CdpPage } from '../cdp/page.ts';
import { resolveCommand } from './command.ts';
import { daemonPid } from './output.ts';
import { checkInvocation, type Invocation, type Launch, runCli } from './process.ts';
import { type Exhibit, type Passage, Showcase } from './showcase.ts';

/** Kept back from the deadline, so that a failure can name the command. */
const MARGIN_MS = 200;
const PROBE_MS = 3000;
const SELECT_TRIES = 3;

export type TakeTurn = <T>(operation: Operation, work: () => Promise<T>) => Promise<T>;

/** A page's turn at playwright-cli: it is the current tab, and only its commands reach the browser. */
export interface Turn {
  readonly exhibit: Exhibit;
  readonly folder: string;
  run(passage: Passage): Promise<string>;
}

const isReported = (error: unknown): boolean => hasCode(error, 'CLI_FAILURE');

/** playwright-cli's background process. It has one current tab, so all pages of all sessions take turns. */
export class Daemon {
  readonly #rules: PageRules;
  readonly #takeTurn: TakeTurn;
  #showcase: Showcase | undefined;
  #launch: Launch | undefined;
  #pid: number | undefined;

  constructor(rules: PageRules, takeTurn: TakeTurn) {
    this.#rules = rules;
    this.#takeTurn = takeTurn;
  }

  /** Resolving the page, selecting it and the command are one turn. */
  async onPage<T>(
    page: CdpPage,
    invocation: Invocation,
    operation: Operation,
    work: (turn: Turn) => Promise<T>,
  ): Promise<T> {
    checkInvocation(invocation);
    return this.#takeTurn(operation, async () => {
      this.#launch ??= await this.#prepare();
      const launch = this.#launch;
      const exhibit = await this.#select(launch, page, operation);
      const run = async (passage: Passage): Promise<string> => {
        exhibit.passage = passage;
        try {
          return await this.#run(launch, invocation, operation);
        } catch (error) {
          // The daemon goes on with a command whose client has gone. Without its page, it cannot act in a later turn.
          if (!isReported(error)) exhibit.view.close();
          throw error;
        } finally {
          exhibit.passage = undefined;
        }
      };
      return work({ exhibit, folder: launch.folder, run });
    });
  }

  async stop(): Promise<void> {
    await this.#endIfStuck();
    this.#showcase?.close();
    if (this.#launch) await removeFolder(this.#launch.folder);
  }

  #run(launch: Launch, invocation: Invocation, operation: Operation): Promise<string> {
    return runCli(launch, invocation, operation.remainingMs() - MARGIN_MS, operation.signal);
  }

  /** A `.playwright` folder makes a workspace, whose session names are its own: no one else's daemon is replaced. */
  async #prepare(): Promise<Launch> {
    const { config, secrets } = this.#rules;
    const command = resolveCommand(config);
    const folder = scratchFolder('cli');
    void removeAbandoned('cli');
    await mkdir(join(folder, '.playwright'));
    const env = {
      ...secrets.withoutSecrets(process.env),
      ELECTRON_RUN_AS_NODE: '1',
      NO_UPDATE_NOTIFIER: '1',
      PWTEST_DAEMON_SESSION_DIR: join(folder, 'daemon'),
      PLAYWRIGHT_MCP_WEBMCP: 'false',
    };
    return { ...command, session: config.session, folder, env };
  }

  /** A snippet can keep the daemon busy for ever. Its open connection shows that the pid is still the daemon's. */
  async #endIfStuck(): Promise<void> {
    const showcase = this.#showcase;
    if (!showcase?.isVisited || (await showcase.responds(PROBE_MS)) || !showcase.isVisited) return;
    if (this.#pid && isAlive(this.#pid)) process.kill(this.#pid, 'SIGKILL');
    showcase.dismiss();
  }

  async #select(launch: Launch, page: CdpPage, operation: Operation): Promise<Exhibit> {
    this.#showcase ??= new Showcase();
    const showcase = this.#showcase;
    await this.#endIfStuck();
    // Attaching to a daemon that lives would restart it, and end all its refs.
    if (!showcase.isVisited) {
      const { attachTimeoutMs } = this.#rules.config;
      const attach = (url: string): Promise<string> =>
        runCli(launch, { name: 'attach', options: ['--json', `--cdp=${url}`] }, attachTimeoutMs, operation.signal);
      this.#pid = daemonPid(await operation.untimed(showcase.admit(page, attach)));
    }
    let failure: unknown;
    // An index is only a guess, since a tab may close or still be starting. The showcase sees which page it hit.
    for (let tries = 0; tries < SELECT_TRIES && showcase.isVisited; tries++) {
      const exhibit = showcase.show(page);
      if (showcase.selected !== exhibit) {
        const selection = { name: 'tab-select', texts: [String(showcase.indexOf(page))] };
        await this.#run(launch, selection, operation).catch((error: unknown) => {
          if (!isReported(error)) throw error;
          failure = error;
        });
      }
      if (showcase.selected === exhibit) return exhibit;
    }
    showcase.dismiss();
    throw new BrowserError(
      'CLI_FAILURE',
      'playwright-cli could not select the page. Nothing was sent. The next call attaches again.',
      { cause: failure },
    );
  }
}
