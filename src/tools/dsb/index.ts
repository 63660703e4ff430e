import type { Config } from '../../core/config.ts';
import type { Tool } from '../tool.ts';
import { pageTools } from './page.ts';
import { taskTools } from './task.ts';

export function dsbTools(config: Config): Tool[] {
  return [...pageTools, ...taskTools].map((toolFor) => toolFor(config));
}
