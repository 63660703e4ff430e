// What the driver calls just before it sends input. Each either readies the element or refuses.
import type { Target } from '../core/steps.ts';
import { aim, isDisabled, type Point } from './aim.ts';
import { pickUp } from './carried.ts';
import {
  checkedState,
  checkTakesText,
  editableFor,
  expectChecked,
  type FillPlan,
  fieldWithin,
  focus,
  hasKeyboard,
  placeCaret,
  planFill,
} from './fields.ts';
import { aimThroughFrame } from './frame-point.ts';
import { arm } from './guard.ts';
import { frameOwner } from './outline.ts';
import { checkMayUnlock, isReadOnly, unlockByFocus } from './read-only.ts';
import { entryOf } from './refs.ts';
import { Refusal } from './refusal.ts';
import { hasEditContext, isControlRole, isEditingHost, isField, roleOf } from './roles.ts';
import { seenText } from './seen-text.ts';
import { actionTarget, beginAction } from './settle.ts';
import { currentRef, describe, describeRow, identityOf, resolve } from './targets.ts';
import { allElements, closest, contains, elementAt, focusedElement, scopeOf, shadowOf } from './tree.ts';

export interface Readied {
  /** How the element is called in a receipt. */
  label: string;
  identity: string;
  /** The identity of what Enter in this field activates. */
  submitter?: string;
}

export type Aimed = Readied & { point: Point };

function ready(element: Element, gesture?: Parameters<typeof arm>[1]): Readied {
  beginAction(element);
  if (gesture) arm(element, gesture, entryOf(element)?.ref);
  return { label: describe(element), identity: identityOf(element) };
}

/** For a person who has to approve. */
export function rowOfReadied(): string | undefined {
  const element = actionTarget();
  if (!element) return undefined;
  const isItsOwnRow = entryOf(element)?.name === '' && !isField(element);
  return (isItsOwnRow && seenText(element)) || describeRow(element);
}

/** Aiming can take a while, in which a list may give the element to another record. */
async function aimAt(element: Element, needs: Parameters<typeof aim>[1], budgetMs: number): Promise<Point> {
  const ref = entryOf(element)?.ref;
  const began = performance.now();
  const point = await aim(element, needs, budgetMs);
  if (ref && performance.now() - began > 10) resolve({ ref });
  return point;
}

/** A selector finds a web component, where the snapshot has the control that fills it. */
function controlFilling(host: Element): Element {
  const shadow = entryOf(host) ? undefined : shadowOf(host);
  if (!shadow) return host;
  const outer = host.getBoundingClientRect();
  const fills = (part: Element): boolean => {
    const { width, height } = part.getBoundingClientRect();
    return width * height > outer.width * outer.height * 0.8;
  };
  return [...allElements(shadow)].find((part) => entryOf(part) && isControlRole(roleOf(part)) && fills(part)) ?? host;
}

export async function readyClick(target: Target, budgetMs: number): Promise<Aimed> {
  const element = controlFilling(resolve(target));
  if (
    element instanceof HTMLOptionElement ||
    (element instanceof HTMLSelectElement && element.size <= 1 && !element.multiple)
  ) {
    throw new Refusal(
      'NOT_ACTIONABLE',
      `${describe(element)} is a native select, whose list is outside the page. Use fill with the option's label.`,
      'not-editable',
    );
  }
  const point = await aimAt(element, { enabled: true }, budgetMs);
  return { ...ready(element, 'pointer'), point };
}

export async function readyDrag(target: Target, budgetMs: number): Promise<Aimed> {
  const element = controlFilling(resolve(target));
  const point = await aimAt(element, { enabled: true }, budgetMs);
  pickUp(element, point);
  return { ...ready(element, 'drag'), point };
}

export async function readyHover(target: Target, budgetMs: number): Promise<Aimed> {
  const element = resolve(target);
  const point = await aimAt(element, { enabled: false, anywhere: true }, budgetMs);
  return { ...ready(element), point };
}

export function readyPoint(point: Point): Aimed {
  const hit = elementAt(point.x, point.y);
  if (!hit)
    throw new Refusal(
      'INVALID_INPUT',
      `(${point.x}, ${point.y}) is outside the viewport of ${innerWidth} by ${innerHeight}.`,
    );
  const element = closest(hit, (up) => isControlRole(roleOf(up))) ?? hit;
  currentRef(element);
  return { ...ready(element), point };
}

/** Without a point, the element is already as it should be. */
export async function readyCheck(
  target: Target,
  checked: boolean,
  budgetMs: number,
): Promise<Readied & { point?: Point }> {
  const element = fieldWithin(
    resolve(target),
    '[type=checkbox],[type=radio],[aria-checked],[aria-pressed],[aria-selected]',
  );
  const state = checkedState(element);
  if (state === undefined)
    throw new Refusal(
      'NOT_ACTIONABLE',
      `${describe(element)} does not say whether it is checked. Click it instead.`,
      'not-editable',
    );
  if (state === checked) return ready(element);
  if (!checked && roleOf(element) === 'radio')
    throw new Refusal('NOT_ACTIONABLE', 'A radio button is unchecked only by checking another.', 'not-editable');
  const point = await aimAt(element, { enabled: true }, budgetMs);
  const box = ready(element, 'pointer');
  expectChecked(element, checked);
  return { ...box, point };
}

