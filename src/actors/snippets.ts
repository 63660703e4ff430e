import type { Operation } from '../core/operation.ts';
import { sessionTag } from '../core/page-id.ts';
import type { CdpPage } from '../drivers/cdp/page.ts';
import { runSnippet, type SnippetResult } from '../drivers/cdp/snippets/run.ts';
import { Runner } from '../drivers/cdp/snippets/runner.ts';
import { onePer } from './lifetime.ts';
import { Serializer } from './serializer.ts';
import type { Session } from './session.ts';

const IDLE_MS = 5 * 60_000;

/** A session's process for snippets. They take turns in it, so that ending the process ends one snippet alone. */
class Snippets {
  readonly #turns: Serializer;
  readonly #idleMs: number;
  #runner: Runner | undefined;
  #idle: NodeJS.Timeout | undefined;

  constructor(session: Session) {
    this.#turns = new Serializer(session.runtime, `snippets:${sessionTag(session.owner.sessionId)}`);
    this.#idleMs = Math.min(IDLE_MS, session.runtime.config.idleTimeoutMs);
    session.onClose(() => {
      clearTimeout(this.#idle);
      this.#runner?.stop('was ended with its session');
      return this.#runner?.exited;
    });
  }

  run(page: CdpPage, body: string, operation: Operation): Promise<SnippetResult> {
    return this.#turns.turn(operation, async () => {
      clearTimeout(this.#idle);
      const runner = this.#runnerFor(operation.caller.workspace);
      try {
        return await runSnippet(page.visit(operation), runner, body);
      } finally {
        this.#idle = setTimeout(() => runner.stop(), this.#idleMs).unref();
      }
    });
  }

  #runnerFor(workspace: string): Runner {
    if (this.#runner?.workspace !== workspace) this.#runner?.stop();
    if (!this.#runner || this.#runner.fate) this.#runner = new Runner(workspace);
    return this.#runner;
  }
}

export const snippetsOf = onePer((session: Session) => new Snippets(session));
