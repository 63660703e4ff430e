// Carries a point from a child frame's viewport into this document's.
import { type Point, patiently, search } from './aim.ts';
import { parentOf } from './tree.ts';

function linearTransform(start: Element): DOMMatrix {
  const matrix = new DOMMatrix();
  for (let element: Element | undefined = start; element; element = parentOf(element)) {
    const { transform, rotate, scale, zoom } = getComputedStyle(element);
    const own = new DOMMatrix().scaleSelf(Number(zoom) || 1);
    if (/^-?[\d.]+deg$/.test(rotate)) own.rotateSelf(Number.parseFloat(rotate));
    if (scale !== 'none') own.scaleSelf(...scale.split(' ').slice(0, 2).map(Number));
    matrix.preMultiplySelf(own.multiplySelf(new DOMMatrix(transform)));
  }
  return matrix;
}

/** An affine transform maps the centre of a box to the centre of its bounding box, whatever its origin. */
export function mapFromFrame(owner: Element, point: Point): Point {
  const box = owner.getBoundingClientRect();
  const style = getComputedStyle(owner);
  const size = owner instanceof HTMLElement ? { width: owner.offsetWidth, height: owner.offsetHeight } : box;
  const x = point.x + owner.clientLeft + Number.parseFloat(style.paddingLeft) - size.width / 2;
  const y = point.y + owner.clientTop + Number.parseFloat(style.paddingTop) - size.height / 2;
  const { a, b, c, d } = linearTransform(owner);
  return { x: box.x + box.width / 2 + a * x + c * y, y: box.y + box.height / 2 + b * x + d * y };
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
