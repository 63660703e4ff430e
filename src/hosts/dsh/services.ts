// DSH's optional services, as far as they are used here. Any of them may be absent, by profile or by version.
import type { Context } from '@deepseek-ai/cordis';
import type { Agent } from '@deepseek-ai/dsh-agent';
import type { AttachmentStore } from '@deepseek-ai/dsh-attachment';
import type { ApprovalService } from '@deepseek-ai/dsh-user-approval';

type DshSession = Agent['session'];

interface Services {
  approval: ApprovalService;
  attachments: AttachmentStore;
  llm: Context['llm'];
  credentials: { resolve(name: string): Promise<{ value: string } | undefined> };
  sandboxPolicy: { resolve(request: { session: DshSession }): { mode: string; workspaceRoot?: string } };
  webServer: { port: number };
  /** From 0.2. */
  browserUse: { register(name: string): () => Promise<void> | void };
  /** From 0.2, where a session's directory can change. */
  workingDirectory: { get(session: DshSession): string | undefined };
}

export function service<Name extends keyof Services>(ctx: Context, name: Name): Services[Name] | undefined;
export function service(ctx: Context, name: string): unknown {
  return ctx.get(name);
}
