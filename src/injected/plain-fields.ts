// The fields whose text a picture would show. Only the host knows the secrets, so it says which of them to cover.
import { coverSpreadSecret, drawAsDots } from './passwords.ts';
import { isEditingHost } from './roles.ts';
import { allElements } from './tree.ts';

let listed: WeakRef<HTMLElement>[] = [];

function textOf(element: HTMLElement): string {
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
  return isEditingHost(element) ? element.innerText : '';
}

export const plainFieldMethods = {
  plainFieldTexts(): string[] {
    coverSpreadSecret();
    const fields = [...allElements(document)]
      .filter((element) => element.matches('input:not([type=hidden],[type=password]),textarea,[contenteditable]'))
      .filter((field) => field instanceof HTMLElement);
    listed = fields.map((field) => new WeakRef(field));
    return fields.map(textOf);
  },
  /** By their places in that list. */
  coverFields(places: number[]): void {
    for (const field of places.map((place) => listed[place]?.deref())) if (field) drawAsDots(field);
  },
};
