// A drag between its press and its release. Left held, it would be completed by the next click.
import type { Protocol } from 'devtools-protocol';
import { ignore, within } from '../../../core/async.ts';
import type { Point } from '../../../injected/aim.ts';
import type { CdpPage } from '../page.ts';
import type { World } from '../world.ts';

/** For each of the few exchanges that end a drag. Together they stay under the time that a stopped call is given. */
const ANSWER_WAIT_MS = 1000;
const OUTSIDE = { x: -1, y: -1 };

export const LEFT_HELD = { button: 'left', buttons: 1 } as const;

export interface HeldDrag {
  /** The document of the dragged element. */
  world: World;
  start: { inFrame: Point; inPage: Point };
  /** Set once the browser has handed over an HTML drag. */
  data?: Protocol.Input.DragData;
}

/** The browser drops input while a dialog is open. */
const behindDialog = new WeakMap<CdpPage, HeldDrag>();

export const isBehindDialog = (page: CdpPage): boolean => behindDialog.has(page);

function leaveBehindDialog(page: CdpPage, drag: HeldDrag): false {
  behindDialog.set(page, drag);
  page.tell('The dialog stopped the drag before its drop. It is called off once the dialog is answered.');
  return false;
}

/**
 * Ends a drag without a drop, also after a cancel or the deadline. A page that follows the pointer itself knows no
 * other end than a release, so that comes where the drag began. Resolves to whether the page has taken all of it.
 */
export async function callOff(page: CdpPage, drag: HeldDrag): Promise<boolean> {
  if (page.dialog) return leaveBehindDialog(page, drag);
  const { session } = page;
  const { world, start } = drag;
  const briefly = <T>(work: Promise<T>): Promise<T | undefined> => within(ANSWER_WAIT_MS, work.catch(ignore));
  const mouse = (event: Protocol.Input.DispatchMouseEventRequest): Promise<true | undefined> =>
    briefly(session.send('Input.dispatchMouseEvent', event).then(() => true));
  await briefly(world.call('scrollBack'));
  if (!drag.data) await mouse({ type: 'mouseMoved', ...start.inPage, ...LEFT_HELD });
  // That move may be the one that starts an HTML drag.
  await briefly(world.call('nextFrame'));
  const { data } = drag;
  // A list that has sorted itself on the way does so again as the drag comes back.
  for (const type of ['dragEnter', 'dragOver', 'dragCancel'] as const)
    if (data) await briefly(session.send('Input.dispatchDragEvent', { type, ...start.inPage, data }));
  const point = (await briefly(world.call('callOffDrag', start.inFrame))) === false ? OUTSIDE : start.inPage;
  if (page.dialog) return leaveBehindDialog(page, drag);
  const released = await mouse({ type: 'mouseReleased', ...point, button: 'left', clickCount: 1 });
  await briefly(world.call('standDown'));
  return released === true;
}

export async function callOffInterruptedDrag(page: CdpPage): Promise<void> {
  const drag = behindDialog.get(page);
  if (!drag || page.dialog) return;
  behindDialog.delete(page);
  await callOff(page, drag);
  if (!isBehindDialog(page)) drag.world.call('endCarrying').catch(ignore);
}
