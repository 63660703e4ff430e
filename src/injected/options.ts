// What the options of a select are called. Options that lead to different values never share a name.
import { inert } from '../core/text.ts';

export type OptionNames = Map<HTMLOptionElement, string>;

export function labelWithGroup(option: HTMLOptionElement): string {
  const group = inert(option.closest('optgroup')?.label ?? '');
  return group ? `${group} > ${inert(option.label)}` : inert(option.label);
}

export const differInValue = (options: HTMLOptionElement[]): boolean =>
  options.some(({ value }) => value !== options[0]?.value);

function namesakes(names: OptionNames): HTMLOptionElement[][] {
  if (new Set(names.values()).size === names.size) return [];
  const byName = new Map<string, HTMLOptionElement[]>();
  for (const [option, name] of names) if (!byName.get(name)?.push(option)) byName.set(name, [option]);
  return [...byName.values()].filter(differInValue);
}

/** Those on offer, in order: by label, with the group where labels repeat, and with a number where those do too. */
export function optionNames(select: HTMLSelectElement): OptionNames {
  const names: OptionNames = new Map();
  for (const option of select.options) {
    if (!option.hidden && !option.parentElement?.matches('optgroup[hidden]')) names.set(option, inert(option.label));
  }
  for (const option of namesakes(names).flat()) names.set(option, labelWithGroup(option));
  for (const alike of namesakes(names)) {
    for (const [index, option] of alike.entries()) names.set(option, `${names.get(option)} #${index + 1}`.trim());
  }
  return names;
}

export function selectedNames(select: HTMLSelectElement, names: OptionNames = optionNames(select)): string {
  return [...select.selectedOptions].map((option) => names.get(option) ?? inert(option.label)).join(', ');
}
