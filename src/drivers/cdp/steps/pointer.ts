import type { Protocol } from 'devtools-protocol';
import { ignore } from '../../../core/async.ts';
import { BrowserError } from '../../../core/errors.ts';
import type { StepOf } from '../../../core/steps.ts';
import type { Readied } from '../../../injected/actions.ts';
import type { Point } from '../../../injected/aim.ts';
import { steady } from '../../../injected/particulars.ts';
import { pagePoint } from '../coordinates.ts';
import type { Frame } from '../frames.ts';
import { modifierBits } from '../key-events.ts';
import type { Place, Visit } from '../visit.ts';

export const BUTTON_BITS = { left: 1, right: 2, middle: 4 };
const ROUTING_TRIES = 20;

type Press = Pick<StepOf<'click'>, 'button' | 'double' | 'modifiers'>;

export function mouse(visit: Visit, event: Protocol.Input.DispatchMouseEventRequest): Promise<void> {
  return visit.page.session.send('Input.dispatchMouseEvent', event);
}

/** The browser routes a pointer between processes by what it last painted, which lags behind a scroll. */
async function awaitRouting(visit: Visit, { world }: Place, point: Point, label: string): Promise<void> {
  if (visit.places.every((place) => place.world.session === visit.page.session)) return;
  for (let tries = 0; tries < ROUTING_TRIES; tries++) {
    await visit.answer(mouse(visit, { type: 'mouseMoved', ...point }));
    if (await visit.answer(world.call('sawPointer'))) return;
    await visit.answer(world.call('nextFrame'));
  }
  throw new BrowserError('NOT_ACTIONABLE', `The pointer does not reach the frame of ${label}.`, {
    obstacle: 'covered',
  });
}

/** Readies a target. If the person has to approve, it is readied again afterwards: the page may have changed meanwhile. */
export async function approved<T extends Readied>(
  visit: Visit,
  place: Place,
  verb: string,
  ready: () => Promise<T>,
  reached: Frame[] = [place.frame],
): Promise<T> {
  const readied = await visit.answer(ready());
  if (!reached.some((frame) => visit.needsApproval(frame))) return readied;
  await visit.answer(place.world.call('standDown'));
  const inFull = async ({ label }: T): Promise<string> => {
    const row = await visit.answer(place.world.call('rowOfReadied'));
    return row ? `${label} in ${JSON.stringify(row)}` : label;
  };
  const shown = await inFull(readied);
  await visit.approve(`${verb} ${shown}`, ...reached);
  const again = await visit.answer(ready());
  const now = await inFull(again);
  if (steady(now) === steady(shown)) return again;
  throw new BrowserError('STALE_REF', `What was approved has changed into ${now}. Nothing was sent.`);
}

export function withPointer(visit: Visit, press: () => Promise<void>): Promise<void> {
  return visit.page.habitat.embedder?.withPointer(visit.operation, press) ?? press();
}

function pressAt(visit: Visit, place: Place, readied: Readied, inFrame: Point, press: Press): Promise<void> {
  return withPointer(visit, () => sendPress(visit, place, readied, inFrame, press));
}

async function sendPress(visit: Visit, place: Place, readied: Readied, inFrame: Point, press: Press): Promise<void> {
  const { button = 'left', double } = press;
  const point = await pagePoint(visit, place, inFrame, 'pointer');
  await awaitRouting(visit, place, point, readied.label);
  const at = { ...point, modifiers: modifierBits(press.modifiers) };
  visit.beginInput(readied.label, `${button === 'left' ? 'activate' : button} ${readied.identity}`);
  // Sent together: a move that is awaited alone is held back until the next frame.
  const presses = (double ? [1, 2] : [1]).flatMap((clickCount) => [
    { type: 'mousePressed', ...at, button, buttons: BUTTON_BITS[button], clickCount } as const,
    { type: 'mouseReleased', ...at, button, buttons: 0, clickCount } as const,
  ]);
  const events = [{ type: 'mouseMoved', ...at } as const, ...presses].map((event) => mouse(visit, event));
  events[1]?.then(() => {
    visit.page.inputTaken = true;
  }, ignore);
  await visit.answer(Promise.all(events));
}

export async function click(visit: Visit, step: StepOf<'click'>, verb = 'click'): Promise<void> {
  const { target } = step;
  const place = await visit.enter('x' in target ? undefined : target);
  const { world } = place;
  const aimed = await ('x' in target
    ? approved(
        visit,
        place,
        `click at (${target.x}, ${target.y}) on`,
        () => world.call('readyPoint', target),
        visit.page.reader.visibleFrames(),
      )
    : approved(visit, place, verb, () => world.call('readyClick', target, visit.aimBudgetMs)));
  await pressAt(visit, place, aimed, aimed.point, step);
}

export async function check(visit: Visit, { target, checked }: StepOf<'check'>): Promise<void> {
  const place = await visit.enter(target);
  const aimed = await approved(visit, place, checked ? 'check' : 'uncheck', () =>
    place.world.call('readyCheck', target, checked, visit.aimBudgetMs),
  );
  if (aimed.point) await pressAt(visit, place, aimed, aimed.point, {});
}

export async function hover(visit: Visit, { target }: StepOf<'hover'>): Promise<void> {
  const place = await visit.enter(target);
  const { label, point: inFrame } = await approved(visit, place, 'hover over', () =>
    place.world.call('readyHover', target, visit.aimBudgetMs),
  );
  const point = await pagePoint(visit, place, inFrame);
  if (visit.places.length > 1) await visit.answer(place.world.call('nextFrame'));
  visit.beginInput(label, `hover ${label}`);
  await visit.answer(mouse(visit, { type: 'mouseMoved', ...point }));
}

export async function scroll(visit: Visit, { target, dy, dx = 0 }: StepOf<'scroll'>): Promise<void> {
  const { page } = visit;
  const frame =
    target && page.frames.get(await visit.answer((await visit.enter(target)).world.call('frameIdOf', target)));
  const area = frame ? undefined : target;
  const place = await visit.enter(frame ? { selector: ':root', frameId: frame.id } : target);
  const { label } = await visit.answer(place.world.call('readyTarget', area));
  const aimed = area && !(await visit.answer(place.world.call('scrollsNatively', area, dx, dy)));
  const wheelAt =
    aimed &&
    (await pagePoint(
      visit,
      place,
      (
        await visit.answer(place.world.call('readyHover', area, visit.aimBudgetMs))
      ).point,
    ));
  visit.beginInput(target && label, `scroll ${label}`);
  if (wheelAt) {
    await visit.answer(mouse(visit, { type: 'mouseWheel', ...wheelAt, deltaX: dx, deltaY: dy }));
    await visit.answer(place.world.call('nextFrame'));
    return;
  }
  const moved = await visit.answer(place.world.call('scroll', area, dx, dy));
  if (!moved) page.tell('There is nothing to scroll.');
  else if (!target) page.tell(`Scrolled to ${moved.position} of ${moved.range}.`);
}