let aimedField: Element | undefined;

/** The first half of a fill or a typing: the field is in view and uncovered. The focus is not moved yet. */
export async function aimAtField(target: Target, mustBeWritable: boolean, budgetMs: number): Promise<Aimed> {
  const field = editableFor(resolve(target));
  if (mustBeWritable && !isDisabled(field)) {
    checkMayUnlock(field);
    checkTakesText(field);
  }
  // A code editor's real input is a speck under the editor's own picture.
  const { width, height } = field.getBoundingClientRect();
  const speck =
    field.localName !== 'input' && field.localName !== 'select' && (width < 16 || height < 4 || hasEditContext(field));
  const surface = speck
    ? (closest(field.parentElement ?? undefined, (up) => up.clientWidth > 16 && up.clientHeight > 16) ?? field)
    : field;
  const point = await aimAt(surface, { enabled: true, anywhere: true }, budgetMs);
  aimedField = field;
  return { ...ready(field), point };
}

function takeAimedField(): Element {
  if (!aimedField?.isConnected)
    throw new Refusal('STALE_REF', 'The field has left the page. Take a snapshot for fresh refs.');
  return aimedField;
}

export async function readyFill(text: string, secret: boolean): Promise<FillPlan> {
  if (isReadOnly(takeAimedField())) await unlockByFocus(takeAimedField());
  const field = takeAimedField();
  const plan = planFill(field, text, secret);
  if (plan.method !== 'assign') arm(field, 'keys', entryOf(field)?.ref);
  return plan;
}

/** Both halves in one call, for when nothing has to be asked or checked between them. */
export async function aimAndReadyFill(
  target: Target,
  text: string,
  budgetMs: number,
): Promise<Aimed & { plan: FillPlan }> {
  return { ...(await aimAtField(target, true, budgetMs)), plan: await readyFill(text, false) };
}

function formOf(field: Element): HTMLFormElement | null {
  if (isEditingHost(field)) return field.closest('form');
  const takesEnter = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  return takesEnter && roleOf(field) !== 'button' ? field.form : null;
}

/** Enter in a form's field presses its first submit button. A message box does the same by script. */
function submitterOf(field: Element): string | undefined {
  const form = formOf(field);
  if (!form) return undefined;
  const button = [...scopeOf(form).querySelectorAll<HTMLButtonElement | HTMLInputElement>('button,input')].find(
    (control) => control.form === form && /^(submit|image)$/.test(control.type),
  );
  return button && identityOf(button);
}

/** A caret that is already in the field stays where it is. Otherwise typing appends. */
export function readyKeys(): Pick<Readied, 'submitter'> {
  const field = takeAimedField();
  if (!hasKeyboard(field)) {
    focus(field);
    if (isField(field) || (field instanceof HTMLElement && field.isContentEditable)) placeCaret(field, 'end');
  }
  arm(field, 'keys', entryOf(field)?.ref);
  return { submitter: submitterOf(field) };
}

/** For keys without a target. The Enter that follows a fill goes to that field or to none. */
export function readyFocused(inFilledField: boolean): Readied {
  const element = focusedElement() ?? document.documentElement;
  const submitter = submitterOf(element);
  if (!inFilledField) return { ...ready(element), submitter };
  const replaced = !aimedField?.isConnected && isField(element);
  if (replaced || (aimedField && contains(aimedField, element))) return { ...ready(element, 'keys'), submitter };
  throw new Refusal(
    'NOT_ACTIONABLE',
    `The text was entered, but Enter was not pressed: the focus has moved to ${describe(element)}.`,
  );
}

/** Any input that this document sees has missed the frame, so the guard withholds it. */
export async function throughFrame(
  frameId: string,
  point: Point,
  budgetMs: number,
  gesture?: 'pointer' | 'keys',
): Promise<Point> {
  const owner = frameOwner(frameId);
  if (!owner?.isConnected)
    throw new Refusal('STALE_REF', 'Its frame has left the page. Take a snapshot for fresh refs.');
  const mapped = await aimThroughFrame(owner, point, budgetMs);
  beginAction(undefined);
  if (gesture) arm(owner, gesture, entryOf(owner)?.ref);
  return mapped;
}

/** The file input that the target is or holds. Without one, the target has to be clicked for a chooser. */
export function fileInput(target: Target, files: number): Element | undefined {
  const input = fieldWithin(resolve(target), 'input[type=file]');
  if (!(input instanceof HTMLInputElement) || input.type !== 'file') return undefined;
  if (isDisabled(input)) throw new Refusal('NOT_ACTIONABLE', `${describe(input)} is disabled.`, 'disabled');
  if (input.webkitdirectory)
    throw new Refusal('UNSUPPORTED', `${describe(input)} takes a folder, and only files can be uploaded.`);
  if (files > 1 && !input.multiple)
    throw new Refusal('INVALID_INPUT', `${describe(input)} takes one file, not ${files}.`);
  return input;
}

export function readyTarget(target: Target | undefined): Readied {
  return ready(target ? resolve(target) : document.documentElement);
}
