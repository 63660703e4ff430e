import { readFileSync } from 'node:fs';
import { builtFile } from '../core/assets.ts';
import type { ToolCard } from './dsh/tool-cards.ts';

/** Every tool's name and schemas, without loading any tool. */
export function builtCards(): ToolCard[] {
  return JSON.parse(readFileSync(builtFile('tool-cards.json'), 'utf8'));
}
