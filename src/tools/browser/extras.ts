import type { Tool } from '../tool.ts';

export const extraTools: Tool[] = [];
