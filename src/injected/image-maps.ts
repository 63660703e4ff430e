// An <area> has no box of its own: it lies on the picture that uses its map.
import { mapFromBox } from './transforms.ts';
import { scopeOf } from './tree.ts';

/** Undefined for any other element. */
export function pictureOf(area: Element): HTMLImageElement | undefined {
  const map = area instanceof HTMLAreaElement ? area.closest('map') : null;
  if (!map) return undefined;
  return [...scopeOf(map).querySelectorAll('img')].find(
    (image) =>
      image.useMap === `#${map.name || map.id}` &&
      image.checkVisibility({ visibilityProperty: true, opacityProperty: true }),
  );
}

/** The box around an area's shape, in the viewport. */
export function boxOnPicture(area: Element, picture: HTMLImageElement): DOMRect {
  const coords =
    area
      .getAttribute('coords')
      ?.match(/-?[\d.]+/g)
      ?.map(Number) ?? [];
  if (coords.length < 3) return picture.getBoundingClientRect();
  const [x = 0, y = 0, radius = 0] = coords;
  const corners = coords.length === 3 ? [x - radius, y - radius, x + radius, y + radius] : coords;
  const points = corners.flatMap((own, at) => (at % 2 === 0 ? mapFromBox(picture, own, corners[at + 1] ?? 0) : []));
  const [across, down] = [points.map((point) => point.x), points.map((point) => point.y)];
  const [left, top] = [Math.min(...across), Math.min(...down)];
  return new DOMRect(left, top, Math.max(...across) - left, Math.max(...down) - top);
}
