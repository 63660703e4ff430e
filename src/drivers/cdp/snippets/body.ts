import { compileFunction } from 'node:vm';
import { BrowserError, messageOf } from '../../../core/errors.ts';
import { LIMITS } from '../../../core/limits.ts';

const FENCED = /^```\w*\r?\n(.*)\n\s*```$/s;
const FUNCTION_START = /^\(?\s*(async\b\s*)?(function\b|(\([^()]*\)|\w+)\s*=>)/;
const RETURNS_JSON_TEXT = /\breturn\s(?:[^;\n]{0,200}=>)?\s*(?:await\s+)?JSON\.stringify\s*\(/;
const AsyncFunction = (async () => {}).constructor;

/** Compiles the text, and runs none of it. */
function syntaxErrorOf(compile: () => unknown): string | undefined {
  try {
    compile();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function flawOf(body: string): string | undefined {
  if (body === '') return 'The code is empty. Give the body of async page => {…}, such as: return await page.title()';
  const isExpression = (): boolean => !syntaxErrorOf(() => compileFunction(`return (${body.replace(/;$/, '')}\n)`));
  if (FUNCTION_START.test(body) && isExpression())
    return 'The code is wrapped in a function. Give only its body, such as: return await page.title()';
  if (RETURNS_JSON_TEXT.test(body))
    return 'Return the value itself, without JSON.stringify: the result is made JSON for you.';
  const error = syntaxErrorOf(() => AsyncFunction(body));
  return error && `The code is not valid JavaScript: ${error}.`;
}

/** The body of `async page => {}`, out of a Markdown fence if it came in one. */
export function parseBody(code: string): string {
  if (code.length > LIMITS.codeChars)
    throw new BrowserError('LIMIT_EXCEEDED', `A snippet may have ${LIMITS.codeChars} characters.`);
  const body = code.trim().replace(FENCED, '$1').trim();
  const flaw = flawOf(body);
  if (flaw) throw new BrowserError('INVALID_INPUT', flaw);
  return body;
}
