// Steps as a model writes them, and their translation into what drivers take.
import { z } from 'zod';
import { BrowserError } from '../../core/errors.ts';
import { parseChord, parseModifier } from '../../core/keys.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Step, StepOf } from '../../core/steps.ts';
import { parseTarget } from '../../core/targets.ts';
import { parseUrl } from '../../core/urls.ts';
import type { ToolCall } from '../tool.ts';
import { flag, listOf, number, optional, word } from './common.ts';

const DEFAULT_WAIT_MS = 10_000;

const textOf = (max: number) =>
  z.preprocess((value) => (typeof value === 'number' ? String(value) : value), z.string().max(max));
const modifier = z.preprocess(
  (name) => (typeof name === 'string' ? (parseModifier(name) ?? name) : name),
  z.enum(['Alt', 'Control', 'Meta', 'Shift']),
);
const side = optional(number(z.int().min(100).max(10_000)));
const ref = z.string();

export const clickFields = {
  button: optional(word(['left', 'right', 'middle'])),
  double: optional(flag),
  modifiers: optional(listOf(modifier)),
};
export const fillFields = {
  ref,
  text: optional(textOf(LIMITS.textChars)),
  secret: optional(z.string().trim()),
  submit: optional(flag),
};
export const navigateFields = { type: optional(word(['url', 'reload', 'back', 'forward'])), url: optional(z.string()) };
export const dialogFields = { accept: flag, text: optional(textOf(LIMITS.textChars)) };

const step = <const Action extends string, Shape extends z.ZodRawShape>(action: Action, shape: Shape) =>
  z.strictObject({ action: z.literal(action), ...shape });

export const stepSchema = z.discriminatedUnion('action', [
  step('click', { ref: optional(ref), x: optional(number()), y: optional(number()), ...clickFields }),
  step('fill', fillFields),
  step('press', { key: z.string(), ref: optional(ref) }),
  step('navigate', navigateFields),
  step('hover', { ref }),
  step('drag', { ref, to: ref }),
  step('scroll', { ref: optional(ref), dy: number() }),
  step('type', { ref, text: textOf(LIMITS.typedChars) }),
  step('check', { ref, checked: flag }),
  step('upload', { ref, paths: listOf(z.string()) }),
  step('wait', {
    text: optional(z.string()),
    gone: optional(z.string()),
    url: optional(z.string()),
    timeoutMs: optional(number(z.number().min(0).max(LIMITS.waitMs))),
  }),
  step('emulate', {
    width: side,
    height: side,
    colorScheme: optional(word(['light', 'dark'])),
    offline: optional(flag),
  }),
]);

type Written = z.output<typeof stepSchema>;
type WrittenAs<Action extends Written['action']> = Extract<Written, { action: Action }>;

function invalid(message: string): never {
  throw new BrowserError('INVALID_INPUT', `${message} Nothing was done.`);
}

function clickTarget({ ref: written, x, y }: WrittenAs<'click'>): StepOf<'click'>['target'] {
  if (written !== undefined && x === undefined && y === undefined) return parseTarget(written);
  return written === undefined && x !== undefined && y !== undefined
    ? { x, y }
    : invalid('A click takes either ref, or x and y.');
}

function fillValue({ text, secret }: WrittenAs<'fill'>): StepOf<'fill'>['value'] {
  if (secret) return text ? invalid('Give text or secret, not both.') : { secret };
  return text === undefined ? invalid('Give text (the empty string clears the field) or secret.') : { text };
}

function destination({ type = 'url', url }: WrittenAs<'navigate'>): StepOf<'navigate'>['to'] {
  if (type !== 'url') return url ? invalid(`A ${type} takes no url.`) : type;
  return url ? { url: parseUrl(url) } : invalid('Give a url, or a type of reload, back or forward.');
}

function condition({ text, gone, url }: WrittenAs<'wait'>): StepOf<'wait'>['until'] {
  const [only, another] = [text && { text }, gone && { gone }, url && { url }].filter(
    (given) => typeof given === 'object',
  );
  return only && !another ? only : invalid('A wait takes exactly one of text, gone and url.');
}

/** Throws for anything that can be known to be wrong before the first step runs. */
export function toStep(written: Written, { runtime }: ToolCall): Step {
  switch (written.action) {
    case 'click':
      return { ...written, target: clickTarget(written) };
    case 'fill':
      return { action: 'fill', target: parseTarget(written.ref), value: fillValue(written), submit: written.submit };
    case 'press':
      return {
        action: 'press',
        chord: parseChord(written.key),
        target: written.ref ? parseTarget(written.ref) : undefined,
      };
    case 'navigate': {
      const to = destination(written);
      if (typeof to === 'object') runtime.rules.network.checkNavigation(to.url);
      return { action: 'navigate', to };
    }
    case 'drag':
      return { action: 'drag', target: parseTarget(written.ref), to: parseTarget(written.to) };
    case 'scroll':
      return { ...written, target: written.ref ? parseTarget(written.ref) : undefined };
    case 'upload': {
      const { paths } = written;
      return paths.length > 0
        ? { action: 'upload', target: parseTarget(written.ref), paths }
        : invalid('An upload takes at least one path.');
    }
    case 'wait':
      return { action: 'wait', until: condition(written), timeoutMs: written.timeoutMs ?? DEFAULT_WAIT_MS };
    case 'emulate':
      return Object.keys(written).length > 1
        ? written
        : invalid('Give emulate a width, a height, a colorScheme or offline.');
    default:
      return { ...written, target: parseTarget(written.ref) };
  }
}
