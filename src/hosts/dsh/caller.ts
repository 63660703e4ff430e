import type { Context } from '@deepseek-ai/cordis';
import type { Agent } from '@deepseek-ai/dsh-agent';
import type { ToolExecution } from '@deepseek-ai/dsh-tools';
import type { Approval, Caller } from '../../core/caller.ts';
import { service } from './services.ts';

function workspaceOf(ctx: Context, { session }: Agent): string {
  return (
    service(ctx, 'workingDirectory')?.get(session) ??
    session.header.cwd ??
    service(ctx, 'sandboxPolicy')?.resolve({ session }).workspaceRoot ??
    process.cwd()
  );
}

/** The folder whose logins the session uses. From 0.2 it can move to another, and keeps them when it does. */
export function projectOf(ctx: Context, agent: Agent): string {
  return agent.session.header.cwd ?? workspaceOf(ctx, agent);
}

export function callerFor(ctx: Context, agent: Agent, exec: ToolExecution): Caller {
  const { session } = agent;

  async function approve(reason: string, signal: AbortSignal): Promise<Approval> {
    const approval = service(ctx, 'approval');
    // Under `never` (full access, and every subagent) DSH answers "rejected" without asking anyone.
    if (!approval || (approval.overrideOf(session) ?? approval.config.policy) === 'never') return 'unavailable';
    const answer = await approval.request({ agent, toolName: exec.name, callId: exec.callId, reason, signal });
    if (answer === 'allowed-once') return 'allowed';
    return answer === 'unavailable' ? 'unavailable' : 'rejected';
  }

  return {
    signal: exec.signal,
    workspace: workspaceOf(ctx, agent),
    readOnly: service(ctx, 'sandboxPolicy')?.resolve({ session }).mode === 'read-only',
    approve,
    credential: async (name) => (await service(ctx, 'credentials')?.resolve(name))?.value,
  };
}
