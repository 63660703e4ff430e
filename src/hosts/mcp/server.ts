import { randomUUID } from 'node:crypto';
import { Server } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';
import { Runtime } from '../../actors/runtime.ts';
import type { Config } from '../../core/config.ts';
import { BrowserError, toBrowserError } from '../../core/errors.ts';
import { INSTRUCTIONS, selectTools } from '../../tools/catalog.ts';

export async function serveMcp(config: Config): Promise<void> {
  const runtime = new Runtime(config);
  const tools = await selectTools(config);
  const workspace = process.cwd();
  const server = new Server(
    { name: 'dsh-browser-actors', version: '0.1.0' },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  const session = runtime.session(server, { sessionId: randomUUID(), workspace });
  server.setRequestHandler('tools/list', () => ({
    tools: tools.map(({ name, description, input }) => ({
      name,
      description,
      inputSchema: JSON.parse(JSON.stringify(z.toJSONSchema(input))),
    })),
  }));
  server.setRequestHandler('tools/call', async ({ params }, context) => {
    try {
      const tool = tools.find(({ name }) => name === params.name);
      if (!tool) throw new BrowserError('INVALID_INPUT', 'No such tool.');
      const caller = { signal: context.mcpReq.signal, workspace, readOnly: false };
      const value = await tool.execute(params.arguments, { runtime, session, caller });
      return { content: [{ type: 'text', text: tool.render(value, params.arguments) }], structuredContent: value };
    } catch (thrown) {
      const { code, message } = toBrowserError(thrown);
      return { isError: true, content: [{ type: 'text', text: message }], structuredContent: { code, message } };
    }
  });
  process.stdin.on('end', () => void runtime.dispose().then(() => process.exit()));
  await server.connect(new StdioServerTransport());
}
