// The bracketed facts and the value on an element's line.
import { clip, inert } from '../core/text.ts';
import { isTransparent } from './ink.ts';
import { wasRefused } from './mutations.ts';
import { referencedText } from './names.ts';
import { selectedNames } from './options.ts';
import { isPassword } from './passwords.ts';
import type { Field } from './roles.ts';

const FLAGS = ['checked', 'pressed', 'selected', 'disabled', 'readonly', 'required', 'busy'];
const STATE_CLASS =
  /(?:^| )((?:[\w-]{1,30}[-_])?(?:active|selected|checked|current|disabled)|(?:is-)?(?:on|off))(?= |$)/;
const FORMATTED_TYPES = /^(date|time|datetime-local|month|week|color|file|password)$/;
const PROMPTING = /\b(please|enter|type|your|an?|the|here)\b|请输入|请填写/g;

/** Line breaks are written as `\n`, so that a value stays on its line. Indentation is kept. */
export function oneLine(text: string): string {
  const indented = (line: string): string => (/^[ \t]*/.exec(line)?.[0].replaceAll('\t', '\\t') ?? '') + inert(line);
  return text
    .replace(/^\s*\n/, '')
    .trimEnd()
    .split('\n')
    .map(indented)
    .join('\\n');
}

function ariaStates(element: Element): string {
  if (!element.getAttributeNames().some((name) => name.startsWith('aria-'))) return '';
  let states = '';
  for (const flag of FLAGS) {
    const value = element.getAttribute(`aria-${flag}`);
    if (value === 'true') states += ` [${flag}]`;
    else if (value === 'mixed') states += ` [${flag}=mixed]`;
  }
  const { ariaExpanded, ariaCurrent, ariaSort, ariaInvalid } = element;
  if (ariaExpanded) states += ariaExpanded === 'true' ? ' [expanded]' : ' [collapsed]';
  if (ariaCurrent && ariaCurrent !== 'false') states += ' [current]';
  if (ariaSort === 'ascending' || ariaSort === 'descending') states += ` [${ariaSort}]`;
  const highlighted = referencedText(element, 'aria-activedescendant');
  if (highlighted && ariaExpanded !== 'false') states += ` [active=${JSON.stringify(clip(highlighted, 80))}]`;
  if (ariaInvalid && ariaInvalid !== 'false') states += invalid(referencedText(element, 'aria-errormessage'));
  return states;
}

const invalid = (message: string): string => (message ? ` [invalid=${JSON.stringify(inert(message))}]` : ' [invalid]');

function fieldStates(field: Field): string[] {
  const input = field instanceof HTMLInputElement ? field : undefined;
  // The browser's own message may quote the value, and is drawn outside the DOM when a submit is refused.
  const rejected = !field.validity.valid && (wasRefused(field) || field.matches(':user-invalid'));
  return [
    input && FORMATTED_TYPES.test(input.type) ? ` [type=${input.type}]` : '',
    input?.type === 'range' ? ` [range=${Number(input.min || 0)}..${Number(input.max || 100)}]` : '',
    input?.indeterminate ? ' [checked=mixed]' : input?.checked ? ' [checked]' : '',
    field.hasAttribute('readonly') ? ' [readonly]' : '',
    field.required ? ' [required]' : '',
    rejected ? invalid(isPassword(field) ? '' : field.validationMessage) : '',
  ];
}

export function statesOf(element: Element, field?: Field): string {
  const aria = element.hasAttributes() ? ariaStates(element) : '';
  const tag = element.localName;
  if (tag === 'summary') return element.parentElement?.hasAttribute('open') ? ' [expanded]' : ' [collapsed]';
  const disabled = (field || tag === 'button') && element.matches(':disabled') ? ' [disabled]' : '';
  if (!field && !disabled) return aria;
  const native = [disabled, ...(field ? fieldStates(field) : [])];
  return aria + native.filter((state) => !aria.includes(state.split('=')[0]?.replace(']', '') ?? '')).join('');
}

/** A placeholder often gives the format. Under a floating label it is transparent until the field has the focus. */
export function placeholderState(field: Field, name: string): string {
  const placeholder = clip(inert(field.getAttribute('placeholder') ?? ''), 80);
  if (placeholder === '' || !field.matches(':placeholder-shown')) return '';
  const known = name.toLowerCase();
  const words =
    placeholder
      .toLowerCase()
      .replace(PROMPTING, ' ')
      .match(/[\p{L}\p{N}_]+/gu) ?? [];
  if (words.every((word) => known.includes(word))) return '';
  const { opacity, webkitTextFillColor, visibility } = getComputedStyle(field, '::placeholder');
  if (Number(opacity) < 0.05 || isTransparent(webkitTextFillColor) || visibility !== 'visible') return '';
  return ` [placeholder=${JSON.stringify(placeholder)}]`;
}

/** A home-made switch, tab or day often has its state in a class alone. It is quoted, since its sense is a guess. */
export function classState(element: Element): string {
  const token = STATE_CLASS.exec(element.getAttribute('class') ?? '')?.[1];
  return token ? ` [class=${token}]` : '';
}

export function fieldValue(field: Field): string {
  if (field instanceof HTMLSelectElement) return selectedNames(field);
  if (field instanceof HTMLInputElement) {
    if (field.type === 'file') return inert([...(field.files ?? [])].map((file) => file.name).join(', '));
    if (/^(checkbox|radio|submit|reset|button|image)$/.test(field.type)) return '';
  }
  if (field.value === '') return '';
  return isPassword(field) ? '[hidden]' : oneLine(field.value);
}

export function scrollState(element: Element, overflow: string): string {
  if (!/auto|scroll/.test(overflow) || element === document.documentElement) return '';
  const range = element.scrollHeight - element.clientHeight;
  if (range < 4 || (element === document.body && element === document.scrollingElement)) return '';
  return ` [scroll=${Math.round(element.scrollTop)}/${range}]`;
}
