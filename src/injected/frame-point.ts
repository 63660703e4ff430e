// Carries a point from a child frame's viewport into this document's.
import { type Point, patiently, search } from './aim.ts';
import { mapFromBox } from './transforms.ts';
import { parentOf } from './tree.ts';

export function mapFromFrame(owner: Element, point: Point): Point {
  const { paddingLeft, paddingTop } = getComputedStyle(owner);
  const left = point.x + owner.clientLeft + Number.parseFloat(paddingLeft);
  return mapFromBox(owner, left, point.y + owner.clientTop + Number.parseFloat(paddingTop));
}

export function aimThroughFrame(owner: Element, point: Point, budgetMs: number): Promise<Point> {
  const adjust = (): void => {
    for (let scroller = parentOf(owner); scroller; scroller = parentOf(scroller)) {
      const { x, y } = mapFromFrame(owner, point);
      const view =
        scroller === document.documentElement
          ? new DOMRect(0, 0, innerWidth, innerHeight)
          : scroller.getBoundingClientRect();
      scroller.scrollBy({ left: x - view.x - view.width / 2, top: y - view.y - view.height / 2, behavior: 'instant' });
    }
  };
  const points = (): Point[] => [mapFromFrame(owner, point)];
  return patiently(owner, budgetMs, () =>
    search({ element: owner, surface: owner, points, accepts: (hit) => hit === owner, adjust }),
  );
}
