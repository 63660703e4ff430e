import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import {
  type CallToolResult,
  INVALID_PARAMS,
  type Tool as ListedTool,
  ProtocolError,
  Server,
} from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Runtime } from '../../actors/runtime.ts';
import { toBrowserError } from '../../core/errors.ts';
import { toJsonSchema } from '../../tools/json-schema.ts';
import type { Picture, Tool } from '../../tools/tool.ts';
import { suggestion } from '../given-config.ts';
import { instructionsFor, offeredTools } from '../offer.ts';
import { packageVersion } from '../package-version.ts';
import { type Ask, askingDirectly, askingInRounds } from './questions.ts';

/** Model APIs refuse an image of 5 MB as base64, and some clients then fail every later turn. */
const MAX_IMAGE_BYTES = 3.5 * 1024 * 1024;
const MAX_IMAGE_SIDE = 8000;
/** Past this the SDK drops the connection, so it lies far above the limits that have a message. */
const MAX_MESSAGE_BYTES = 256 * 1024 * 1024;

/** No `outputSchema`: clients of SDK 1 check a failure's `{code, message}` against it too, and throw. */
function listed({ name, description, effect, input }: Tool): ListedTool {
  return {
    name,
    description,
    inputSchema: toJsonSchema(input, 'compact'),
    annotations: { readOnlyHint: effect === 'read', destructiveHint: effect === 'action', openWorldHint: true },
  };
}

async function imageContent({ path, mediaType }: Picture): Promise<CallToolResult['content'][number]> {
  const { imageSize } = await import('image-size');
  // It has just been written, so it comes from memory.
  const data = readFileSync(path);
  const { width, height } = imageSize(data);
  if (data.length <= MAX_IMAGE_BYTES && Math.max(width, height) <= MAX_IMAGE_SIDE) {
    return { type: 'image', mimeType: mediaType, data: data.toString('base64') };
  }
  return { type: 'text', text: 'The image is too large to show. Capture the viewport or one element.' };
}

/** Serves one client on stdin and stdout. Its session ends with the runtime. */
export async function serveMcp(runtime: Runtime, workspace: string): Promise<void> {
  const { headless, handoffTimeoutMs } = runtime.config;
  const tools = new Map((await offeredTools(runtime.config)).map((tool) => [tool.name, tool]));
  const transport = new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: MAX_MESSAGE_BYTES });
  const owner = { sessionId: randomUUID(), workspace };

  function toolNamed(name: string): Tool {
    const tool = tools.get(name);
    if (tool) return tool;
    throw new ProtocolError(INVALID_PARAMS, `There is no tool ${name}.${suggestion(name, [...tools.keys()])}`);
  }

  async function call(tool: Tool, input: unknown, signal: AbortSignal, ask?: Ask): Promise<CallToolResult> {
    const requestHandoff: Ask | undefined =
      ask && !headless
        ? (reason, until) => ask(`${reason}\n\nUse the browser's window, and accept when you are done.`, until)
        : undefined;
    const caller = { signal, workspace, readOnly: false, approve: ask, requestHandoff };
    // Asked for at each call, since a session whose actor has failed is replaced.
    const session = runtime.session(transport, owner);
    const value = await tool.execute(input, { runtime, session, caller });
    const picture = tool.picture(value, input);
    const text = tool.render(value, input);
    return {
      content: [{ type: 'text', text }, ...(picture ? [await imageContent(picture)] : [])],
      structuredContent: value,
    };
  }

  function createServer({ era }: { era: 'legacy' | 'modern' }): Server {
    const server = new Server(
      { name: 'dsh-browser-actors', version: packageVersion() },
      { capabilities: { tools: {} }, instructions: instructionsFor(runtime.config) },
    );
    const converse = era === 'modern' ? askingInRounds(handoffTimeoutMs) : askingDirectly(server, handoffTimeoutMs);
    server.setRequestHandler('tools/list', () => ({
      tools: [...tools.values()].map(listed),
    }));
    server.setRequestHandler('tools/call', ({ params }, context) => {
      const tool = toolNamed(params.name);
      return converse(context, (signal, ask) => call(tool, params.arguments, signal, ask)).catch((thrown) => {
        const { code, message } = toBrowserError(thrown);
        return { isError: true, content: [{ type: 'text', text: message }], structuredContent: { code, message } };
      });
    });
    return server;
  }

  serveStdio(createServer, { transport, onerror: (error) => runtime.debug(`MCP: ${error.message}`) });
}
