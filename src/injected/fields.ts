// Filling and checking: how to do it for each kind of field, and whether it worked.
import { codeBoxes } from './boxes.ts';
import { Hint } from './hint-bits.ts';
import { hintsOf } from './hints.ts';
import { recordOf, sameRecord } from './meaning.ts';
import { drawAsDots, expectSpread } from './passwords.ts';
import { expectText } from './read-back.ts';
import { Refusal } from './refusal.ts';
import { hasEditContext, isControlRole, isEditingHost, isField, roleOf, VALUED } from './roles.ts';
import { queryAll } from './selectors.ts';
import { fieldValue } from './states.ts';
import { isStepper, planSteps } from './steppers.ts';
import { describe } from './targets.ts';
import { closest, contains, focusedElement } from './tree.ts';
import { forgetTyping, planEmptying } from './typing.ts';
import { chosenOptions, formattedValue, takesFormat } from './values.ts';
import { isRendered } from './visibility.ts';

export type FillPlan =
  /** Set from inside the page: no key can put a date or an option into these. */
  | { method: 'assign' }
  /**
   * `keys` is for a mask that is built from key presses. An `editor` keeps its own selection, so it is sent
   * "select all" first. A `code` editor is then offered a paste, since it would indent and complete typed text.
   * `arrows` moves a custom slider or spin button to its number. `boxes` are those of a code, one a character.
   */
  | { method: 'insert' | 'keys' | 'boxes' | 'editor' | 'code' | 'arrows'; text: string; isEmpty: boolean };

const MAX_MASKED_CHARS = 64;

/**
 * How a field differs from what was asked for. A `state` may yet change with a server's answer. Text that has left
 * its field may have been sent off (`emptied`), or has become chips (`tagged`).
 */
export type Unmet = { reason: string } & ({ kind: 'value' | 'state' | 'tagged' } | { kind: 'emptied'; text: string });

type Expectation = () => Unmet | undefined;
let expectation: Expectation | undefined;
let assignment: (() => void) | undefined;

/** The field that a label, a part of either, or a wrapper of one field stands for. */
export function fieldWithin(element: Element, selector: string): Element {
  if (element instanceof HTMLLabelElement && element.control) return element.control;
  if (element.matches(selector)) return element;
  const inside = queryAll(selector, element);
  const [only, ...others] = inside.length > 1 ? inside.filter(isRendered) : inside;
  if (only) return others.length === 0 ? only : element;
  const around = closest(element, (up) => up instanceof HTMLLabelElement || isControlRole(roleOf(up)));
  const field = around instanceof HTMLLabelElement ? around.control : around;
  return field?.matches(selector) ? field : element;
}

export function editableFor(element: Element): Element {
  if (element instanceof HTMLElement && element.isContentEditable) return closest(element, isEditingHost) ?? element;
  return fieldWithin(element, 'input:not([type=hidden]),textarea,select,[contenteditable=true],[contenteditable=""]');
}

export function checkTakesText(field: Element): void {
  const editor = field instanceof HTMLElement && (field.isContentEditable || hasEditContext(field));
  if (
    editor ||
    isStepper(field) ||
    (isField(field) && (VALUED.has(roleOf(field)) || field instanceof HTMLSelectElement))
  )
    return;
  const advice = /checkbox|radio|switch/.test(roleOf(field))
    ? 'Use click, or a check step.'
    : 'Click it, and go on from what appears.';
  throw new Refusal('NOT_ACTIONABLE', `${describe(field)} does not take text. ${advice}`, 'not-editable');
}

/** A frame names its body as the active element also while the focus is in another document. */
export function hasKeyboard(element: Element): boolean {
  const focused = focusedElement();
  return contains(element, focused) && (focused !== document.body || window === top || document.hasFocus());
}

export function focus(element: Element): void {
  if (!hasKeyboard(element) && element instanceof HTMLElement) element.focus({ preventScroll: true });
  if (!contains(element, focusedElement())) {
    throw new Refusal('NOT_ACTIONABLE', `${describe(element)} does not take the keyboard's focus.`, 'not-editable');
  }
}

export function placeCaret(field: Element, where: 'all' | 'end'): void {
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
  else getSelection()?.selectAllChildren(field);
  const blankMask = isField(field) && /^[^\p{L}\p{N}]*_[^\p{L}\p{N}]*$/u.test(field.value.slice(0, MAX_MASKED_CHARS));
  if (where === 'end') getSelection()?.modify('move', blankMask ? 'backward' : 'forward', 'documentboundary');
}

function planAssignment(field: Element, assign: () => void, holds: () => boolean): FillPlan {
  assignment = () => {
    assign();
    field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
    field.dispatchEvent(new Event('change', { bubbles: true }));
  };
  expectation = () =>
    holds() || !isField(field)
      ? undefined
      : { kind: 'state', reason: `the page set ${describe(field)} to ${JSON.stringify(fieldValue(field))}` };
  return { method: 'assign' };
}

