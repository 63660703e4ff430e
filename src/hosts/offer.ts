// What a host offers a model: the configured tools under `toolPrefix`, and the words that go with them.
import type { Config } from '../core/config.ts';
import { toBrowserError } from '../core/errors.ts';
import { INSTRUCTIONS } from '../tools/selection.ts';
import type { Tool } from '../tools/tool.ts';

const TOOL_NAME = /(?<![\w/.-])(?:browser|dsb)_[a-z_]+\b/g;

const renamedIn = (text: string, prefix: string): string => text.replace(TOOL_NAME, (name) => prefix + name);

export function renamed<T extends Pick<Tool, 'name' | 'description'>>(tool: T, prefix: string): T {
  return { ...tool, name: prefix + tool.name, description: renamedIn(tool.description, prefix) };
}

/** Descriptions and errors name tools by their new names. Results do not: a page's text must stay as it is. */
function prefixed(tool: Tool, prefix: string): Tool {
  return {
    ...renamed(tool, prefix),
    execute: (input, call) =>
      tool.execute(input, call).catch((thrown) => {
        const error = toBrowserError(thrown);
        throw error.reworded(renamedIn(error.detail, prefix));
      }),
  };
}

export async function offeredTools(config: Config): Promise<Tool[]> {
  const tools = await (await import('../tools/catalog.ts')).selectTools(config);
  return config.toolPrefix ? tools.map((tool) => prefixed(tool, config.toolPrefix)) : tools;
}

export function instructionsFor({ toolset, toolPrefix }: Config): string | undefined {
  if (toolset === 'dsb') return undefined;
  return toolPrefix ? `${INSTRUCTIONS} Where a result names a tool, put ${toolPrefix} before the name.` : INSTRUCTIONS;
}
