import type { Config } from '../../core/config.ts';
import type { Tool } from '../tool.ts';

export function dsbTools(_config: Config): Tool[] {
  return [];
}
