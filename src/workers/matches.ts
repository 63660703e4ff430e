import { runInNewContext } from 'node:vm';
import { messageOf } from '../core/errors.ts';

const TIME_LIMIT_MS = 2000;

interface Search {
  pattern: string;
  flags?: string;
  texts: string[];
  /** The search stops after this many matches in all. */
  limit: number;
  /** Takes only the first match in each text. */
  firstOnly?: boolean;
}

export interface Match {
  /** Which of the texts holds it. */
  text: number;
  index: number;
  match: string;
  groups: (string | undefined)[];
}

function search({ pattern, flags = '', texts, limit, firstOnly }: Search): Match[] {
  const expression = new RegExp(pattern, `${flags.replace('g', '')}g`);
  const found: Match[] = [];
  for (const [text, content] of texts.entries()) {
    for (const hit of content.matchAll(expression)) {
      if (found.length >= limit) return found;
      found.push({ text, index: hit.index, match: hit[0], groups: hit.slice(1) });
      if (firstOnly) break;
    }
  }
  return found;
}

/** The matches, or why the pattern cannot be used. The clock starts here, so a busy pool is not held against it. */
export function matches(request: Search): Match[] | string {
  try {
    return runInNewContext('run()', { run: () => search(request) }, { timeout: TIME_LIMIT_MS });
  } catch (error) {
    if (error instanceof SyntaxError) return `${messageOf(error)}. Correct the pattern.`;
    return `The regular expression was stopped after ${TIME_LIMIT_MS} ms. Use a simpler one, without nested repeats.`;
  }
}
