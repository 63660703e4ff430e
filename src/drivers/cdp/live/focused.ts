// Work on the element that has the keyboard, in whichever frame it is.
import { ignore, within } from '../../../core/async.ts';
import type { CdpPage } from '../page.ts';
import type { Choice } from './gestures.ts';

const FRAME_PATIENCE_MS = 500;

// These functions are sent to the page as text, so each uses nothing outside itself.

function focusedElement(): Element | undefined {
  let element = document.hasFocus() ? document.activeElement : null;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element && !element.matches('iframe, frame') ? element : undefined;
}

export function openChoices(element: Element): Choice[] | undefined {
  if (!(element instanceof HTMLSelectElement) || !element.matches(':open')) return undefined;
  if (getComputedStyle(element).appearance === 'base-select') return undefined;
  return [...element.options].slice(0, 2000).map((option) => ({
    label: option.label.slice(0, 200),
    disabled: option.matches(':disabled, [hidden]'),
    selected: option.selected,
  }));
}

export function choose(element: Element, index: number): undefined {
  if (!(element instanceof HTMLSelectElement) || element.selectedIndex === index) return;
  if (!element.options[index]?.matches(':enabled')) return;
  element.selectedIndex = index;
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}

/** Whether the page has dealt with the paste itself, as the boxes of a one-time code do. */
export function offerPaste(element: Element, text: string): boolean {
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', text);
  const init = { clipboardData, bubbles: true, cancelable: true, composed: true };
  return !element.dispatchEvent(new ClipboardEvent('paste', init));
}

export function selectedText(element: Element): string | undefined {
  if (element.matches('input[type=password i]')) return undefined;
  return getSelection()?.toString() || undefined;
}

/** Runs one of the functions above in our isolated world. */
export async function onFocused<Args extends unknown[], Result>(
  page: CdpPage,
  work: (element: Element, ...args: Args) => Result,
  ...args: Args
): Promise<Result | undefined> {
  const call = {
    functionDeclaration: `(...args) => { const element = (${focusedElement})(); return element && (${work})(element, ...args); }`,
    arguments: args.map((value) => ({ value })),
    returnByValue: true,
    silent: true,
  };
  const replies = page.frames.all.map(async ({ world }): Promise<Result | undefined> => {
    const reply = world?.session.send('Runtime.callFunctionOn', { ...call, executionContextId: world.contextId });
    return reply && (await within(FRAME_PATIENCE_MS, reply.catch(ignore)))?.result.value;
  });
  return (await Promise.all(replies)).find((reply) => reply !== undefined);
}
