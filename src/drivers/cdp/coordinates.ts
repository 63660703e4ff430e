// From a point in a frame to the same point in the page's viewport.
import type { Point } from '../../injected/aim.ts';
import { linkFrames } from './probe.ts';
import type { Place, Visit } from './visit.ts';
import { DocumentGone } from './world.ts';

export async function mapToPage(visit: Visit, { frame }: Place, inFrame: Point): Promise<Point> {
  let point = inFrame;
  let child = frame;
  for (const parent of visit.page.frames.lineage(frame).slice(1)) {
    if (parent.world) point = await visit.answer(parent.world.call('mapFromFrame', child.id, point));
    child = parent;
  }
  return point;
}

/** Carries a point in a frame up to the page's viewport, checking at each level that nothing lies over it. */
export async function pagePoint(
  visit: Visit,
  start: Place,
  inFrame: Point,
  gesture?: 'pointer' | 'keys',
): Promise<Point> {
  const { frames } = visit.page;
  let point = inFrame;
  let child = start.frame;
  for (const frame of frames.lineage(child).slice(1)) {
    const { world } = frame;
    if (!world) throw new DocumentGone();
    await visit.answer(linkFrames(frames, frame, world));
    visit.places.push({ frame, world });
    point = await visit.answer(world.call('throughFrame', child.id, point, visit.aimBudgetMs, gesture));
    child = frame;
  }
  visit.page.lastPoint = { ...point, at: Date.now() };
  return point;
}
