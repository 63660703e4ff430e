import { z } from 'zod';
import type { Task } from '../../actors/dsb/task.ts';
import type { Config } from '../../core/config.ts';
import { BrowserError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { clip } from '../../core/text.ts';
import { type Envelope, isTooDeep, toJsonObject } from '../../drivers/service/envelope.ts';
import { MANAGING } from '../../drivers/service/methods.ts';
import { number, optional } from '../browser/common.ts';
import { defineTool, type Tool, type ToolCall } from '../tool.ts';
import { display } from './display.ts';

/** Models send a text that looks like a number as one. */
export const textual = (schema: z.ZodString) =>
  z.preprocess((value) => (typeof value === 'number' ? `${value}` : value), schema);

export const select = optional(z.string().describe('Show only these paths, such as data.text,data.tabs.0.url'));

export const target = {
  index: optional(number(z.int().min(0))),
  selector: optional(z.string().min(1)),
  frame: optional(textual(z.string())),
  nth: optional(number(z.int().min(0))),
};

/** Models sometimes send an object as its JSON text. */
function parsedIfText(value: unknown): unknown {
  try {
    return typeof value === 'string' ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

export const anyObject = z.preprocess(
  parsedIfText,
  z.record(z.string(), z.unknown()).refine((value) => !isTooDeep(value), 'is nested too deep'),
);

export function checkTarget(given: { index?: number; selector?: string; frame?: string; nth?: number }): void {
  if ((given.index === undefined) === (given.selector === undefined)) {
    throw new BrowserError('INVALID_INPUT', 'Give exactly one of index and selector. Nothing was done.');
  }
  if (given.index !== undefined && (given.frame !== undefined || given.nth !== undefined)) {
    throw new BrowserError(
      'INVALID_INPUT',
      'frame and nth go with selector: an index knows its frame. Nothing was done.',
    );
  }
}

/** The method's name, unless it is one that the task actor must send itself. */
export function pageMethod(given: string): string {
  const method = given.trim().toLowerCase();
  if (/^[a-z][a-z\d_]*$/.test(method) && method !== 'expect' && !MANAGING.has(method)) return method;
  throw new BrowserError(
    'INVALID_INPUT',
    `${JSON.stringify(clip(given, 60))} is not a page command. dsb_methods lists those; dsb_start, dsb_close, dsb_batch and dsb_job do the rest.`,
  );
}

/** Loaded on first use, with the service and undici behind it. */
export async function taskFor({ session }: ToolCall): Promise<Task> {
  return (await import('../../actors/dsb/task.ts')).taskOf(session);
}

export async function send(call: ToolCall, method: string, params: object = {}): Promise<Envelope> {
  return (await taskFor(call)).command(method, toJsonObject(params), call.caller);
}

interface Definition<Shape extends z.ZodRawShape> {
  description: string;
  effect: Tool['effect'];
  input: Shape;
  run(input: z.output<z.ZodObject<Shape>>, call: ToolCall): Promise<Envelope>;
  picture?(value: JsonObject): ReturnType<Tool['picture']>;
}

/** A tool whose value is an envelope. */
export const dsbTool =
  <Shape extends z.ZodRawShape>(name: string, { input, picture, ...definition }: Definition<Shape>) =>
  ({ maxTextChars }: Config): Tool =>
    defineTool({
      ...definition,
      name: `dsb_${name}`,
      input: z.strictObject(input),
      output: () => z.looseObject({ ok: z.boolean() }),
      render: (value, given) => display(toJsonObject(value), maxTextChars, select.parse(Reflect.get(given, 'select'))),
      picture: (value) => picture?.(toJsonObject(value)),
    });