function planTextField(field: HTMLInputElement | HTMLTextAreaElement, given: string, secret: boolean): FillPlan {
  const single = field instanceof HTMLInputElement;
  const text = single
    ? field.type === 'number'
      ? formattedValue(field, given)
      : given.replace(/\r?\n$/, '').replace(/\r?\n/g, ' ')
    : given;
  const splitCode = field.maxLength === 1 && text.length <= 12;
  if (field.maxLength >= 0 && text.length > field.maxLength && !splitCode) {
    throw new Refusal(
      'INVALID_INPUT',
      `${describe(field)} takes at most ${field.maxLength} characters, not ${text.length}.`,
    );
  }
  // Code editors take input through a tiny textarea that never holds their document.
  const { width, height } = field.getBoundingClientRect();
  if (!single && (width < 16 || height < 4 || getComputedStyle(field).opacity === '0'))
    return { method: 'code', text, isEmpty: false };
  expectation = expectText(field, text, secret);
  placeCaret(field, 'all');
  const boxes = single && splitCode ? codeBoxes(field, text) : [];
  if (single && boxes.length > 1) {
    const filled = boxes.filter(({ value }) => value !== '');
    planEmptying(field, filled);
    return { method: 'boxes', text: text.replace(/[\s-]/g, ''), isEmpty: filled.length === 0 };
  }
  const masked = splitCode || /__/.test(field.value + field.placeholder) || (hintsOf(field) & Hint.keys) !== 0;
  if (single && masked && text !== '' && text.length <= MAX_MASKED_CHARS) {
    return { method: 'keys', text, isEmpty: !/[\p{L}\p{N}]/u.test(field.value) };
  }
  return { method: 'insert', text, isEmpty: field.value === '' };
}

/** Focuses the field and selects its content. Nothing is changed yet. */
export function planFill(field: Element, text: string, secret: boolean): FillPlan {
  if (secret && field instanceof HTMLElement) drawAsDots(field);
  if (secret && field instanceof HTMLInputElement) expectSpread(field, text);
  if (field instanceof HTMLSelectElement) {
    const chosen = chosenOptions(field, text);
    const assign = (): void => {
      field.focus({ preventScroll: true });
      for (const option of field.options) option.selected = chosen.includes(option);
    };
    return planAssignment(field, assign, () => chosen.every((option) => option.selected || !option.isConnected));
  }
  focus(field);
  if (isStepper(field)) {
    const shortfall = planSteps(field, text);
    expectation = () => {
      const reason = shortfall();
      return reason === undefined ? undefined : { kind: 'value', reason };
    };
    return expectation() ? { method: 'arrows', text, isEmpty: false } : { method: 'assign' };
  }
  if (field instanceof HTMLInputElement && takesFormat(field.type) && field.type !== 'number') {
    const value = formattedValue(field, text);
    return planAssignment(
      field,
      () => Object.assign(field, { value }),
      () => field.value === value,
    );
  }
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)
    return planTextField(field, text, secret);
  if (field instanceof HTMLElement && field.isContentEditable) {
    // Editors show their placeholder as content, so an emptied one cannot be told from one that refused.
    if (text !== '') expectation = expectText(field, text, secret);
    placeCaret(field, 'all');
  }
  return { method: hasEditContext(field) ? 'code' : 'editor', text, isEmpty: false };
}

/** Whether the editor took the text. The system's clipboard is not touched. */
export function offerPaste(text: string): boolean {
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', text);
  const paste = new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true });
  return focusedElement()?.dispatchEvent(paste) === false;
}

/** With `text`, edits without the keyboard: the input event is trusted, and nothing can land in another window. */
export function applyFill(text?: string): void {
  if (text === undefined) assignment?.();
  else document.execCommand(text === '' ? 'delete' : 'insertText', false, text);
  assignment = undefined;
}

export function checkedState(element: Element): boolean | 'mixed' | undefined {
  if (element instanceof HTMLInputElement) {
    if (element.type === 'checkbox' && element.indeterminate) return 'mixed';
    return /^(checkbox|radio)$/.test(element.type) ? element.checked : undefined;
  }
  const stated = element.ariaChecked ?? element.ariaPressed ?? element.ariaSelected;
  if (stated === 'mixed') return stated;
  return stated === null ? undefined : stated === 'true';
}

export function expectChecked(element: Element, checked: boolean): void {
  const before = checkedState(element);
  const record = recordOf(element);
  expectation = () => {
    const state = checkedState(element);
    if (!element.isConnected || state === checked) return undefined;
    // A list that drops a ticked row may give its box to the next one.
    if (!sameRecord(record, recordOf(element), element)) return undefined;
    const word = state === 'mixed' ? 'partly checked' : state ? 'checked' : 'unchecked';
    return { kind: 'state', reason: `${describe(element)} is ${state === before ? 'still' : 'now'} ${word}` };
  };
}

export function unmetExpectation(): Unmet | undefined {
  return expectation?.();
}

export function expectNothing(): void {
  forgetTyping();
  expectation = undefined;
  assignment = undefined;
}
