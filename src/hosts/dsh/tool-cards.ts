// What DSH must know of each tool before its first call. The build writes it out, so that DSH starts without zod.
import { resolveConfig } from '../../core/config.ts';
import { selectTools } from '../../tools/catalog.ts';
import { toJsonSchema } from '../../tools/json-schema.ts';

export interface ToolCard {
  name: string;
  description: string;
  parameters: ReturnType<typeof toJsonSchema>;
  output: ReturnType<typeof toJsonSchema>;
}

export async function toolCards(): Promise<ToolCard[]> {
  const tools = await selectTools(resolveConfig({ toolset: 'both' }));
  return tools.map(({ name, description, input, output }) => ({
    name,
    description,
    parameters: toJsonSchema(input, 'exact'),
    output: toJsonSchema(output(), 'value'),
  }));
}
