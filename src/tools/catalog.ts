import type { Config } from '../core/config.ts';
import { browserTools } from './browser/index.ts';
import { isOffered } from './selection.ts';
import type { Tool } from './tool.ts';

/** The tools that this configuration offers, under their own names: hosts add `toolPrefix`. */
export async function selectTools(config: Config): Promise<Tool[]> {
  const dsbTools = config.toolset === 'browser' ? [] : (await import('./dsb/index.ts')).dsbTools(config);
  return [...browserTools, ...dsbTools].filter(({ name }) => isOffered(name, config));
}
