import type { Context } from '@deepseek-ai/cordis';
import type { Agent } from '@deepseek-ai/dsh-agent';
import type { ContentBlock } from '@deepseek-ai/dsh-llm';
import type { ToolDefinition, ToolExecution } from '@deepseek-ai/dsh-tools';
import type { Runtime } from '../../actors/runtime.ts';
import { BrowserError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { CARRIED_OUT } from '../../core/receipt.ts';
import { isOffered } from '../../tools/selection.ts';
import type { Tool } from '../../tools/tool.ts';
import { builtCards } from '../built-cards.ts';
import { offeredTools, renamed } from '../offer.ts';
import { callerFor, projectOf } from './caller.ts';
import { type Shown, show } from './images.ts';
import type { ToolCard } from './tool-cards.ts';

/** DSH still delivers calls for an agent that it has disposed, and a later agent may have the same id. */
function liveAgent(ctx: Context, { agent }: ToolExecution): Agent {
  if (agent && ctx.agents.get(agent.id) === agent) return agent;
  throw new BrowserError('SESSION_CLOSED', 'This call belongs to no live session. Nothing was done.');
}

/**
 * Calls on a page are kept in order by that page's actor, so DSH may start them together. Closing skips that queue,
 * and any other call may depend on the one before it.
 */
function isConcurrencySafe(name: string, args: unknown): boolean {
  const namesPage = typeof args === 'object' && args !== null && 'pageId' in args;
  return name.endsWith('browser_open') || (namesPage && !name.endsWith('browser_close'));
}

/**
 * It has no `timeoutMs`. DSH's would replace our account of a late call, which says whether the action may have
 * happened, with a bare timeout; and it would keep running while a person is asked.
 */
function toDshTool(ctx: Context, runtime: Runtime, card: ToolCard, load: () => Promise<Tool[]>): ToolDefinition {
  const carriedOut = new WeakSet<object>();
  let tool: Tool | undefined;

  async function execute(args: unknown, exec: ToolExecution): Promise<JsonObject | Shown> {
    // Every call waits here alike, loaded or not, so that calls which start together keep their order.
    tool = (await load()).find(({ name }) => name === card.name);
    if (!tool) throw new BrowserError('INTERNAL', `${card.name} is missing from this build.`);
    const agent = liveAgent(ctx, exec);
    const session = runtime.session(agent, { sessionId: agent.id, workspace: projectOf(ctx, agent) });
    const value = await tool.execute(args, { runtime, session, caller: callerFor(ctx, agent, exec) });
    if (tool.effect === 'action') carriedOut.add(exec);
    const picture = tool.picture(value, args);
    return picture ? { ...value, ...(await show(ctx, agent, picture, exec.signal)) } : value;
  }

  function render(args: unknown, { attachment, attachmentNote, ...value }: JsonObject & Shown): ContentBlock[] {
    const text = [tool?.render(value, args), attachmentNote].filter(Boolean).join('\n');
    return [{ type: 'text', text }, ...(attachment ? [{ type: 'image' as const, attachment }] : [])];
  }

  return {
    ...card,
    output: { schema: card.output, render },
    isConcurrencySafe: (args) => isConcurrencySafe(card.name, args),
    execute,
    // When a turn is cancelled, DSH turns even a finished call into "tool call aborted", which invites a second try.
    finalizeContent: (exec, { isError, content }) =>
      isError && carriedOut.has(exec) ? [...content, { type: 'text', text: `\n${CARRIED_OUT}` }] : undefined,
  };
}

/** The tools' code is loaded by the first call. */
export function dshTools(ctx: Context, runtime: Runtime): ToolDefinition[] {
  const { config } = runtime;
  let tools: Promise<Tool[]> | undefined;
  const load = (): Promise<Tool[]> => (tools ??= offeredTools(config));
  const offered = builtCards().filter(({ name }) => isOffered(name, config));
  return offered.map((card) => toDshTool(ctx, runtime, renamed(card, config.toolPrefix), load));
}
