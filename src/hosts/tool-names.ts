import { INSTRUCTIONS } from '../tools/catalog.ts';

const TOOL_NAME = /(?<![\w/.-])(?:browser|dsb)_[a-z_]+\b/g;

/** Our own words, with the tools they name under `toolPrefix`. Not for results, where a page's text must stay as it is. */
export function withPrefix(text: string, prefix: string): string {
  return prefix ? text.replace(TOOL_NAME, (name) => prefix + name) : text;
}

export function instructionsFor(prefix: string): string {
  return prefix ? `${INSTRUCTIONS} Where a result names a tool, put ${prefix} before the name.` : INSTRUCTIONS;
}
