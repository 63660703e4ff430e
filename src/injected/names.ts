// What an element is called, other than by its visible content.
import { clip, inert } from '../core/text.ts';
import { textOf } from './label-text.ts';
import { roleOf, VALUED } from './roles.ts';
import { childrenOf, scopeOf, shadowOf } from './tree.ts';

const MAX_NAME_CHARS = 200;
const CLUE_ATTRIBUTES = ['aria-label', 'title', 'alt', 'data-tooltip', 'data-title', 'data-original-title', 'data-tip'];
const ICON_ATTRIBUTES = ['data-icon', 'icon', 'data-lucide', 'data-feather', 'data-testid', 'data-action', 'name'];
/** The surest first: beside `x-icon-filter`, the class `x-icon` names only the library. */
const ICON_CLASSES = [
  /(?:^|[-_])(?:icon|ico|fa|bi|mdi|ri|ti|pi|ph|lucide|glyphicon|codicon|anticon|octicon)[-_]+([a-z][\w-]*)$/i,
  /^([a-z][\w-]*?)[-_]+(?:icon|btn|button)$/i,
  /(?:^|[-_])([a-z]+)Icon$/,
  /(backdrop)/i,
];
const NOT_A_PICTURE =
  /^(solid|regular|light|brands|fw|xs|sm|md|lg|xl|small|large|only|button|btn|wrapper|left|right|start|end|primary|default)$/;

let labelIndex = new WeakMap<Node, Map<string, HTMLLabelElement[]>>();

export function forgetLabels(): void {
  labelIndex = new WeakMap();
}

/** `element.labels` searches the whole document for each field, which is quadratic on a large form. */
export function labelsOf(element: Element): HTMLLabelElement[] {
  const wrapping = element.closest('label');
  const own = wrapping && !wrapping.htmlFor && wrapping.control === element ? [wrapping] : [];
  if (!element.id) return own;
  const scope = scopeOf(element);
  let index = labelIndex.get(scope);
  if (!index) {
    index = new Map();
    for (const label of scope.querySelectorAll('label')) {
      if (label.htmlFor) index.set(label.htmlFor, [...(index.get(label.htmlFor) ?? []), label]);
    }
    labelIndex.set(scope, index);
  }
  return [...own, ...(index.get(element.id) ?? [])];
}

const tidy = (text: string | null | undefined): string => (text ? clip(inert(text), MAX_NAME_CHARS) : '');

export function referencedText(element: Element, attribute: string): string {
  const ids = element.getAttribute(attribute);
  if (!ids) return '';
  const parts = ids.split(/\s+/).map((id) => scopeOf(element).getElementById(id));
  return tidy(
    parts.map((part) => (part && !(part === element && VALUED.has(roleOf(part))) ? textOf(part) : '')).join(' '),
  );
}

/** A label of a custom widget, which has that label's text as its name. */
export function namesAnother(label: Element): boolean {
  const named = label.id ? scopeOf(label).querySelectorAll(`[aria-labelledby~="${CSS.escape(label.id)}"]`) : [];
  return [...named].some((element) => roleOf(element) !== '' && element.checkVisibility());
}

/** The name that the author gave for assistive technology. */
export function declaredName(element: Element): string {
  if (!element.hasAttributes()) return '';
  return referencedText(element, 'aria-labelledby') || tidy(element.getAttribute('aria-label'));
}

export function labelText(element: Element): string {
  return inert(textOf(...labelsOf(element)));
}

export function fieldName(field: Element): string {
  const named = declaredName(field) || labelText(field);
  if (field instanceof HTMLInputElement && /^(submit|reset|button|image)$/.test(field.type)) {
    return declaredName(field) || tidy(field.value || field.alt) || named || clueOf(field) || field.type;
  }
  const placeholder =
    field.getAttribute('placeholder') ?? field.getAttribute('data-placeholder') ?? field.ariaPlaceholder;
  return (
    named ||
    tidy(placeholder) ||
    tidy(field.getAttribute('title')) ||
    hostName(field) ||
    tidy(field.getAttribute('name'))
  );
}

/** A web component is often labelled on its host, while the control is inside. */
function hostName(element: Element): string {
  const scope = scopeOf(element);
  if (!(scope instanceof ShadowRoot)) return '';
  const { host } = scope;
  return declaredName(host) || tidy(host.getAttribute('label') ?? host.getAttribute('title')) || labelText(host);
}

export function containerName(element: Element): string {
  const caption = /^(table|fieldset)$/.test(element.localName) && element.firstElementChild;
  const captioned = caption && /^(caption|legend)$/.test(caption.localName) ? tidy(textOf(caption)) : '';
  return declaredName(element) || captioned || tidy(element.getAttribute('title'));
}

function lastSegment(url: string | null): string {
  if (!url || /^(data|javascript|blob):/.test(url)) return '';
  return (
    url
      .split('?')[0]
      ?.split(/[/#]/)
      .filter(Boolean)
      .pop()
      ?.replace(/\.\w{2,4}$/, '') ?? ''
  );
}

function iconOf(element: Element): string {
  for (const pattern of ICON_CLASSES) {
    for (const token of element.classList) {
      const picture = pattern.exec(token)?.[1];
      if (picture && !NOT_A_PICTURE.test(picture)) return picture;
    }
  }
  const declared = ICON_ATTRIBUTES.map((attribute) => element.getAttribute(attribute)).find(Boolean);
  const source =
    element.localName === 'use' ? (element.getAttribute('href') ?? element.getAttribute('xlink:href')) : null;
  return declared ?? lastSegment(source ?? element.getAttribute('src'));
}

function decorationOf(element: Element): string {
  const drawn = ['::before', '::after'].map(
    (part) => getComputedStyle(element, part).content.match(/^"(.+)"$/)?.[1] ?? '',
  );
  const picture = getComputedStyle(element).backgroundImage.match(/^url\("(.*?)"/)?.[1] ?? null;
  return drawn.join('').replace(/\p{Co}/gu, '') || lastSegment(picture);
}

/** A name for a control that shows only a picture, from the best clue that the page has. */
export function clueOf(control: Element): string {
  const inside = [...childrenOf(control)].flatMap((child) =>
    child instanceof Element ? [child, ...child.querySelectorAll('*')] : [],
  );
  const parts = [
    control,
    ...inside.slice(0, 12).filter((part) => getComputedStyle(part).visibility === 'visible'),
  ].flatMap((part) => [part, ...(shadowOf(part)?.children ?? [])]);
  const clues: ((part: Element) => string | null | undefined)[] = [
    (part) => CLUE_ATTRIBUTES.map((attribute) => part.getAttribute(attribute)).find(Boolean),
    (part) => (part.localName === 'title' ? part.textContent : ''),
    (part) => (part === control ? textOf(part).replace(/\p{Co}/gu, '') : ''),
    (part) => (part === control ? hostName(part) || referencedText(part, 'aria-describedby') : ''),
    (part) => (part === control ? '' : iconOf(part)),
    (part) => (part === control ? iconOf(part) : ''),
    decorationOf,
    (part) => (part === control ? lastSegment(part.getAttribute('href')) || part.id.replace(/^.*[\d:].*$/, '') : ''),
    (part) => part.getAttribute('class')?.match(/(?:^|\s)([a-z]{3,}(?:[-_]+[a-z]+)*)\s*$/i)?.[1],
  ];
  for (const clue of clues) {
    for (const part of parts) {
      const name = tidy(clue(part));
      if (name) return name;
    }
  }
  return '';
}
