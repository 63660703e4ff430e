import type { Config } from '../../core/config.ts';
import { parseBaseUrl } from '../../drivers/service/base-url.ts';
import type { Tool } from '../tool.ts';
import { pageTools } from './page.ts';
import { taskTools } from './task.ts';

export function dsbTools(config: Config): Tool[] {
  // A wrong address is told when the tools load, not in the middle of a task.
  if (config.baseUrl) parseBaseUrl(config.baseUrl);
  return [...pageTools, ...taskTools].map((toolFor) => toolFor(config));
}
