// DSH's real plugin, tool and agent runtime in this process. It has no model, web server or telemetry.
import { randomUUID } from 'node:crypto';
import { Context } from '@deepseek-ai/cordis';
import Agents from '@deepseek-ai/dsh-agent';
import AgentLoop from '@deepseek-ai/dsh-agent-loop';
import Llm from '@deepseek-ai/dsh-llm';
import Sessions from '@deepseek-ai/dsh-session';
import SystemPrompt from '@deepseek-ai/dsh-system-prompt';
import Tools from '@deepseek-ai/dsh-tools';

export async function startDsh() {
  const ctx = new Context();
  for (const part of [Llm, Sessions, SystemPrompt, Tools, Agents]) await ctx.plugin(part);
  await ctx.plugin(AgentLoop, { agents: [] });
  return {
    loadPlugin: async (config) => void (await ctx.plugin(await import('../../dist/plugin.js'), config)),
    toolNames: () => ctx.tools.schemas().map(({ name }) => name),
    /** Resolves to the session's `call(name, input)`, whose reply has the value as `data` and the model's `text`. */
    async newSession(cwd) {
      const { agent } = await ctx.agents.create({ sessionId: randomUUID(), agentOptions: {}, meta: { cwd } });
      return async (name, input = {}) => {
        const call = { callId: randomUUID(), name, arguments: input, agent, signal: new AbortController().signal };
        const { isError, error, value, content } = await ctx.tools.execute(call);
        if (isError) throw new Error(`${name}: ${error.message}`);
        return { data: value, text: content[0].text };
      };
    },
    close: () => ctx.fiber.dispose(),
  };
}
