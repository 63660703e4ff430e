import type { Tool } from '../tool.ts';
import { networkTool } from './network.ts';
import { readTool } from './read.ts';
import { runCodeTool } from './run-code.ts';

export const extraTools: Tool[] = [readTool, networkTool, runCodeTool];
