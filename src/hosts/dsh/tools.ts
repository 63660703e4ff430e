import type { Context } from '@deepseek-ai/cordis';
import type { Agent } from '@deepseek-ai/dsh-agent';
import type { ContentBlock } from '@deepseek-ai/dsh-llm';
import type { ToolDefinition, ToolExecution } from '@deepseek-ai/dsh-tools';
import type { Runtime } from '../../actors/runtime.ts';
import { BrowserError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { toJsonSchema } from '../../tools/json-schema.ts';
import type { Tool } from '../../tools/tool.ts';
import { callerFor, workspaceOf } from './caller.ts';
import { type Shown, show } from './images.ts';

const CARRIED_OUT = '\nThe action itself was carried out. Do not repeat it: read the page.';

/** DSH still delivers calls for an agent that it has disposed, and a later agent may have the same id. */
function liveAgent(ctx: Context, { agent }: ToolExecution): Agent {
  if (agent && ctx.agents.get(agent.id) === agent) return agent;
  throw new BrowserError('SESSION_CLOSED', 'This call belongs to no live session. Nothing was done.');
}

/**
 * Calls on a page are kept in order by that page's actor, so DSH may start them together. Closing skips that queue,
 * and any other call may depend on the one before it.
 */
function isConcurrencySafe({ name }: Tool, args: unknown): boolean {
  return name.endsWith('browser_open') || (!name.endsWith('browser_close') && 'pageId' in Object(args));
}

/**
 * It has no `timeoutMs`. DSH's would replace our account of a late call, which says whether the action may have
 * happened, with a bare timeout; and it would keep running while a person is asked.
 */
export function toDshTool(ctx: Context, runtime: Runtime, tool: Tool): ToolDefinition {
  const carriedOut = new WeakSet<object>();

  async function execute(args: unknown, exec: ToolExecution): Promise<JsonObject | Shown> {
    const agent = liveAgent(ctx, exec);
    const session = runtime.session(agent, { sessionId: agent.id, workspace: workspaceOf(ctx, agent) });
    const value = await tool.execute(args, { runtime, session, caller: callerFor(ctx, agent, exec) });
    if (tool.effect === 'action') carriedOut.add(exec);
    const picture = tool.picture(value, args);
    return picture ? { ...value, ...(await show(ctx, agent, picture, exec.signal)) } : value;
  }

  function render(args: unknown, { attachment, attachmentNote, ...value }: JsonObject & Shown): ContentBlock[] {
    const text = [tool.render(value, args), attachmentNote].filter(Boolean).join('\n');
    return [{ type: 'text', text }, ...(attachment ? [{ type: 'image' as const, attachment }] : [])];
  }

  return {
    name: tool.name,
    description: tool.description,
    parameters: toJsonSchema(tool.input, 'exact'),
    output: { schema: toJsonSchema(tool.output(), 'value'), render },
    isConcurrencySafe: (args) => isConcurrencySafe(tool, args),
    execute,
    // When a turn is cancelled, DSH turns even a finished call into "tool call aborted", which invites a second try.
    finalizeContent: (exec, { isError, content }) =>
      isError && carriedOut.has(exec) ? [...content, { type: 'text', text: CARRIED_OUT }] : undefined,
  };
}
