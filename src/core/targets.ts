import { BrowserError } from './errors.ts';
import { LIMITS } from './limits.ts';
import type { Target } from './steps.ts';

const BARE_REF = /^["'`[(<]*\s*(?:@|(?:aria-)?ref\s*[=:]\s*["']?)?\s*((?:f\d+)?e\d+)\s*["'`\])>]*$/i;
/** A whole snapshot line, copied with its ref. */
const LINE_WITH_REF = /^(?:- )?[a-z]+ (?:"(?:[^"\\]|\\.)*" )?\[ref=((?:f\d+)?e\d+)\]/;
const OTHER_ENGINE = /^(?!css=|text=|xpath=)([a-z][\w:-]*)=/i;

/** Takes `e5`, `@e5`, `[ref=e5]` and their kin as refs, and anything else as a selector. */
export function parseTarget(text: string): Target {
  const written = text.trim();
  if (written === '')
    throw new BrowserError('INVALID_INPUT', 'The ref is empty. Give one from a snapshot, such as e5.');
  if (written.length > LIMITS.selectorChars)
    throw new BrowserError('LIMIT_EXCEEDED', `A selector may have ${LIMITS.selectorChars} characters.`);
  const ref = (BARE_REF.exec(written) ?? LINE_WITH_REF.exec(written))?.[1];
  return ref ? { ref: ref.toLowerCase() } : parseSelector(written);
}

/** CSS, `text=` or `xpath=`, with an optional `>> nth=N` at its end. */
export function parseSelector(text: string): Extract<Target, { selector: string }> {
  const nth = />>\s*nth=(-?\d+)$/.exec(text);
  const selector = text.slice(0, nth?.index).trim();
  if (selector === '') throw new BrowserError('INVALID_INPUT', 'The selector is empty. Put one before >> nth=.');
  const engine = OTHER_ENGINE.exec(selector)?.[1];
  if (engine)
    throw new BrowserError('INVALID_INPUT', `Selectors with ${engine}= are not supported. Use CSS, text= or xpath=.`);
  return nth ? { selector, nth: Number(nth[1]) } : { selector };
}
