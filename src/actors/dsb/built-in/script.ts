// Runs a caller's JavaScript in the page's own world. A script is an action: it runs once, with approval.
import { Script } from 'node:vm';
import { ignore } from '../../../core/async.ts';
import { BrowserError } from '../../../core/errors.ts';
import type { Json, JsonObject } from '../../../core/json.ts';
import { LIMITS } from '../../../core/limits.ts';
import { clip } from '../../../core/text.ts';
import { ProtocolError } from '../../../drivers/cdp/connection.ts';
import type { Frame } from '../../../drivers/cdp/frames.ts';
import type { Visit } from '../../../drivers/cdp/visit.ts';
import { isTooDeep } from '../../../drivers/service/envelope.ts';
import { frameOf } from './targets.ts';
import type { Done, Turn } from './turn.ts';

const POLL_MS = 100;

/** `lost`: it ran, but its document went away, or its result is not JSON. */
type Evaluated = { value: Json } | { thrown: string } | { lost: string };

/** Only parses: nothing runs in this process. */
function parses(source: string): boolean {
  try {
    return new Script(source) !== undefined;
  } catch {
    return false;
  }
}

/** The body may be an expression, a function or statements. Its form is told by parsing, never by trying it. */
function toExpression(body: string): string {
  const expression = `(async()=>(v=>typeof v=='function'?v():v)(await(${body.replace(/;\s*$/, '')}\n)))()`;
  if (parses(expression)) return expression;
  return parses(body) ? `{${body}\n}` : `(async()=>{${body}\n})()`;
}

export function withVars(body: string, vars: JsonObject = {}): string {
  return body.replace(/(["'`]?)\{\{\s*([\w.-]+)\s*\}\}\1/g, (whole, _quote, name: string) =>
    Object.hasOwn(vars, name) ? JSON.stringify(vars[name]) : whole,
  );
}

async function evaluate({ pageContext }: Frame, expression: string, timeout: number): Promise<Evaluated> {
  if (!pageContext) return { lost: 'the frame has no document' };
  try {
    const { result, exceptionDetails } = await pageContext.session.send('Runtime.evaluate', {
      expression,
      uniqueContextId: pageContext.uniqueId,
      awaitPromise: true,
      returnByValue: true,
      userGesture: true,
      silent: true,
      // Ends a script that never yields, which would otherwise keep the page from answering again.
      timeout,
    });
    const { exception, text } = exceptionDetails ?? {};
    if (exceptionDetails) return { thrown: clip(exception?.description ?? `${exception?.value ?? text}`, 2000) };
    return isTooDeep(result.value)
      ? { lost: 'it is nested too deep' }
      : { value: result.value ?? result.unserializableValue ?? null };
  } catch (error) {
    if (!(error instanceof ProtocolError)) throw error;
    if (/terminated/i.test(error.message)) throw new BrowserError('TIMEOUT', 'The script was stopped at the deadline.');
    return { lost: error.message.replace(/\.$/, '') };
  }
}

interface Run {
  body: string;
  frame?: string;
  extraMs?: number;
  /** With it the script is a condition, and runs again until its value passes or the time is up. */
  until?: { ms: number; passes(value: Json): boolean };
}

export async function runScript(
  turn: Turn,
  { body, frame: named, extraMs = 0, until }: Run,
): Promise<{ value: Json; frameUrl: string; done: Done }> {
  if (body.length > LIMITS.codeChars)
    throw new BrowserError('LIMIT_EXCEEDED', `A script may have ${LIMITS.codeChars} characters.`);
  const expression = toExpression(body);
  const terms = { extraMs: extraMs + (until?.ms ?? 0) };
  let evaluation: Promise<Evaluated> = Promise.resolve({ lost: 'it did not start' });
  let evaluated: Evaluated | undefined;
  let frameUrl = '';

  async function run(visit: Visit): Promise<void> {
    const { page, operation } = visit;
    const frame = frameOf(page, named);
    const { world } = await visit.enter({ selector: ':root', frameId: frame.id });
    // A script can reach every frame of its own origin, and steer the others.
    await visit.approve(`run the script ${JSON.stringify(body)}`, ...page.frames.all);
    await visit.answer(world.call('beginAction'));
    frameUrl = page.setting.rules.shownUrl(frame.url);
    visit.beginInput(undefined, `script ${frame.id} ${body}`);
    for (const end = performance.now() + (until?.ms ?? 0); ; await visit.until(() => false, POLL_MS)) {
      evaluated = undefined;
      evaluation = evaluate(frame, expression, Math.max(1, operation.remainingMs()));
      evaluated = await visit.answer(evaluation);
      const over = 'value' in evaluated ? until?.passes(evaluated.value) : 'thrown' in evaluated;
      if (over || performance.now() >= end) return;
    }
  }

  const done = await turn.act(() => [{ action: 'custom', name: 'script', run }], terms);
  // A dialog has held the script up. It has been answered by now.
  const result = evaluated ?? (await turn.visit((visit) => visit.answer(evaluation), terms).catch(ignore));
  if (!result) throw new BrowserError('OUTCOME_UNKNOWN', 'The script began, but its end was not seen. Read the state.');
  if ('value' in result) return { value: result.value, frameUrl, done };
  if ('thrown' in result)
    throw new BrowserError('SCRIPT_ERROR', `The script threw, and what it did before stays done. ${result.thrown}`);
  throw new BrowserError(
    'SCRIPT_ERROR',
    `The script ran, but its result could not be taken: ${result.lost}. What it did stays done. A script must return plain JSON, before any navigation.`,
  );
}
