import type { Tool } from '../tool.ts';

export const handoffTools: Tool[] = [];
