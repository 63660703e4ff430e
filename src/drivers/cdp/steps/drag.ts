import { ignore } from '../../../core/async.ts';
import { BrowserError } from '../../../core/errors.ts';
import type { StepOf, Target } from '../../../core/steps.ts';
import type { Point } from '../../../injected/aim.ts';
import { pagePoint } from '../coordinates.ts';
import type { Place, Visit } from '../visit.ts';
import { confirmSpot, findSpots } from './drop-spot.ts';
import { callOff, type HeldDrag, isBehindDialog, LEFT_HELD } from './held-drag.ts';
import { approved, mouse, withPointer } from './pointer.ts';

const MOVES = 8;
/** Past the distance at which browsers and libraries take a press for the start of a drag. */
const NUDGE_PX = 12;
/** A cover may appear only as the pointer comes near. */
const APPROACHES = 3;

interface Destination {
  place: Place;
  target: Target;
  label: string;
}

function moveTo(visit: Visit, point: Point): Promise<void> {
  return visit.answer(mouse(visit, { type: 'mouseMoved', ...point, ...LEFT_HELD }));
}

/** Resolves to where the pointer then is. */
async function pickUp(visit: Visit, start: Point): Promise<Point> {
  await visit.answer(
    Promise.all([
      mouse(visit, { type: 'mouseMoved', ...start }),
      mouse(visit, { type: 'mousePressed', ...start, ...LEFT_HELD, clickCount: 1 }),
    ]),
  );
  const nudged = { x: start.x + NUDGE_PX / 2, y: start.y + NUDGE_PX };
  await moveTo(visit, nudged);
  await moveTo(visit, { x: nudged.x + 1, y: nudged.y });
  return nudged;
}

async function carry(visit: Visit, held: HeldDrag, from: Point, to: Point): Promise<void> {
  for (let move = 1; move <= MOVES && !held.data; move++)
    await moveTo(visit, { x: from.x + ((to.x - from.x) * move) / MOVES, y: from.y + ((to.y - from.y) * move) / MOVES });
  for (const type of ['dragEnter', 'dragOver'] as const) {
    await visit.answer(held.world.call('nextFrame'));
    if (held.data)
      await visit.answer(visit.page.session.send('Input.dispatchDragEvent', { type, ...to, data: held.data }));
  }
  await visit.answer(held.world.call('nextFrame'));
}

/** Resolves once the pointer is over an uncovered part of the destination. */
async function approach(visit: Visit, held: HeldDrag, { place, target, label }: Destination): Promise<Point> {
  let pointer = await pickUp(visit, held.start.inPage);
  let cover: string | undefined;
  for (let tries = 0; tries < APPROACHES; tries++) {
    const found = await findSpots(visit, place, target, tries > 0);
    const [spot] = found.free;
    cover = found.cover ?? cover;
    if (!spot) break;
    await carry(visit, held, pointer, spot.at);
    pointer = spot.at;
    const confirmed = await confirmSpot(visit, place, spot);
    if (confirmed.free.length > 0) return pointer;
    cover = confirmed.cover;
  }
  throw cover
    ? new BrowserError('NOT_ACTIONABLE', `${label} is covered by ${cover}.`, { obstacle: 'covered' })
    : new BrowserError('NOT_ACTIONABLE', `${label} cannot be brought into view.`, { obstacle: 'hidden' });
}

async function dragAndDrop(visit: Visit, held: HeldDrag, destination: Destination): Promise<void> {
  const { page, operation } = visit;
  const end = await approach(visit, held, destination).catch(async (error: unknown) => {
    const calledOff = await callOff(page, held);
    if (!calledOff || operation.signal.aborted || !(error instanceof BrowserError)) throw error;
    operation.endInput();
    throw error.reworded(`${error.detail} The drag was called off, and nothing was dropped on it.`);
  });
  // The release follows the drop even when the call is cancelled between the two.
  const { data } = held;
  const dropped = data && page.session.send('Input.dispatchDragEvent', { type: 'drop', ...end, data });
  const release = (): Promise<void> => mouse(visit, { type: 'mouseReleased', ...end, button: 'left', clickCount: 1 });
  await visit.answer(dropped ? dropped.then(release) : release());
}

/** Serves pages that follow the pointer themselves, and HTML drag and drop, which the browser hands over to us. */
export async function drag(visit: Visit, { target, to }: StepOf<'drag'>): Promise<void> {
  const { session } = visit.page;
  const there = await visit.locate(to);
  const { label } = await visit.answer(there.world.call('readyHover', to, visit.aimBudgetMs));
  const place = await visit.enter(target);
  const { world } = place;
  if (there.frame !== place.frame) await visit.approve(`drop something on ${label}`, there.frame);
  let stopListening: (() => void) | undefined;
  try {
    const source = await approved(visit, place, `drag, to drop on ${label},`, () =>
      world.call('readyDrag', target, visit.aimBudgetMs),
    );
    const start = { inFrame: source.point, inPage: await pagePoint(visit, place, source.point, 'pointer') };
    const held: HeldDrag = { world, start };
    stopListening = session.on('Input.dragIntercepted', ({ data }) => {
      held.data = data;
    });
    await session.send('Input.setInterceptDrags', { enabled: true });
    await withPointer(visit, () => {
      visit.beginInput(source.label, `drag ${source.identity}`);
      return dragAndDrop(visit, held, { place: there, target: to, label });
    });
  } finally {
    stopListening?.();
    session.send('Input.setInterceptDrags', { enabled: false }).catch(ignore);
    if (!isBehindDialog(visit.page)) world.call('endCarrying').catch(ignore);
  }
}
