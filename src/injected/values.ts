// Values as people and models write them, and as fields then hold them.
import { clip, inert } from '../core/text.ts';
import { differInValue, labelWithGroup, type OptionNames, optionNames } from './options.ts';
import { Refusal } from './refusal.ts';

const FORMATS: Record<string, string> = {
  date: 'YYYY-MM-DD',
  time: 'HH:MM',
  'datetime-local': 'YYYY-MM-DDTHH:MM',
  month: 'YYYY-MM',
  week: 'YYYY-Www',
  color: '#rrggbb',
  range: 'a number',
  number: 'a number such as 1234.5',
};

export const takesFormat = (type: string): boolean => type in FORMATS;

const pad = (part: string | number): string => String(part).padStart(2, '0');

function isoForm(text: string): string {
  const spelled =
    /[a-z]{3}/i.test(text) && /\b\d{4}\b/.test(text) && !/\d:\d/.test(text)
      ? new Date(text.replace(/(\d)(st|nd|rd|th)\b/, '$1'))
      : undefined;
  // A date that does not exist would roll over into the next month.
  if (spelled?.getTime() && Number(/\b\d\d?(?!\d)/.exec(text)?.[0] ?? 1) === spelled.getDate())
    return `${spelled.getFullYear()}-${pad(spelled.getMonth() + 1)}-${pad(spelled.getDate())}`;
  return text
    .replace(
      /^(\d{4})[-/.年](\d{1,2})(?:[-/.月](\d{1,2})日?|月)?/,
      (_, y, m, d) => `${y}-${pad(m)}${d ? `-${pad(d)}` : ''}`,
    )
    .replace(
      /\b(\d{1,2})(:\d\d(?::\d\d)?)? ?([ap])\.?m\.?$/i,
      (_, h, rest = ':00', half) => `${(Number(h) % 12) + (/p/i.test(half) ? 12 : 0)}${rest}`,
    )
    .replace(/(^|[ T])(\d):/, '$10$2:')
    .replace(/(-\d\d) +(\d\d:)/, '$1T$2');
}

/** The value for an input of a formatted type. The browser itself judges it, on a copy of the input. */
export function formattedValue(input: HTMLInputElement, given: string): string {
  const { type } = input;
  const text = given.trim();
  if (text === '' && type !== 'range' && type !== 'color') return '';
  const numeric = type === 'number' || type === 'range';
  const grouped = /^-?\d{1,3}((,\d{3})+\.\d+|(,\d{3}){2,})$/.test(text);
  const wanted = numeric
    ? grouped
      ? text.replaceAll(',', '')
      : text
    : type === 'color'
      ? text.toLowerCase()
      : isoForm(text);
  const probe = document.createElement('input');
  for (const name of ['type', 'min', 'max', 'step']) probe.setAttribute(name, input.getAttribute(name) ?? '');
  probe.value = type === 'month' ? wanted.slice(0, 7) : wanted;
  const exact =
    type === 'range'
      ? wanted !== '' && Number(probe.value) === Number(wanted)
      : type !== 'color' || probe.value === wanted;
  if (probe.value !== '' && exact) return probe.value;
  const bounds =
    type === 'range' ? ` from ${input.min || 0} to ${input.max || 100}, in steps of ${input.step || 1}` : '';
  throw new Refusal(
    'INVALID_INPUT',
    `This ${type} field takes ${FORMATS[type]}${bounds}, not ${JSON.stringify(clip(given, 60))}.`,
  );
}

const folded = (text: string): string => inert(text).toLowerCase();

/** The options that a text names most exactly. Those on offer come before hidden ones. */
function optionsCalled(text: string, select: HTMLSelectElement, names: OptionNames): HTMLOptionElement[] {
  const [exact, loose] = [inert(text), folded(text)];
  const tests: ((option: HTMLOptionElement) => boolean)[] = [
    (option) => names.get(option) === exact,
    (option) => inert(option.label) === exact,
    (option) => option.value === text,
    (option) => [option.label, names.get(option)].some((name) => name !== undefined && folded(name) === loose),
    (option) => folded(option.value) === loose || folded(labelWithGroup(option)) === loose,
  ];
  for (const test of tests) {
    const found = [...select.options].filter(test);
    const offered = found.filter((option) => names.has(option));
    if (found.length > 0) return offered.length > 0 ? offered : found;
  }
  return [];
}

function listed(names: string[]): string {
  return names
    .slice(0, 30)
    .map((name) => JSON.stringify(name))
    .join(', ');
}

function chosenOption(text: string, select: HTMLSelectElement, names: OptionNames): HTMLOptionElement {
  const found = optionsCalled(text, select, names);
  const quoted = JSON.stringify(clip(text, 80));
  const offered = found.flatMap((option) => names.get(option) ?? []);
  if (differInValue(found) && offered.length > 0)
    throw new Refusal('INVALID_INPUT', `${found.length} options are called ${quoted}. Name one: ${listed(offered)}.`);
  const [first] = found;
  if (!first || differInValue(found)) {
    const all = [...names.values()];
    const near = all.filter((name) => folded(name).includes(folded(text)));
    const choices = listed(near.length > 0 ? near : all);
    throw new Refusal('INVALID_INPUT', `There is no option ${quoted}. Choose from: ${choices}.`);
  }
  const enabled = found.find((option) => !option.matches(':disabled'));
  if (enabled) return enabled;
  throw new Refusal('NOT_ACTIONABLE', `The option ${JSON.stringify(inert(first.label))} is disabled.`, 'disabled');
}

/** By name, else by value. A multiple select takes several, separated by commas or lines. */
export function chosenOptions(select: HTMLSelectElement, text: string): HTMLOptionElement[] {
  const names = optionNames(select);
  const several = select.multiple && optionsCalled(text, select, names).length === 0;
  const wanted = several ? text.split(/[,\n]/).filter((part) => part.trim()) : [text];
  return wanted.map((part) => chosenOption(part, select, names));
}
