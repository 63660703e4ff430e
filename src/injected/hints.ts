// Signs that an element without a role can be used.

import { Hint } from './hint-bits.ts';

const listeners = new WeakMap<Node, number>();
const hoverRules = new WeakMap<CSSStyleSheet, string[]>();
let hoverHosts = new Set<Element>();

/** Listeners of the page's own world are invisible from here, so the driver reports them. */
export function learnListeners(node: Node, hints: number): void {
  listeners.set(node, hints);
}

export function hintsOf(element: Element): number {
  return (listeners.get(element) ?? 0) | (hoverHosts.has(element) ? Hint.hover : 0);
}

/** The `X` of each rule `X:hover Y` that changes whether `Y` is shown. */
function revealingSelectors(rules: CSSRuleList): string[] {
  return [...rules].flatMap((rule) => {
    if (rule instanceof CSSImportRule) return rule.styleSheet ? selectorsOf(rule.styleSheet) : [];
    if (!(rule instanceof CSSStyleRule))
      return rule instanceof CSSGroupingRule ? revealingSelectors(rule.cssRules) : [];
    if (!rule.selectorText.includes(':hover')) return [];
    if (!(rule.style.display || rule.style.visibility || rule.style.opacity)) return [];
    const hosts = [...rule.selectorText.matchAll(/([^,()]*[^,()\s>+~]):hover(?: \*\)|\s+[^\s,])/g)];
    return hosts.map(([, host = '']) => host).filter((host) => CSS.supports(`selector(${host})`));
  });
}

function selectorsOf(sheet: CSSStyleSheet): string[] {
  let selectors = hoverRules.get(sheet);
  if (!selectors) {
    try {
      selectors = revealingSelectors(sheet.cssRules);
    } catch {
      selectors = []; // A sheet from another origin cannot be read.
    }
    hoverRules.set(sheet, selectors);
  }
  return selectors;
}

export function findHoverHosts(): void {
  const selectors = new Set([...document.styleSheets].flatMap(selectorsOf));
  hoverHosts = new Set(selectors.size > 0 ? document.querySelectorAll(`:is(${[...selectors].join()})`) : []);
}
