// Reads of one element.
import { BrowserError, hasCode } from '../../../../core/errors.ts';
import { LIMITS } from '../../../../core/limits.ts';
import { mapToPage } from '../../../../drivers/cdp/coordinates.ts';
import { bounded, count, filled, flag, method } from '../method.ts';
import {
  byEither,
  bySelector,
  countOf,
  frame,
  type Named,
  readElement,
  scopeOf,
  selector,
  selectorTarget,
  targetOf,
} from '../targets.ts';
import type { Turn } from '../turn.ts';

const factsOf = (turn: Turn, named: Named) =>
  readElement(turn, named, (world, target) => world.call('dsbFacts', target));

const contentMethod = (part: 'text' | 'html' | 'value') =>
  method(byEither, async (named, turn) => {
    const whole = await readElement(turn, named, (world, target) => world.call('dsbContent', target, part));
    const { text, truncated } = bounded(turn.task.session.runtime.rules.secrets.redact(whole), LIMITS.textChars);
    return { [part]: text, truncated: truncated || undefined };
  });

/** What is not there is not visible. */
export function orHidden(error: unknown): { visible: false } {
  if (hasCode(error, 'NOT_FOUND')) return { visible: false };
  throw error;
}

export const elementMethods = {
  get_element_text: contentMethod('text'),
  get_element_html: contentMethod('html'),
  get_element_value: contentMethod('value'),
  get_element_attribute: method({ ...byEither, name: filled }, async (params, turn) => ({
    value: await readElement(turn, params, (world, target) => world.call('dsbAttribute', target, params.name)),
  })),
  get_element_count: method(bySelector, (named, turn) =>
    turn.read(async (visit) => ({ count: await countOf(visit, selectorTarget(visit.page, named)) })),
  ),
  get_element_box: method(byEither, (named, turn) =>
    turn.read(async (visit, tab) => {
      const target = targetOf(visit, tab, named);
      const place = await visit.locate(target);
      const { box } = await place.world.call('dsbFacts', target);
      return { ...box, ...(await mapToPage(visit, place, box)) };
    }),
  ),
  is_visible: method(byEither, async (named, turn) => ({
    visible: (await factsOf(turn, named).catch(orHidden)).visible,
  })),
  is_enabled: method(byEither, async (named, turn) => ({ enabled: (await factsOf(turn, named)).enabled })),
  is_checked: method(byEither, async (named, turn) => {
    const { checked } = await factsOf(turn, named);
    if (checked === undefined)
      throw new BrowserError('NOT_ACTIONABLE', 'That element does not say whether it is checked.');
    return { checked: checked === true };
  }),
  get_dropdown_options: method(byEither, async (named, turn) => {
    const { options } = await factsOf(turn, named);
    if (!options)
      throw new BrowserError(
        'NOT_ACTIONABLE',
        'That element is not a select. Click it, then read the state for its options.',
      );
    return { options };
  }),
  get_form_state: method(
    { selector: selector.optional(), frame, includeHidden: flag.default(false), max: count.default(200) },
    (params, turn) =>
      turn.read(async (visit) => {
        const scope = scopeOf(visit, params);
        const all = await (await visit.locate(scope)).world.call('dsbForm', scope, params.includeHidden);
        const fields = all.slice(0, params.max);
        const errors = fields
          .filter(({ invalid }) => invalid)
          .map(({ label, name, error }) => ({ label, name, error }));
        return {
          count: fields.length,
          truncated: all.length > fields.length,
          fields,
          errorCount: errors.length,
          errors,
        };
      }),
  ),
};
