import { randomUUID } from 'node:crypto';
import { Runtime } from '../../actors/runtime.ts';
import type { Session } from '../../actors/session.ts';
import type { Config } from '../../core/config.ts';
import { BrowserError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { selectTools } from '../../tools/catalog.ts';
import { closeOnExit } from './exit.ts';

const INTERRUPTED = 130;

export interface LocalSession {
  readonly session: Session;
  /** `text` is what a model would read. */
  call(name: string, input: JsonObject): Promise<{ value: JsonObject; text: string }>;
}

/** Lends one session with every tool, whichever the config hides from models, and closes its browser afterwards. */
export async function withSession<T>(config: Config, use: (local: LocalSession) => Promise<T>): Promise<T> {
  const runtime = new Runtime(config);
  closeOnExit(() => runtime.dispose(), INTERRUPTED);
  const tools = await selectTools({ ...config, toolset: config.baseUrl ? 'both' : 'browser', disabledTools: [] });
  const caller = { signal: new AbortController().signal, workspace: process.cwd(), readOnly: false };
  const session = runtime.session(caller, { sessionId: randomUUID(), workspace: caller.workspace });
  try {
    return await use({
      session,
      async call(name, input) {
        const tool = tools.find((candidate) => candidate.name === name);
        if (!tool) throw new BrowserError('INTERNAL', `There is no tool ${name}.`);
        const value = await tool.execute(input, { runtime, session, caller });
        return { value, text: tool.render(value, input) };
      },
    });
  } finally {
    await runtime.dispose();
  }
}
