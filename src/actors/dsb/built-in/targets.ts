// From the protocol's index, selector and frame to a target.
import { z } from 'zod';
import { BrowserError, toBrowserError } from '../../../core/errors.ts';
import { LIMITS } from '../../../core/limits.ts';
import type { SelectorTarget, Target } from '../../../core/steps.ts';
import { parseSelector } from '../../../core/targets.ts';
import type { Frame } from '../../../drivers/cdp/frames.ts';
import type { CdpPage } from '../../../drivers/cdp/page.ts';
import type { Visit } from '../../../drivers/cdp/visit.ts';
import type { World } from '../../../drivers/cdp/world.ts';
import { count, text } from './method.ts';
import type { Tab } from './tab.ts';
import type { Turn } from './turn.ts';

const PLAYWRIGHT_ONLY =
  />>|:(?:has-text|text(?:-is|-matches)?|nth-match|near|above|below|left-of|right-of)\(|:visible\b/;

export const selector = z.string().trim().min(1).max(LIMITS.selectorChars);
export const frame = text.optional();
export const bySelector = { selector, frame, nth: count.optional() };
export const byEither = { ...bySelector, index: count.optional(), selector: selector.optional() };

export interface Named {
  index?: number;
  selector?: string;
  frame?: string;
  nth?: number;
}

/** By its number, else by its name, else by a part of its URL or name. */
export function frameOf({ frames }: CdpPage, wanted: string | undefined): Frame {
  if (!wanted) return frames.main;
  const { all } = frames;
  const exact = /^\d+$/.test(wanted)
    ? all.filter((_, at) => at === Number(wanted))
    : all.filter(({ name }) => name === wanted);
  const partial = /^\d+$/.test(wanted)
    ? []
    : all.filter(({ url, name }) => url.includes(wanted) || name.includes(wanted));
  const [only, another] = exact.length > 0 ? exact : partial;
  if (only && !another) return only;
  const problem = `${only ? 'Several frames match' : 'No frame matches'} ${JSON.stringify(wanted)}. Take a number from list_frames.`;
  throw only
    ? new BrowserError('INVALID_INPUT', problem, { obstacle: 'ambiguous' })
    : new BrowserError('NOT_FOUND', problem);
}

export function selectorTarget(page: CdpPage, named: Named & { selector: string }): SelectorTarget {
  const parsed = parseSelector(named.selector);
  const unquoted = parsed.selector.replace(/"[^"]*"|'[^']*'/g, '');
  const foreign = (/^(text|xpath)=|^\(*\/\//.test(unquoted) ? / (>>) / : PLAYWRIGHT_ONLY).exec(unquoted)?.[0];
  if (foreign) {
    const name = foreign.trim().replace('(', '()');
    throw new BrowserError(
      'INVALID_INPUT',
      `Selectors with ${name} are not supported. Use CSS, text= or xpath=, with >> nth=N at the end if need be.`,
    );
  }
  if (parsed.nth !== undefined && named.nth !== undefined) {
    throw new BrowserError('INVALID_INPUT', 'Give nth once: as a parameter, or in the selector.');
  }
  return {
    selector: parsed.selector,
    nth: parsed.nth ?? named.nth,
    frameId: named.frame ? frameOf(page, named.frame).id : undefined,
  };
}

export function targetOf({ page }: Visit, tab: Tab, named: Named): Target {
  const { index, selector } = named;
  if (selector !== undefined && index === undefined) return selectorTarget(page, { ...named, selector });
  if (selector === undefined && index !== undefined) return tab.targetAt(index);
  throw new BrowserError('INVALID_INPUT', 'Give exactly one of index and selector. Nothing was done.');
}

/** The control with this role and name, or without a role the field. Like a selector, it is sought in frames last. */
export async function namedTarget(visit: Visit, role: string | undefined, name: string): Promise<Target> {
  const { reader } = visit.page;
  const main = await visit.enter(undefined);
  const search = (world: World): Promise<Target> => world.call('dsbNamed', role, name);
  try {
    return await visit.answer(search(main.world));
  } catch (missing) {
    if (toBrowserError(missing).code !== 'NOT_FOUND') throw missing;
    const searches = reader.visibleFrames().map(async ({ world }) => {
      if (!world || world === main.world || !(await reader.responds(world))) return [];
      return search(world).catch((error: unknown) =>
        toBrowserError(error).obstacle === 'ambiguous' ? Promise.reject(error) : [],
      );
    });
    const [only, another] = (await visit.answer(Promise.all(searches))).flat();
    if (!only) throw missing;
    if (!another) return only;
    const problem = `${role ?? 'field'} ${JSON.stringify(name)} matches in several frames. Use a ref.`;
    throw new BrowserError('INVALID_INPUT', problem, { obstacle: 'ambiguous' });
  }
}

/** The part of the page that a read is about: an element, a frame's document, or nothing for the main one. */
export function scopeOf({ page }: Visit, { selector, frame, nth }: Named): SelectorTarget | undefined {
  return selector || frame ? selectorTarget(page, { selector: selector ?? ':root', frame, nth }) : undefined;
}

export function readElement<T>(
  turn: Turn,
  named: Named,
  read: (world: World, target: Target) => Promise<T>,
): Promise<T> {
  return turn.read(async (visit, tab) => {
    const target = targetOf(visit, tab, named);
    return read((await visit.locate(target)).world, target);
  });
}

export async function countOf(visit: Visit, target: SelectorTarget): Promise<number> {
  const all = await (await visit.locate(target)).world.call('countMatches', target.selector);
  return target.nth === undefined ? all : Number(target.nth < all && target.nth >= -all);
}
