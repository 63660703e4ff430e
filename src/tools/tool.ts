import { z } from 'zod';
import type { Runtime } from '../actors/runtime.ts';
import type { Session } from '../actors/session.ts';
import type { Caller } from '../core/caller.ts';
import { BrowserError, toBrowserError } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import { ownTurn } from '../core/turns.ts';
import { explainIssues } from './input-errors.ts';

export interface ToolCall {
  readonly runtime: Runtime;
  readonly session: Session;
  readonly caller: Caller;
}

export interface Picture {
  path: string;
  mediaType: 'image/png' | 'image/jpeg';
}

/** What a value may be typed as: JSON, with optional properties. */
type Value = { [key: string]: unknown };

interface ToolDefinition<Input extends z.ZodType, Output extends Value> {
  name: string;
  description: string;
  /** `read` changes nothing on any page. */
  effect: 'read' | 'action';
  input: Input;
  /** Describes the value to programs that call the tool. Built on demand, since few hosts ask. */
  output(): z.ZodType<Output>;
  run(input: z.output<Input>, call: ToolCall): Promise<NoInfer<Output>>;
  /** What the model reads. Pure: the same value and input always give the same text. */
  render(value: NoInfer<Output>, input: z.output<Input>): string;
  /** A saved image that a model may be shown, if it takes images. */
  picture?(value: Output, input: z.output<Input>): Picture | undefined;
}

/** A tool as hosts see it. */
export interface Tool {
  readonly name: string;
  readonly description: string;
  readonly effect: 'read' | 'action';
  readonly input: z.ZodType;
  output(): z.ZodType;
  /** Resolves to lossless JSON with secrets redacted, or rejects with a BrowserError. */
  execute(rawInput: unknown, call: ToolCall): Promise<JsonObject>;
  render(value: JsonObject, rawInput: unknown): string;
  picture(value: JsonObject, rawInput: unknown): Picture | undefined;
}

/** Drops `undefined` properties and anything else that JSON cannot carry. */
function asJson<T>(value: unknown): T {
  return JSON.parse(JSON.stringify(value));
}

function pageIdIn(fields: unknown): string | undefined {
  const pageId = typeof fields === 'object' && fields !== null && 'pageId' in fields ? fields.pageId : undefined;
  return typeof pageId === 'string' ? pageId : undefined;
}

export function defineTool<Input extends z.ZodType, Output extends Value>(
  definition: ToolDefinition<Input, Output>,
): Tool {
  const { name, description, effect, input, output } = definition;

  function parse(rawInput: unknown): z.output<Input> {
    const given = rawInput ?? {};
    const parsed = z.safeParse(input, given);
    if (parsed.success) return parsed.data;
    throw new BrowserError('INVALID_INPUT', explainIssues(parsed.error.issues, input));
  }

  async function execute(rawInput: unknown, call: ToolCall): Promise<JsonObject> {
    const { runtime, session } = call;
    const { secrets } = runtime.rules;
    const startedAt = Date.now();
    const announce = (end: { value: JsonObject } | { error: BrowserError }): void => {
      const pageId = pageIdIn('value' in end ? end.value : rawInput);
      const finished = { session, tool: name, startedAt, durationMs: Date.now() - startedAt, ...end, pageId };
      runtime.announce(() => runtime.events.emit('call', finished));
    };
    await ownTurn();
    try {
      const value = secrets.redactJson(asJson<JsonObject>(await definition.run(parse(rawInput), call)));
      announce({ value });
      return value;
    } catch (thrown) {
      const { code, detail, obstacle } = toBrowserError(thrown);
      const error = new BrowserError(code, secrets.redact(detail), { obstacle });
      if (code === 'INTERNAL') runtime.debug(`${name}: ${thrown instanceof Error ? thrown.stack : detail}`);
      announce({ error });
      throw error;
    }
  }

  return {
    name,
    description,
    effect,
    input,
    output,
    execute,
    render: (value, rawInput) => definition.render(asJson<Output>(value), parse(rawInput)),
    picture: (value, rawInput) => definition.picture?.(asJson<Output>(value), parse(rawInput)),
  };
}
