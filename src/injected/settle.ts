// The page's side of waiting for what an action caused.
import { type Activity, ANSWER_EVENT, ASK_EVENT, type Question } from './activity-protocol.ts';
import type { Changes } from './compare.ts';
import { expectNothing, type Unmet, unmetExpectation } from './fields.ts';
import { type Delivery, standDown } from './guard.ts';
import { reveals } from './motion.ts';
import { animations, forgetCalmRoots, listenIn, markStale, peekDirt } from './mutations.ts';
import { isDrawn, isWorthRedrawing, refreshAround, shownFrames, takeChanges } from './outline.ts';
import { noteActedOn } from './refs.ts';
import { sleep, tasksDrained } from './timing.ts';
import { focusedElement } from './tree.ts';

const SHORT_WAIT_MS = 150;
const LONG_WAIT_MS = 1100;
const REVEAL_WAIT_MS = 500;

/** How much of what is still going on to wait for before looking. */
export type Patience = 'none' | 'short' | 'long';

export interface Look extends Activity {
  delivery: Delivery | undefined;
  /** Why a field does not hold what it should. */
  unmet: Unmet | undefined;
  /** The page has begun a download, which the browser reports a moment later. */
  savesFile: boolean;
  /** Absent when there are new elements, which the driver examines first. */
  drawn: Drawn | undefined;
}

export interface Drawn extends Changes {
  frames: string[];
  /** Styles, and values that a script set, may have changed in parts that were not drawn. */
  partial?: boolean;
}

let actions = 0;
let target: Element | undefined;
let savesFile = false;
let movedToFragment = false;
const revealing = new Set<Animation>();
let knownAnimations = new Set<Animation>();

function askActivity(question: Question): Activity {
  let activity: Activity = { short: 0, long: 0, bodies: [] };
  const listen = (event: Event): void => {
    if (!(event instanceof CustomEvent)) return;
    const { short, long, bodies } = JSON.parse(event.detail);
    activity = { short: Number(short), long: Number(long), bodies: Array.from(bodies, String) };
  };
  addEventListener(ANSWER_EVENT, listen);
  dispatchEvent(new CustomEvent(ASK_EVENT, { detail: question }));
  removeEventListener(ANSWER_EVENT, listen);
  return activity;
}

/** A link with `download` announces itself here even when it is not in the document. */
export function noteNavigation(event: Event): void {
  if (typeof Reflect.get(event, 'downloadRequest') === 'string') savesFile = true;
  if (Reflect.get(event, 'hashChange') === true) movedToFragment = true;
}

export const actionTarget = (): Element | undefined => target;

/** From here on, what the page sets going is the action's doing. */
export function beginAction(element: Element | undefined): void {
  standDown();
  expectNothing();
  actions++;
  target = element;
  savesFile = false;
  movedToFragment = false;
  noteActedOn(element);
  revealing.clear();
  forgetCalmRoots();
  for (let root = element?.getRootNode(); root instanceof ShadowRoot; root = root.host.getRootNode()) listenIn(root);
  knownAnimations = new Set(animations());
  askActivity('begin');
}

/** An animation's time runs out before its `finish` event, which comes with a frame. Pages complete a reveal on that event. */
function followReveals(): void {
  for (const { animation, target: element } of reveals(REVEAL_WAIT_MS)) {
    if (knownAnimations.has(animation)) continue;
    knownAnimations.add(animation);
    revealing.add(animation);
    const end = (): void => {
      revealing.delete(animation);
      markStale(element);
    };
    for (const type of ['finish', 'cancel']) animation.addEventListener(type, end, { once: true });
  }
}

function unfinished(): Activity {
  const activity = askActivity('report');
  followReveals();
  return { ...activity, short: activity.short + revealing.size };
}

async function waitFor(patience: Patience): Promise<void> {
  const began = performance.now();
  while (patience !== 'none') {
    const { short, long } = unfinished();
    const limit = patience === 'long' ? LONG_WAIT_MS : revealing.size > 0 ? REVEAL_WAIT_MS : SHORT_WAIT_MS;
    if (short + (patience === 'long' ? long : 0) === 0 || performance.now() - began > limit) break;
    await sleep(4);
  }
}

export function draw(): Drawn {
  // Hover and focus styles show things without any mutation.
  for (const element of [target, focusedElement()]) {
    if (element) refreshAround(element);
  }
  // `:checked`, `:target` and "select all" reach anywhere in the page, also without a mutation.
  const reachesFar = movedToFragment || (target instanceof HTMLInputElement && /^(checkbox|radio)$/.test(target.type));
  const large = isWorthRedrawing();
  if (large && reachesFar) markStale(document.documentElement);
  return { ...takeChanges(), frames: shownFrames(), partial: large && !reachesFar };
}

export async function look(patience: Patience, report: boolean): Promise<Look> {
  const action = actions;
  await waitFor(patience);
  await tasksDrained();
  // A look that a dialog or a deadline has overtaken must leave the next action's guard standing.
  const delivery = action === actions ? standDown() : undefined;
  const ready = report && isDrawn() && peekDirt().added.size === 0;
  return { ...unfinished(), delivery, savesFile, unmet: unmetExpectation(), drawn: ready ? draw() : undefined };
}
