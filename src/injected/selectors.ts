import { Refusal } from './refusal.ts';
import { allElements, isElement, isText, shadowOf } from './tree.ts';
import { isRendered } from './visibility.ts';

const normal = (text: string | null): string => (text ?? '').replace(/\s+/g, ' ').trim();

const UNSHOWN = 'script,style,head,title,template,noscript';

/** `textContent`, less the source of scripts and styles. */
function contentOf(node: Node): string {
  if (!isElement(node)) return isText(node) ? node.data : '';
  if (node.matches(UNSHOWN)) return '';
  return node.querySelector(UNSHOWN) ? [...node.childNodes].map(contentOf).join('') : (node.textContent ?? '');
}

function textOf(element: Element): string {
  const labelled = element instanceof HTMLInputElement && /^(submit|button|reset)$/.test(element.type);
  return normal(labelled ? element.value : contentOf(element));
}

/** The innermost elements that hold the text: exactly when it is quoted, else in any case, whole matches first. */
function byText(query: string, root: Document | Element): Element[] {
  const exact = /^(["'])(.*)\1$/s.exec(query)?.[2];
  const wanted = normal(exact ?? query.toLowerCase());
  const holds = (element: Element): boolean =>
    (exact === undefined ? textOf(element).toLowerCase() : textOf(element)).includes(wanted);
  // Parents come first, and what one does not hold is in none of its children, but for a button's value.
  const without = new Set<Element | null>();
  const holders = elementsIn(root).filter((element) => {
    const held = (element.localName === 'input' || !without.has(element.parentElement)) && holds(element);
    if (!held) without.add(element);
    return held;
  });
  const outer = new Set<Element | null>(holders.map((element) => element.parentElement));
  const innermost = holders.filter((element) => !outer.has(element));
  const whole = innermost.filter((element) => textOf(element).length === wanted.length);
  return exact !== undefined || whole.length > 0 ? whole : innermost;
}

function elementsIn(root: Document | Element): Element[] {
  if (root instanceof Document) return [...allElements(root)];
  return [root, ...root.querySelectorAll('*')].flatMap((element) => {
    const shadow = shadowOf(element);
    return [...(element === root ? [] : [element]), ...(shadow ? allElements(shadow) : [])];
  });
}

function byXpath(path: string, root: Document | Element): Element[] {
  const found = document.evaluate(path, root, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  const nodes = Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index));
  return nodes.filter((node) => node instanceof Element);
}

function byCss(selector: string, root: Document | Element): Element[] {
  const light = [...root.querySelectorAll(selector)];
  return light.length > 0 ? light : elementsIn(root).filter((element) => element.matches(selector));
}

/** CSS, `text=` or `xpath=`. CSS looks inside shadow roots when the document itself has no match. */
export function queryAll(selector: string, root: Document | Element = document): Element[] {
  const [, engine, body = ''] = /^(?:(css|text|xpath)=)?(.*)$/s.exec(selector) ?? [];
  try {
    if (engine === 'text') return byText(body, root);
    return engine === 'xpath' || /^\(*\/\//.test(body) ? byXpath(body, root) : byCss(body, root);
  } catch {
    throw new Refusal(
      'INVALID_INPUT',
      `${JSON.stringify(selector)} is neither a ref such as e5 nor a valid selector. Take a ref from a snapshot.`,
    );
  }
}

/** Hidden matches count only when no other match exists. */
export function preferShown(matches: Element[]): Element[] {
  const shown = matches.length > 1 ? matches.filter(isRendered) : matches;
  return shown.length > 0 ? shown : matches;
}
