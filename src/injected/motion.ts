// Animations: waiting for a target to rest, and for content to finish appearing.
import { animations, isStepping, movedRecently } from './mutations.ts';
import { nextFrame, sleep } from './timing.ts';
import { contains } from './tree.ts';
import { isConcealed } from './visibility.ts';

const MOVES =
  /^(transform|translate|scale|rotate|top|left|right|bottom|inset|margin|padding|offset|.*[wW]idth|.*[hH]eight|gridTemplate|flex)/;
const REVEALS = /^(opacity|visibility|display|height|maxHeight|gridTemplateRows)$/;
const REVEALS_OR_MOVES = new RegExp(`${REVEALS.source}|${MOVES.source}`);

interface Running {
  properties: string[];
  animation: Animation;
  target: Element;
  remainingMs: number;
}

function running(property: RegExp): Running[] {
  return animations().flatMap((animation) => {
    const { effect, playState } = animation;
    if (playState !== 'running' || !(effect instanceof KeyframeEffect) || !effect.target || effect.pseudoElement)
      return [];
    const properties = effect.getKeyframes().flatMap(Object.keys);
    if (!properties.some((key) => key !== 'offset' && property.test(key))) return [];
    const { endTime, localTime } = effect.getComputedTiming();
    return [{ animation, properties, target: effect.target, remainingMs: Number(endTime) - Number(localTime) }];
  });
}

/** While a view transition runs, the page is a picture and takes no pointer. */
export function isInViewTransition(): boolean {
  return document
    .getAnimations()
    .some(({ effect }) => effect instanceof KeyframeEffect && effect.pseudoElement?.startsWith('::view-transition'));
}

let lastScroll = Number.NEGATIVE_INFINITY;
let scrollsInARow = 0;

/** One scroll event is a jump. Several in a row are a glide, which is not over. */
export function noteScroll(): void {
  scrollsInARow = performance.now() - lastScroll < 40 ? scrollsInARow + 1 : 0;
  lastScroll = performance.now();
}

/** Frames are waited for only when something on the page is in motion. False when the element does not come to rest. */
export async function comeToRest(element: Element, until: number): Promise<boolean> {
  const moving = running(MOVES);
  const carrying = moving.filter(({ target }) => contains(target, element));
  const pushing = moving.some(({ target, remainingMs }) => Number.isFinite(remainingMs) && target.textContent);
  const gliding = scrollsInARow > 0 && performance.now() - lastScroll < 40;
  if (carrying.length === 0 && !pushing && !gliding && !movedRecently() && !isStepping(element)) return true;

  const finite = carrying.filter(({ remainingMs }) => remainingMs < until - performance.now());
  await Promise.race([
    Promise.allSettled(finite.map(({ animation }) => animation.finished)),
    sleep(until - performance.now()),
  ]);
  const began = performance.now();
  let calmFrames = 0;
  for (let before = element.getBoundingClientRect(); performance.now() < until; ) {
    await nextFrame();
    const now = element.getBoundingClientRect();
    const shift = Math.hypot(
      now.x + now.width / 2 - before.x - before.width / 2,
      now.y + now.height / 2 - before.y - before.height / 2,
    );
    // What drifts or bobs for ever is still enough once it is slow for its size.
    const tolerance = performance.now() - began > 1000 ? Math.min(now.width, now.height) / 10 : 0.5;
    calmFrames = shift <= tolerance ? calmFrames + 1 : 0;
    if (calmFrames >= (isStepping(element) ? 9 : 2)) return true;
    before = now;
  }
  return false;
}

/** Short animations that are showing or hiding content, or sliding it in from out of sight. A ripple or a colour change is not one. */
export function reveals(maxMs: number): Running[] {
  return running(REVEALS_OR_MOVES).filter(
    ({ target, remainingMs, properties }) =>
      remainingMs <= maxMs &&
      (target.textContent?.trim() || target.matches('slot,:has(input,slot)')) &&
      (properties.some((key) => REVEALS.test(key)) || isOutOfSight(target)),
  );
}

function isOutOfSight(element: Element): boolean {
  const style = getComputedStyle(element);
  return isConcealed(element, style, style.overflow !== 'visible');
}
