// Finds a place at which a drop reaches its destination, through every frame above it.
import type { Target } from '../../../core/steps.ts';
import type { Spot, Spots } from '../../../injected/dropping.ts';
import { linkFrames } from '../probe.ts';
import type { Place, Visit } from '../visit.ts';
import { DocumentGone } from '../world.ts';

async function upToPage(visit: Visit, { frame }: Place, inFrame: Promise<Spots>): Promise<Spots> {
  const { frames } = visit.page;
  let spots = await visit.answer(inFrame);
  let child = frame;
  for (const parent of frames.lineage(frame).slice(1)) {
    if (spots.free.length === 0) break;
    if (!parent.world) throw new DocumentGone();
    await visit.answer(linkFrames(frames, parent, parent.world));
    spots = await visit.answer(parent.world.call('spotsThroughFrame', child.id, spots.free));
    child = parent;
  }
  return spots;
}

/** Tries where the page is scrolled now, then with the destination at the centre and at each edge. */
export async function findSpots(visit: Visit, destination: Place, to: Target, again: boolean): Promise<Spots> {
  let cover: string | undefined;
  for (const block of [undefined, 'center', 'end', 'start'] as const) {
    const spots = await upToPage(visit, destination, destination.world.call('dropSpots', to, block, again));
    if (spots.free.length > 0) return spots;
    cover ??= spots.cover;
  }
  return { free: [], cover };
}

export function confirmSpot(visit: Visit, destination: Place, { own }: Spot): Promise<Spots> {
  return upToPage(visit, destination, destination.world.call('confirmSpot', own));
}
