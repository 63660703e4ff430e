// What the built-in dsb service reads from a document.

import type { Target } from '../core/steps.ts';
import { clip, inert } from '../core/text.ts';
import { isDisabled } from './aim.ts';
import { indexedLines } from './dsb-lines.ts';
import { textOf } from './dsb-text.ts';
import { checkedState, focus } from './fields.ts';
import { visit } from './lines.ts';
import { fieldName, forgetLabels, referencedText } from './names.ts';
import { isPassword } from './passwords.ts';
import { entryOf } from './refs.ts';
import { Refusal } from './refusal.ts';
import { isField, VALUED } from './roles.ts';
import { preferShown, queryAll } from './selectors.ts';
import { describe, resolve } from './targets.ts';
import { focusedElement } from './tree.ts';
import { isRendered } from './visibility.ts';
import { drawAlone } from './walk.ts';

const REDACTED = '[redacted]';

/** A read takes the first of several matches, a shown one if there is any. */
function first(target: Target): Element {
  const match = 'selector' in target && target.nth === undefined && preferShown(queryAll(target.selector))[0];
  return match || resolve(target);
}

function heldValue(element: Element): string {
  const value = isField(element) ? element.value : textOf(element);
  return value && isPassword(element) ? REDACTED : value;
}

/** Frameworks copy what is typed into the `value` attribute. */
function markupOf(element: Element): string {
  let html = element.innerHTML;
  for (const input of [...element.querySelectorAll('input[value]')].filter(isPassword)) {
    html = html.replace(input.outerHTML, (tag) => tag.replace(/ value="[^"]*"/, ` value="${REDACTED}"`));
  }
  return html;
}

function facts(target: Target) {
  const element = first(target);
  const { x, y, width, height } = element.getBoundingClientRect();
  return {
    tag: element.localName,
    visible: isRendered(element) && width > 0 && height > 0,
    enabled: !isDisabled(element),
    checked: checkedState(element),
    box: { x, y, width, height },
    options: element instanceof HTMLSelectElement ? [...element.options].map(({ label }) => label) : undefined,
    src: element instanceof HTMLImageElement ? element.currentSrc : undefined,
  };
}

function content(target: Target, part: 'text' | 'html' | 'value'): string {
  const element = first(target);
  return part === 'html'
    ? markupOf(element)
    : part === 'text' && !isField(element)
      ? textOf(element)
      : heldValue(element);
}

/** The control with this role and name. Without a role, a field. A whole name beats a part of one. */
function named(role: string | undefined, name: string): Target {
  const wanted = inert(name).toLowerCase();
  const nameOf = (element: Element): string => entryOf(element)?.name.toLowerCase() ?? '';
  const holders: Element[] = [];
  visit(drawAlone(document.documentElement), {
    line: ({ element, role: its }) => {
      const fits = role ? its === role : isField(element) || VALUED.has(its);
      if (element && fits && nameOf(element).includes(wanted)) holders.push(element);
    },
  });
  const whole = holders.filter((element) => wanted && nameOf(element) === wanted);
  const matches = whole.length > 0 ? whole : holders;
  const ref = matches[0] && entryOf(matches[0])?.ref;
  const what = `${role ?? 'field'} ${JSON.stringify(name)}`;
  if (!ref) throw new Refusal('NOT_FOUND', `The page shows no ${what}.`);
  if (matches.length === 1) return { ref };
  const examples = matches.slice(0, 5).map(describe).join(', ');
  throw new Refusal(
    'INVALID_INPUT',
    `${what} matches ${matches.length} elements: ${examples}. Use one ref.`,
    'ambiguous',
  );
}

function formState(scope: Target | undefined, includeHidden: boolean) {
  forgetLabels();
  const root = scope && first(scope);
  const fields = (isField(root) ? [root] : queryAll('input,select,textarea', root)).filter(isField);
  return fields
    .filter((field) => !/^(submit|button|reset|image)$/.test(field.type) && (includeHidden || isRendered(field)))
    .map((field) => {
      const invalid = field.ariaInvalid === 'true' || !field.validity.valid;
      const message = referencedText(field, 'aria-errormessage') || (isPassword(field) ? '' : field.validationMessage);
      return {
        label: fieldName(field),
        id: field.getAttribute('id') ?? '',
        name: field.name,
        type: field.type,
        value: heldValue(field),
        checked: checkedState(field),
        disabled: isDisabled(field),
        readOnly: field.hasAttribute('readonly'),
        required: field.required,
        visible: isRendered(field),
        invalid,
        error: invalid ? message : undefined,
        placeholder: field.getAttribute('placeholder') ?? undefined,
      };
    });
}

/** `index` counts hidden tables too, as a selector does. */
function tables(previewRows: number) {
  return queryAll('table').flatMap((table, index) => {
    if (!(table instanceof HTMLTableElement) || !isRendered(table)) return [];
    const rows = [...table.rows];
    const preview = rows
      .slice(0, previewRows)
      .map(({ cells }) => [...cells].map((cell) => inert(cell.innerText)).join(' | '));
    const cols = rows.reduce((most, { cells }) => Math.max(most, cells.length), 0);
    return [
      {
        index,
        rows: rows.length,
        cols,
        preview: clip(preview.join('\n'), 500),
        imageCount: table.querySelectorAll('img').length,
      },
    ];
  });
}

/** As base64. The request is the page's own, so the network policy and CORS apply. */
async function fetchBytes(url: string, maxBytes: number): Promise<{ base64: string; type: string }> {
  const response = await fetch(url).catch(() => undefined);
  if (!response?.ok)
    throw new Refusal(
      'NAVIGATION_FAILED',
      `The page could not fetch that address (${response?.status ?? 'no answer, or CORS'}).`,
    );
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform: (chunk, out) => {
      size += chunk.length;
      return size > maxBytes ? out.terminate() : out.enqueue(chunk);
    },
  });
  const blob = await new Response(response.body?.pipeThrough(bounded)).blob();
  if (size > maxBytes) throw new Refusal('LIMIT_EXCEEDED', `The file is over ${maxBytes} bytes.`);
  const reader = new FileReader();
  reader.readAsDataURL(blob);
  await new Promise((done) => reader.addEventListener('loadend', done));
  return { base64: String(reader.result).split(',')[1] ?? '', type: response.headers.get('content-type') ?? '' };
}

function storage(): Storage {
  try {
    return localStorage;
  } catch {
    throw new Refusal('UNSUPPORTED', 'This document has no local storage. Go to a page of the site first.');
  }
}

export const dsbMethods = {
  dsbLines: indexedLines,
  dsbFacts: facts,
  dsbContent: content,
  dsbNamed: named,
  dsbForm: formState,
  dsbTables: tables,
  dsbFetch: fetchBytes,
  dsbAttribute(target: Target, name: string): string | null {
    const element = first(target);
    const value = element.getAttribute(name);
    return value && name.toLowerCase() === 'value' && isPassword(element) ? REDACTED : value;
  },
  dsbMetrics: () => ({
    top: Math.round(scrollY),
    view: innerHeight,
    page: document.documentElement?.scrollHeight ?? 0,
  }),
  dsbFocus: (target: Target): void => focus(resolve(target)),
  dsbFocused: (): string | undefined => focusedElement()?.localName,
  dsbReveal: (target: Target): void => first(target).scrollIntoView({ block: 'center', behavior: 'instant' }),
  dsbStorage: (): Record<string, string> => Object.fromEntries(Object.entries(storage())),
  dsbStore: (entry?: [key: string, value: string]): void => (entry ? storage().setItem(...entry) : storage().clear()),
};
