import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { BrowserError, hasCode, messageOf } from '../../../core/errors.ts';
import type { Json, JsonObject } from '../../../core/json.ts';
import { isObject, toJsonObject } from '../../../drivers/service/envelope.ts';
import { milliseconds, parseParams } from './method.ts';
import { runScript } from './script.ts';
import type { Turn } from './turn.ts';

const numberOf = (value: Json): number =>
  typeof value === 'number' || (typeof value === 'string' && value.trim()) ? Number(value) : Number.NaN;
const stringOf = (value: Json): string => (typeof value === 'string' ? value : JSON.stringify(value));
const same = (a: Json, b: Json): boolean =>
  numberOf(a) === numberOf(b) || stringOf(a) === stringOf(b) || isDeepStrictEqual(a, b);

/** Only the first of these that is present counts. */
const MATCHERS: Record<string, (actual: Json, expected: Json) => boolean> = {
  equals: same,
  notEquals: (actual, expected) => !same(actual, expected),
  min: (actual, expected) => numberOf(actual) >= numberOf(expected),
  max: (actual, expected) => numberOf(actual) <= numberOf(expected),
  contains: (actual, expected) => stringOf(actual).includes(stringOf(expected)),
  truthy: (actual, expected) => Boolean(actual) === (expected !== false),
};

/** Checked before the command runs, so that a misspelt matcher cannot pass for "truthy". */
export function parseExpect(expect: Json): (turn: Turn) => Promise<JsonObject> {
  if (!isObject(expect)) throw new BrowserError('INVALID_INPUT', 'expect must be an object such as {js, equals}.');
  const { js, timeoutMs } = parseParams({ js: z.string().min(1), timeoutMs: milliseconds.default(0) }, expect);
  const stranger = Object.keys(expect).find(
    (key) => !Object.hasOwn(MATCHERS, key) && key !== 'js' && key !== 'timeoutMs',
  );
  if (stranger)
    throw new BrowserError(
      'INVALID_INPUT',
      `expect has no ${stranger}. Its matchers are ${Object.keys(MATCHERS).join(', ')}.`,
    );
  const matcher = Object.keys(MATCHERS).find((name) => expect[name] !== undefined) ?? 'truthy';
  const { [matcher]: expected = true } = expect;
  const passes = (actual: Json): boolean => MATCHERS[matcher]?.(actual, expected) ?? false;
  return async (turn) => {
    try {
      const { value: actual } = await runScript(turn, { body: js, until: { ms: timeoutMs, passes } });
      return { passed: passes(actual), actual, js, matcher, expected };
    } catch (error) {
      const outcomeUnknown = hasCode(error, 'OUTCOME_UNKNOWN') || undefined;
      return toJsonObject({ passed: false, error: messageOf(error), outcomeUnknown });
    }
  };
}
