// What the browser tools share: input fields, the way to a page, and the news that any result may carry.
import { z } from 'zod';
import type { Operation } from '../../core/operation.ts';
import type { News, PageDriver } from '../../drivers/contract.ts';
import type { CallKind } from '../../machines/page-admission.ts';
import type { ToolCall } from '../tool.ts';

const nullAsAbsent = (value: unknown): unknown => value ?? undefined;

/** Models often write `null` for what they leave out. */
export const optional = <T extends z.ZodType>(schema: T) => z.preprocess(nullAsAbsent, schema.optional()).optional();

/** They also quote numbers and booleans. */
const unquoted = (value: unknown): unknown =>
  typeof value === 'string' && /^\s*(true|false|-?\d+(\.\d+)?)\s*$/i.test(value)
    ? JSON.parse(value.toLowerCase().replace(/^(\s*-?)0+(?=\d)/, '$1'))
    : value;

export const flag = z.preprocess(unquoted, z.boolean());
export const number = (schema: z.ZodNumber = z.number()) => z.preprocess(unquoted, schema);
export const word = <const Words extends readonly [string, ...string[]]>(words: Words) =>
  z.preprocess((value) => (typeof value === 'string' ? value.trim().toLowerCase() : value), z.enum(words));
export const listOf = <T extends z.ZodType>(item: T) =>
  z.preprocess((value) => (value === undefined || Array.isArray(value) ? value : [value]), z.array(item));

export const pageId = z.string().trim();

export function onPage<T extends object>(
  { session, caller }: ToolCall,
  request: { pageId: string; kind: CallKind; timeoutMs?: number },
  work: (driver: PageDriver, operation: Operation) => Promise<T>,
): Promise<{ pageId: string } & News & T> {
  return session.onPage({ ...request, caller }, async (driver, operation) => {
    const value = await work(driver, operation);
    return { pageId: request.pageId, ...driver.takeNews(), ...value };
  });
}
