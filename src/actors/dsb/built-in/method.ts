// How a method is declared, and the parameters that many share.
import { z } from 'zod';
import { BrowserError } from '../../../core/errors.ts';
import type { JsonObject } from '../../../core/json.ts';
import { LIMITS } from '../../../core/limits.ts';
import type { Turn } from './turn.ts';

export interface Method {
  readonly params: string[];
  run(params: JsonObject, turn: Turn): Promise<object>;
}

/** Numbers and booleans may come quoted, and `null` stands for what is left out. */
export const number = (schema: z.ZodNumber = z.number()) =>
  z.preprocess((value) => (typeof value === 'string' && value.trim() ? Number(value) : value), schema);
export const count = number(z.int().min(0));
export const flag = z.union([z.boolean(), z.stringbool()]);
export const text = z.preprocess(
  (value) => (typeof value === 'number' ? `${value}` : value),
  z.string().max(LIMITS.textChars),
);
export const filled = text.refine((value) => value !== '', 'must not be empty');
export const milliseconds = number(z.int().min(0).max(LIMITS.waitMs));
export const seconds = number(
  z
    .number()
    .min(0)
    .max(LIMITS.waitMs / 1000),
).transform((value) => Math.round(value * 1000));
/** In milliseconds, once parsed. */
export const timeoutSeconds = seconds.default(30_000);

export function parseParams<Shape extends z.ZodRawShape>(
  shape: Shape,
  params: JsonObject,
): z.output<z.ZodObject<Shape>> {
  const given = Object.fromEntries(Object.entries(params).filter(([, value]) => value !== null));
  const parsed = z.object(shape).safeParse(given);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues
    .slice(0, 5)
    .map(({ path, message }) =>
      path.length === 1 && given[String(path[0])] === undefined
        ? `${path.join('.')} is required`
        : `${path.join('.')}: ${message}`,
    );
  throw new BrowserError('INVALID_INPUT', `${problems.join('. ')}. Nothing was done.`);
}

export function method<Shape extends z.ZodRawShape>(
  shape: Shape,
  run: (params: z.output<z.ZodObject<Shape>>, turn: Turn) => Promise<object> | object,
): Method {
  return { params: Object.keys(shape), run: async (params, turn) => run(parseParams(shape, params), turn) };
}

/** A text, cut to a length, with the facts that announce the cut. */
export function bounded(whole: string, limit: number): { text: string; length: number; truncated: boolean } {
  return {
    text: whole.slice(0, limit).replace(/[\ud800-\udbff]$/, ''),
    length: whole.length,
    truncated: whole.length > limit,
  };
}
