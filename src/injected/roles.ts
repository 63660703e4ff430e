const words = (list: string): Set<string> => new Set(list.split(' '));

/** Controls whose visible content is their name. */
const NAMED_BY_CONTENT = words(
  'button link checkbox radio switch tab option menuitem menuitemcheckbox menuitemradio treeitem',
);
/** Controls whose visible content is their value. */
export const VALUED = words('textbox searchbox combobox spinbutton slider');
/** Parts of a page that get a line and a ref, with their content indented below. */
export const CONTAINERS = words(
  'main navigation form search dialog alertdialog region table grid treegrid tree listbox menu menubar tablist tabpanel radiogroup toolbar group application',
);
const OTHER_ROLES = words('heading row listitem img alert status progressbar cell gridcell columnheader rowheader');
export const CELLS = words('cell gridcell columnheader rowheader');

const TAG_ROLES = new Map(
  Object.entries({
    button: 'button',
    summary: 'button',
    textarea: 'textbox',
    main: 'main',
    nav: 'navigation',
    form: 'form',
    search: 'search',
    dialog: 'dialog',
    section: 'region',
    fieldset: 'group',
    table: 'table',
    tr: 'row',
    td: 'cell',
    th: 'cell',
    li: 'listitem',
    img: 'img',
    svg: 'img',
    output: 'status',
    progress: 'progressbar',
    meter: 'progressbar',
    canvas: 'canvas',
    video: 'video',
    audio: 'audio',
    iframe: 'iframe',
    frame: 'iframe',
    object: 'iframe',
    embed: 'iframe',
    ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, 'heading'])),
  }),
);

const INPUT_ROLES = new Map(
  Object.entries({
    button: 'button',
    submit: 'button',
    reset: 'button',
    image: 'button',
    file: 'button',
    checkbox: 'checkbox',
    radio: 'radio',
    range: 'slider',
    number: 'spinbutton',
    search: 'searchbox',
  }),
);

export function isControlRole(role: string): boolean {
  return NAMED_BY_CONTENT.has(role) || VALUED.has(role);
}

/** Only known words are taken from the attribute, so that a page cannot write the start of a line. */
function declaredRole(element: Element): string | undefined {
  return element
    .getAttribute('role')
    ?.toLowerCase()
    .split(' ')
    .find((role) => isControlRole(role) || CONTAINERS.has(role) || OTHER_ROLES.has(role));
}

function nativeRole(element: Element, tag: string): string {
  if (tag === 'a' || tag === 'area') return element.hasAttribute('href') ? 'link' : '';
  if (tag === 'input' && element instanceof HTMLInputElement) return INPUT_ROLES.get(element.type) ?? 'textbox';
  if (tag === 'select') return element.hasAttribute('multiple') ? 'listbox' : 'combobox';
  return TAG_ROLES.get(tag) ?? '';
}

export function isEditingHost(element: Element): boolean {
  return element instanceof HTMLElement && element.isContentEditable && !element.parentElement?.isContentEditable;
}

/** An editor that draws its text itself, and takes input through the EditContext API. */
export function hasEditContext(element: Element): boolean {
  return 'editContext' in element && element.editContext !== null;
}

/** Empty for an element that has no role worth a line. */
export function roleOf(element: Element, tag: string = element.localName): string {
  const native = nativeRole(element, tag);
  if (native === 'iframe' || !element.matches('[role],[contenteditable]')) return native;
  const declared = declaredRole(element);
  if (element.hasAttribute('contenteditable') && isEditingHost(element)) {
    return declared && VALUED.has(declared) ? declared : 'textbox';
  }
  return declared && (isControlRole(declared) || !isControlRole(native)) ? declared : native;
}

export type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

export function isField(element: unknown): element is Field {
  return (
    element instanceof HTMLInputElement ||
    element instanceof HTMLTextAreaElement ||
    element instanceof HTMLSelectElement
  );
}

/** Inputs that pages commonly hide behind a styled label. */
export function isStyledInput(element: unknown): element is HTMLInputElement {
  return element instanceof HTMLInputElement && /^(checkbox|radio|file)$/.test(element.type);
}
