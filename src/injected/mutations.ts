// Which elements have changed since the page was last drawn.
import { ANIMATE_EVENT } from './activity-protocol.ts';
import { tellDriver } from './driver-binding.ts';
import { rememberPassword } from './passwords.ts';
import { closest, contains, parentOf } from './tree.ts';

const MAX_TRACKED = 2000;
const MAX_STIRRED_ROOTS = 200;
const SLOWEST_STEP_MS = 130;
const OBSERVED = { subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true };
/** Changes of what is shown that no mutation announces. */
const SILENT_CHANGES = ['input', 'change', 'invalid', 'toggle', 'transitionend', 'animationend', 'scroll'];

export interface Dirt {
  /** Their own children or text changed. */
  touched: Set<Element>;
  /** Anything in or below them may look different. */
  stale: Set<Element>;
  added: Set<Element>;
}

const clean = (): Dirt => ({ touched: new Set(), stale: new Set(), added: new Set() });
const observed = new WeakSet<Node>();
const observer = new MutationObserver(absorb);
const restyles = new WeakMap<Element, { at: number; steps: number }>();
const refused = new WeakSet<Element>();
let dirt = clean();
let stirredRoots = new Set<ShadowRoot>();
let disturbances = 0;
let reported = false;
let lastMotion = Number.NEGATIVE_INFINITY;

/** Goes up whenever anything is known to have changed. */
export function countDisturbances(): number {
  peekDirt();
  return disturbances;
}

export function markStale(element: Element): void {
  disturbances++;
  if (dirt.stale.size < MAX_TRACKED) dirt.stale.add(element);
  else dirt.stale.add(document.documentElement);
}

function announce(): void {
  disturbances++;
  // The driver then need not ask the frames that have nothing to tell.
  if (!reported && window !== top) tellDriver('change');
  reported = true;
}

function noteRestyle(element: Element): void {
  lastMotion = performance.now();
  const { at = Number.NEGATIVE_INFINITY, steps = 0 } = restyles.get(element) ?? {};
  const gap = lastMotion - at;
  restyles.set(element, { at: lastMotion, steps: gap > SLOWEST_STEP_MS ? 0 : gap > 4 ? steps + 1 : steps });
}

function stir(root: Node): void {
  if (!(root instanceof ShadowRoot) || stirredRoots.has(root) || stirredRoots.size >= MAX_STIRRED_ROOTS) return;
  stirredRoots.add(root);
  listenIn(root);
}

function absorb(records: MutationRecord[]): void {
  if (records.length > 0) announce();
  for (const { type, target, attributeName, oldValue, addedNodes } of records) {
    const element =
      target instanceof Element
        ? target
        : (parentOf(target) ?? (target instanceof ShadowRoot ? target.host : document.documentElement));
    if (!element) continue;
    stir(target.getRootNode());
    if (type === 'attributes') {
      if (attributeName === 'type' && oldValue === 'password') rememberPassword(target);
      if (attributeName && element.getAttribute(attributeName) === oldValue) continue;
      if (attributeName === 'style') noteRestyle(element);
      markStale(element);
      if (element.nextElementSibling) markStale(element.nextElementSibling);
    } else if (dirt.touched.size < MAX_TRACKED) {
      dirt.touched.add(element);
      for (const node of addedNodes) {
        if (!(node instanceof Element)) continue;
        markStale(node);
        dirt.added.add(dirt.added.size < MAX_TRACKED ? node : document.documentElement);
      }
    } else {
      dirt.stale.add(document.documentElement);
      dirt.added.add(document.documentElement);
    }
  }
}

function noteSilentChange(event: Event): void {
  const [target] = event.composedPath();
  if (!(target instanceof Element)) return;
  if (event instanceof TransitionEvent && /color|shadow|background|border|outline/.test(event.propertyName)) return;
  if (event.type === 'invalid' && event.isTrusted) refused.add(target);
  if (event.type === 'scroll') dirt.touched.add(target);
  else markStale(target);
  announce();
}

/** Whether a script's check of the field has failed, which `:user-invalid` does not tell. */
export const wasRefused = (field: Element): boolean => refused.has(field);

export function observe(root: Document | ShadowRoot): void {
  if (observed.has(root)) return;
  observed.add(root);
  observer.observe(root, OBSERVED);
  if (root === document) listenIn(window);
  else root.addEventListener(ANIMATE_EVENT, () => stir(root));
}

/** Most of these events stay inside a shadow root. Only roots that change, or are acted in, are listened to: a page may have thousands. */
export function listenIn(source: Window | ShadowRoot): void {
  for (const type of SILENT_CHANGES) source.addEventListener(type, noteSilentChange, { capture: true, passive: true });
}

export function peekDirt(): Dirt {
  absorb(observer.takeRecords());
  return dirt;
}

export function takeDirt(): Dirt {
  const taken = peekDirt();
  dirt = clean();
  reported = false;
  return taken;
}

/** The smallest element that holds all the new ones, for the driver to look for listeners and closed roots in. */
export function takeAddedRoot(): Element | undefined {
  const added = [...peekDirt().added].filter((element) => element.isConnected);
  dirt.added.clear();
  return added.reduce<Element | undefined>((root, element) => closest(root, (up) => contains(up, element)), added[0]);
}

/** A document lists no animation inside a shadow root, and asking every root would cost too much: those that stirred are asked. */
export function animations(): Animation[] {
  peekDirt();
  return [document, ...stirredRoots].flatMap((root) => root.getAnimations());
}

export function forgetCalmRoots(): void {
  stirredRoots = new Set([...stirredRoots].filter((root) => root.getAnimations().length > 0));
}

/** Whether a script is carrying the element along in steps, which may be slower than frames. */
export function isStepping(element: Element): boolean {
  peekDirt();
  const steps = (carrier: Element): boolean => {
    const restyle = restyles.get(carrier);
    return restyle !== undefined && restyle.steps > 0 && performance.now() - restyle.at < SLOWEST_STEP_MS;
  };
  return closest(element, steps) !== undefined;
}

/** Scripts move things by rewriting `style`. */
export function movedRecently(): boolean {
  peekDirt();
  return performance.now() - lastMotion < 50;
}
