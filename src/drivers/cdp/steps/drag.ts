import type { Protocol } from 'devtools-protocol';
import { ignore } from '../../../core/async.ts';
import type { StepOf } from '../../../core/steps.ts';
import type { Point } from '../../../injected/aim.ts';
import { mapToPage, pagePoint } from '../coordinates.ts';
import type { Visit } from '../visit.ts';
import { approved, mouse, withPointer } from './pointer.ts';

const MOVES = 8;
/** Past the distance at which browsers and libraries take a press for the start of a drag. */
const NUDGE_PX = 12;

/** Serves pages that follow the pointer themselves, and HTML drag and drop, which the browser hands over to us. */
export async function drag(visit: Visit, { target, to }: StepOf<'drag'>): Promise<void> {
  const { session } = visit.page;
  const destination = await visit.locate(to);
  const dropPoint = async (): Promise<Point> =>
    mapToPage(visit, destination, await visit.answer(destination.world.call('dropPoint', to)));
  await visit.answer(destination.world.call('readyHover', to, visit.aimBudgetMs));
  const place = await visit.enter(target);
  if (destination.frame !== place.frame) await visit.approve('drop something', destination.frame);
  const source = await approved(visit, place, 'drag', () => place.world.call('readyDrag', target, visit.aimBudgetMs));
  const start = await pagePoint(visit, place, source.point, true);

  let data: Protocol.Input.DragData | undefined;
  const stopListening = session.on('Input.dragIntercepted', (event) => {
    data = event.data;
  });
  const held = { button: 'left', buttons: 1 } as const;
  const moveTo = (point: Point): Promise<void> => visit.answer(mouse(visit, { type: 'mouseMoved', ...point, ...held }));
  try {
    await session.send('Input.setInterceptDrags', { enabled: true });
    await withPointer(visit, async () => {
      visit.beginInput(source.label, `drag ${source.identity}`);
      await visit.answer(
        Promise.all([
          mouse(visit, { type: 'mouseMoved', ...start }),
          mouse(visit, { type: 'mousePressed', ...start, ...held, clickCount: 1 }),
        ]),
      );
      const nudged = { x: start.x + NUDGE_PX / 2, y: start.y + NUDGE_PX };
      await moveTo(nudged);
      await moveTo({ x: nudged.x + 1, y: nudged.y });
      const end = await dropPoint();
      for (let move = 1; move <= MOVES && !data; move++) {
        await moveTo({
          x: nudged.x + ((end.x - nudged.x) * move) / MOVES,
          y: nudged.y + ((end.y - nudged.y) * move) / MOVES,
        });
      }
      for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
        await visit.answer(place.world.call('nextFrame'));
        if (data) await visit.answer(session.send('Input.dispatchDragEvent', { type, ...end, data }));
      }
      await visit.answer(mouse(visit, { type: 'mouseReleased', ...end, button: 'left', clickCount: 1 }));
    });
  } finally {
    stopListening();
    session.send('Input.setInterceptDrags', { enabled: false }).catch(ignore);
  }
}
