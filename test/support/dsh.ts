// DSH's real plugin, tool and agent runtime in this process. It has no model, web server, attachments or approval.
import { randomUUID } from 'node:crypto';
import { Context } from '@deepseek-ai/cordis';
import Agents from '@deepseek-ai/dsh-agent';
import AgentLoop from '@deepseek-ai/dsh-agent-loop';
import Llm from '@deepseek-ai/dsh-llm';
import Sessions from '@deepseek-ai/dsh-session';
import SystemPrompt from '@deepseek-ai/dsh-system-prompt';
import Tools from '@deepseek-ai/dsh-tools';
import * as plugin from '../../src/hosts/dsh/plugin.ts';
import { scratch } from './tools.ts';

// DSH is written for Node 22.
Promise.withResolvers ??= () => {
  const settlers = {};
  const promise = new Promise((resolve, reject) => Object.assign(settlers, { resolve, reject }));
  return { promise, ...settlers };
};

/** `prepare(ctx)` runs before the plugin loads: the place for `ctx.provide('webServer', …)` and the like. */
export async function startDsh(config = {}, prepare = (_ctx) => {}) {
  const place = scratch();
  const ctx = new Context();
  for (const part of [Llm, Sessions, SystemPrompt, Tools, Agents]) await ctx.plugin(part);
  await ctx.plugin(AgentLoop, { agents: [] });
  await prepare(ctx);
  const load = (overrides = config) => ctx.plugin(plugin, { ...place.config, ...overrides });
  let fiber = await load();

  async function newAgent(sessionId = `session-${randomUUID()}`, agentOptions = {}) {
    const { agent, dispose } = await ctx.agents.create({ sessionId, agentOptions, meta: { cwd: place.workspace } });
    /** Resolves to DSH's own result: `{isError, value or error, content}`. */
    const execute = (name, input = {}, signal = new AbortController().signal) =>
      ctx.tools.execute({ callId: randomUUID(), name, arguments: input, agent, signal });
    /** Resolves to the value, with what the model reads as `text`, or rejects with the message. */
    async function call(name, input = {}, signal = undefined) {
      const { isError, error, value, content } = await execute(name, input, signal);
      if (isError) throw new Error(error.message);
      return Object.defineProperty({ ...value }, 'text', { value: content[0].text, enumerable: false });
    }
    return { agent, execute, call, end: dispose };
  }

  return {
    ...place,
    ...(await newAgent()),
    ctx,
    newAgent,
    toolNames: () => ctx.tools.schemas().map(({ name }) => name),
    unload: () => fiber.dispose(),
    async reload(overrides = config) {
      await fiber.dispose();
      fiber = await load(overrides);
    },
    async stop() {
      await ctx.fiber.dispose();
      place.remove();
    },
  };
}
