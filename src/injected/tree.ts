// The tree as it is drawn: through shadow roots and slots, closed ones included.

// `instanceof` is slow for DOM interfaces, which counts where every node of a page is asked.
export const isElement = (node: Node): node is Element => node.nodeType === 1;
export const isText = (node: Node): node is Text => node.nodeType === 3;

const closedRoots = new Map<Element, ShadowRoot>();

/** No script can reach a closed root from its host, so the driver finds them and hands them over. */
export function learnClosedRoot(root: ShadowRoot): void {
  closedRoots.set(root.host, root);
}

export function countClosedRoots(): number {
  for (const host of closedRoots.keys()) if (!host.isConnected) closedRoots.delete(host);
  return closedRoots.size;
}

export function shadowOf(element: Element): ShadowRoot | undefined {
  return element.shadowRoot ?? (closedRoots.size > 0 ? closedRoots.get(element) : undefined);
}

export function parentOf(node: Node): Element | undefined {
  const parent = node.parentNode;
  if (!parent || !isElement(parent)) return parent instanceof ShadowRoot ? parent.host : undefined;
  const root = shadowOf(parent);
  if (!root) return parent;
  if (root.mode === 'open' && (isElement(node) || isText(node))) return node.assignedSlot ?? parent;
  return [...root.querySelectorAll('slot')].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

export function childrenOf(element: Element): Iterable<Node> {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length > 0 ? assigned : (shadowOf(element) ?? element).childNodes;
}

/** The element itself, or its nearest ancestor, that passes the test. */
export function closest(start: Element | undefined, test: (element: Element) => boolean): Element | undefined {
  let element = start;
  while (element && !test(element)) element = parentOf(element);
  return element;
}

export function contains(ancestor: Element, element: Element | undefined): boolean {
  return closest(element, (candidate) => candidate === ancestor) !== undefined;
}

export function elementAt(x: number, y: number): Element | undefined {
  let found = document.elementFromPoint(x, y) ?? undefined;
  for (let root = found && shadowOf(found); root; root = found && shadowOf(found)) {
    const direct = root.elementFromPoint(x, y);
    // Over slotted text the answer is the host, which is the text's parent but not what is drawn there.
    const inner = direct === found ? root.elementsFromPoint(x, y).find((hit) => hit.getRootNode() === root) : direct;
    if (!inner || inner === found || !contains(root.host, inner)) break;
    found = inner;
  }
  return found;
}

export function focusedElement(): Element | undefined {
  let focused = document.activeElement ?? undefined;
  while (focused) {
    const inner: Element | null | undefined = shadowOf(focused)?.activeElement;
    if (!inner) break;
    focused = inner;
  }
  return focused;
}

/** Every element under a root, those inside shadow roots too. */
export function* allElements(root: Document | ShadowRoot): Generator<Element> {
  for (const element of root.querySelectorAll('*')) {
    yield element;
    const shadow = shadowOf(element);
    if (shadow) yield* allElements(shadow);
  }
}

/** The document or shadow root in which an element's ids resolve. */
export function scopeOf(element: Element): Document | ShadowRoot {
  const root = element.getRootNode();
  return root instanceof ShadowRoot ? root : document;
}
