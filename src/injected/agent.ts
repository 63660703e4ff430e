// The methods that the driver may call in a document's isolated world. Pages can neither see nor change any of this.
import type { ErrorCode, Obstacle } from '../core/errors.ts';
import type { Target } from '../core/steps.ts';
import * as actions from './actions.ts';
import type { Point } from './aim.ts';
import { contentMethods } from './content.ts';
import { droppingMethods } from './dropping.ts';
import { dsbMethods } from './dsb.ts';
import { applyFill, offerPaste } from './fields.ts';
import { mapFromFrame } from './frame-point.ts';
import { sawPointer, standDown } from './guard.ts';
import { learnListeners } from './hints.ts';
import { markStale, takeAddedRoot } from './mutations.ts';
import { frameIdOf, frameOwner, isDrawn, learnFrame } from './outline.ts';
import { plainFieldMethods } from './plain-fields.ts';
import * as reading from './reading.ts';
import { numbering } from './refs.ts';
import { Refusal } from './refusal.ts';
import { scroll, scrollsNatively } from './scrolling.ts';
import { beginAction, draw, look } from './settle.ts';
import { nextArrow } from './steppers.ts';
import { countMatches, resolve } from './targets.ts';
import { nextFrame } from './timing.ts';
import { countClosedRoots, isElement, learnClosedRoot } from './tree.ts';
import { mayFillOn, mayTypeOn, selectBox } from './typing.ts';
import { holdsUnsentInput } from './unsent.ts';

const methods = {
  ...actions,
  ...reading,
  ...contentMethods,
  ...droppingMethods,
  ...dsbMethods,
  ...plainFieldMethods,
  applyFill: (text?: string): void => {
    standDown();
    applyFill(text);
  },
  beginAction: (): void => beginAction(undefined),
  countClosedRoots,
  countMatches,
  draw,
  holdsUnsentInput,
  look,
  mayFillOn,
  mayTypeOn,
  nextArrow,
  nextFrame,
  offerPaste,
  ping: (): void => {},
  resolve,
  sawPointer,
  selectBox,
  standDown,
  takeAddedRoot: (): Element | undefined => takeAddedRoot() ?? (isDrawn() ? undefined : document.documentElement),
  redrawAll: (): void => markStale(document.documentElement),
  scroll: (target: Target | undefined, dx: number, dy: number) => scroll(target && resolve(target), dx, dy),
  scrollsNatively: (target: Target, dx: number, dy: number): boolean => scrollsNatively(resolve(target), dx, dy),
  frameIdOf: (target: Target): string | undefined => frameIdOf(resolve(target)),
  mapFromFrame: (frameId: string, point: Point): Point => {
    const owner = frameOwner(frameId);
    return owner ? mapFromFrame(owner, point) : point;
  },
};

/** These are given nodes that only the driver can find. */
const lessons = {
  frame: (owner: Node, frameId: string): void => {
    if (owner instanceof Element) learnFrame(owner, frameId);
  },
  listeners: (node: Node, hints: number): void => {
    learnListeners(node, hints);
    if (isElement(node) && node !== document.body && node !== document.documentElement) markStale(node);
  },
  closedRoot: (root: Node): void => {
    if (!(root instanceof ShadowRoot) || root.ownerDocument !== document) return;
    learnClosedRoot(root);
    markStale(root.host);
  },
};

export type AgentMethods = typeof methods;
export type Lessons = typeof lessons;

export interface Reply<T> {
  value: T;
  refusal?: { code: ErrorCode; message: string; obstacle?: Obstacle };
  nextRef: number;
  title: string;
}

export interface Call {
  method: keyof AgentMethods;
  /** JSON, in which `null` stands for an argument that is left out. */
  args: unknown[];
  prefix: string;
  nextRef: number;
}

function run({ method, args, prefix, nextRef }: Call): unknown {
  numbering.prefix = prefix;
  numbering.next = Math.max(numbering.next, nextRef);
  return Reflect.apply(
    methods[method],
    undefined,
    args.map((arg) => arg ?? undefined),
  );
}

async function replyTo(call: Call, work: () => unknown): Promise<string> {
  const reply: Reply<unknown> = { value: undefined, nextRef: call.nextRef, title: '' };
  try {
    reply.value = await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    reply.refusal = { code: error.code, message: error.message, obstacle: error.obstacle };
  }
  // One string crosses the protocol much faster than the object would.
  return JSON.stringify({ ...reply, nextRef: numbering.next, title: document.title });
}

export const agent = {
  call: (call: Call): Promise<string> => replyTo(call, () => run(call)),
  /** The node that a method returns, or else the reply that says why there is none. */
  async handle(call: Call): Promise<Node | string> {
    let found: unknown;
    const reply = await replyTo(call, async () => {
      found = await run(call);
    });
    return found instanceof Node ? found : reply;
  },
  learn(lesson: keyof Lessons, facts: unknown[], ...nodes: Node[]): void {
    for (const [index, node] of nodes.entries()) Reflect.apply(lessons[lesson], undefined, [node, facts[index]]);
  },
};
