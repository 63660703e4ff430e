// Pointer actions on an element, and scrolling.
import { z } from 'zod';
import { BrowserError } from '../../../../core/errors.ts';
import type { StepOf, Target } from '../../../../core/steps.ts';
import { clip } from '../../../../core/text.ts';
import type { CustomStep } from '../../../../drivers/cdp/perform.ts';
import { approved } from '../../../../drivers/cdp/steps/pointer.ts';
import type { Visit } from '../../../../drivers/cdp/visit.ts';
import type { Readied } from '../../../../injected/actions.ts';
import { count, filled, flag, method, milliseconds, number, text } from '../method.ts';
import { receiptOf } from '../receipt.ts';
import type { Tab } from '../tab.ts';
import { byEither, bySelector, countOf, namedTarget, targetOf } from '../targets.ts';
import type { Turn } from '../turn.ts';

/** Every mode gets the same checked, real input. */
const manner = { mode: z.enum(['auto', 'native', 'mouse', 'js']).optional(), timeoutMs: milliseconds.optional() };
export const button = z.enum(['left', 'right', 'middle']).default('left');
export const clickCount = number(z.int().min(1).max(2)).default(1);

type Find = (visit: Visit, tab: Tab) => Promise<Target> | Target;
type Press = Pick<StepOf<'click'>, 'button' | 'double'> & { timeoutMs?: number; follows?: boolean };

/** `follows`: a tab that the click opens becomes the current one. */
async function click(turn: Turn, find: Find, { timeoutMs, follows, button, double }: Press): Promise<object> {
  let found = {};
  const done = await turn.act(
    async (visit, tab) => {
      const target = await find(visit, tab);
      const { world } = await visit.enter(target);
      const reads = Promise.all([
        world.call('dsbFacts', target),
        world.call('dsbContent', target, 'text'),
        'selector' in target ? countOf(visit, { ...target, nth: undefined }) : undefined,
      ]);
      const [{ tag }, text, matched] = await visit.answer(reads);
      found = { tag, text: clip(visit.page.setting.rules.secrets.redact(text.trim()), 200), matched };
      return [{ action: 'click', target, button, double, modifiers: tab.modifiers }];
    },
    { extraMs: timeoutMs },
  );
  const opened = follows ? turn.task.tabs.find(({ page }) => done.opened?.includes(page.pageId)) : undefined;
  if (opened) turn.task.select(opened);
  return { ...receiptOf(done, turn), ...found, pageIndex: opened && turn.task.tabs.indexOf(opened) };
}

/** An action that the page takes without an input event. */
export function inPage(name: string, target: Target | undefined, act: (visit: Visit) => Promise<unknown>): CustomStep {
  async function run(visit: Visit): Promise<void> {
    const place = await visit.enter(target);
    const ready = (): Promise<Readied> => place.world.call('readyTarget', target);
    if (!target) await visit.approve(name, place.frame);
    const { label } = await (target ? approved(visit, place, name, ready) : visit.answer(ready()));
    visit.beginInput(target && label, name);
    await visit.answer(act(visit)).catch((error: unknown) => {
      // The page has said that it did nothing.
      if (error instanceof BrowserError && /^(NOT_ACTIONABLE|NOT_FOUND|UNSUPPORTED|VALUE_REJECTED)$/.test(error.code))
        visit.operation.endInput();
      throw error;
    });
  }
  return { action: 'custom', name, run };
}

const checkMethod = (checked: boolean) =>
  method({ ...byEither, ...manner }, async (params, turn) =>
    receiptOf(
      await turn.act((visit, tab) => [{ action: 'check', target: targetOf(visit, tab, params), checked }]),
      turn,
    ),
  );

export const clickMethods = {
  click_element_by_index: method({ index: count, ...manner }, (params, turn) =>
    click(turn, (_, tab) => tab.targetAt(params.index), params),
  ),
  click_element_by_selector: method({ ...bySelector, ...manner }, (params, turn) =>
    click(turn, (visit, tab) => targetOf(visit, tab, params), { ...params, follows: true }),
  ),
  click_element_by_text: method({ text: filled, nth: count.optional(), ...manner }, (params, turn) =>
    click(turn, () => ({ selector: `text=${params.text}`, nth: params.nth }), params),
  ),
  click_element_by_role: method({ role: filled, name: text.default(''), ...manner }, (params, turn) =>
    click(turn, (visit) => namedTarget(visit, params.role.trim().toLowerCase(), params.name), params),
  ),
  double_click_element_by_index: method({ index: count, ...manner }, (params, turn) =>
    click(turn, (_, tab) => tab.targetAt(params.index), { ...params, double: true }),
  ),
  mouse_click_by_selector: method({ ...bySelector, button, clickCount, timeoutMs: manner.timeoutMs }, (params, turn) =>
    click(turn, (visit, tab) => targetOf(visit, tab, params), { ...params, double: params.clickCount === 2 }),
  ),
  check_element_by_index: checkMethod(true),
  uncheck_element_by_index: checkMethod(false),
  hover_element_by_index: method(byEither, async (params, turn) =>
    receiptOf(await turn.act((visit, tab) => [{ action: 'hover', target: targetOf(visit, tab, params) }]), turn),
  ),
  hover_and_click: method({ ...byEither, ...manner, hoverDelayMs: milliseconds.default(300) }, async (params, turn) => {
    const find: Find = (visit, tab) => targetOf(visit, tab, params);
    await turn.act(async (visit, tab) => [{ action: 'hover', target: await find(visit, tab) }]);
    await turn.visit((visit) => visit.until(() => false, params.hoverDelayMs), { extraMs: params.hoverDelayMs });
    return click(turn, find, params);
  }),
  focus_element_by_index: method(byEither, async (params, turn) => {
    const done = await turn.act((visit, tab) => {
      const target = targetOf(visit, tab, params);
      return [inPage('focus', target, async () => (await visit.locate(target)).world.call('dsbFocus', target))];
    });
    return receiptOf(done, turn);
  }),
  drag_element_by_index: method({ index: count, targetIndex: count }, async ({ index, targetIndex }, turn) =>
    receiptOf(
      await turn.act((_, tab) => [{ action: 'drag', target: tab.targetAt(index), to: tab.targetAt(targetIndex) }]),
      turn,
    ),
  ),
  scroll: method(
    { numPages: number(z.number().min(0).max(1000)), down: flag.default(false), index: count.optional() },
    async ({ numPages, down, index }, turn) => {
      const done = await turn.act(async (visit, tab) => {
        const target = index === undefined ? undefined : tab.targetAt(index);
        const { world } = await visit.enter(target);
        const height = await visit.answer(
          target
            ? world.call('dsbFacts', target).then(({ box }) => box.height)
            : world.call('dsbMetrics').then(({ view }) => view),
        );
        return [{ action: 'scroll', target, dy: Math.round(height * numPages) * (down ? 1 : -1) }];
      });
      return receiptOf(done, turn);
    },
  ),
  scroll_to_text: method({ text: filled }, ({ text }, turn) =>
    turn.read(async (visit) => {
      const target = { selector: `text=${text}` };
      await (await visit.locate(target)).world.call('dsbReveal', target);
      return { found: true };
    }),
  ),
};
