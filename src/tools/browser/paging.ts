// Shows a long text a part at a time, and saves all of it.
import { z } from 'zod';
import type { Runtime } from '../../actors/runtime.ts';
import { excerpt } from '../../core/snapshot-lines.ts';

export type Paging = {
  truncated: boolean;
  maxChars: number;
  totalChars: number;
  offset?: number;
  nextOffset?: number;
  snapshotPath?: string;
};

export const pagingFields = () => ({
  truncated: z.boolean(),
  maxChars: z.number(),
  totalChars: z.number(),
  offset: z.number().optional(),
  nextOffset: z.number().optional(),
  snapshotPath: z.string().optional(),
});

/** The text must be redacted already: a cut could split a secret. */
export async function paginate(
  runtime: Runtime,
  whole: string,
  offset: number,
  extension: string,
): Promise<{ text: string } & Paging> {
  const maxChars = runtime.config.snapshotMaxChars;
  const { text, start, end } = excerpt(whole, offset, maxChars);
  const sizes = { text, maxChars, totalChars: whole.length };
  if (text === whole) return { ...sizes, truncated: false };
  const lineEnd = whole.indexOf('\n', end);
  const nextOffset = lineEnd < 0 ? undefined : lineEnd + 1;
  return {
    ...sizes,
    truncated: true,
    offset: start,
    nextOffset,
    snapshotPath: await runtime.artifacts.save('snapshot', extension, whole),
  };
}

export function renderPaging({ truncated, offset, nextOffset, totalChars, snapshotPath }: Paging): string[] {
  if (!truncated) return [];
  const more = nextOffset === undefined ? '' : ` Next: offset ${nextOffset}.`;
  return [`(Part from character ${offset} of ${totalChars}.${more} All of it: ${snapshotPath})`];
}
