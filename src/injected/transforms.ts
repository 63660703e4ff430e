// From a point in an element's own box to the viewport, through every transform and zoom above it.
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
export function mapFromBox(element: Element, left: number, top: number): { x: number; y: number } {
  const box = element.getBoundingClientRect();
  const size = element instanceof HTMLElement ? { width: element.offsetWidth, height: element.offsetHeight } : box;
  const [x, y] = [left - size.width / 2, top - size.height / 2];
  const { a, b, c, d } = linearTransform(element);
  return { x: box.x + box.width / 2 + a * x + c * y, y: box.y + box.height / 2 + b * x + d * y };
}
