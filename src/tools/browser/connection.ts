import { z } from 'zod';
import { defineTool, type Tool } from '../tool.ts';
import { optional, word } from './common.ts';

const listTool = defineTool({
  name: 'browser_list',
  description: "List this session's pages, popups included.",
  effect: 'read',
  input: z.strictObject({ scope: optional(word(['session', 'all'])) }),
  output: () =>
    z.object({
      count: z.number(),
      pages: z.array(z.object({ pageId: z.string(), title: z.string(), url: z.string() })),
    }),
  async run(_, { session }) {
    const pages = session.pages.map(({ pageId, title, url }) => ({ pageId, title, url }));
    return { count: pages.length, pages };
  },
  render: (value) => JSON.stringify(value),
});

export const connectionTools: Tool[] = [listTool];
