// Runs in the page: one pass over the DOM that emits role/name/ref lines and the visible text.
// A lower bound only: no iframes, shadow DOM, aria-labelledby or full accessible-name computation.
export function walk() {
  globalThis.walkState ??= { elements: [], refs: new Map() };
  const state = globalThis.walkState;
  const ROLES = { BUTTON: 'button', SELECT: 'combobox', TEXTAREA: 'textbox', SUMMARY: 'button' };
  const INPUT_ROLES = { checkbox: 'checkbox', radio: 'radio', submit: 'button', button: 'button' };
  const BLOCKS = /^(P|DIV|LI|TR|DT|DD|PRE|H[1-6]|SECTION|NAV|MAIN|FORM|LABEL|BR|UL|OL|TABLE)$/;
  const tidy = (value) => value.replace(/\s+/g, ' ').trim();
  const lines = [];
  let text = '';
  const flush = (role = 'text') => {
    const line = text && tidy(text);
    if (line) lines.push(`- ${role}: ${line}`);
    text = '';
  };
  const visit = (parent) => {
    for (let node = parent.firstChild; node; node = node.nextSibling) {
      if (node.nodeType === 3) text += node.data;
      if (node.nodeType !== 1 || !node.checkVisibility({ visibilityProperty: true })) continue;
      const tag = node.tagName;
      const role =
        tag === 'A'
          ? node.hasAttribute('href') && 'link'
          : tag === 'INPUT'
            ? (INPUT_ROLES[node.type] ?? 'textbox')
            : ROLES[tag];
      if (role) {
        flush();
        if (!state.refs.has(node)) state.refs.set(node, state.elements.push(node) - 1);
        const label = tag === 'A' || tag === 'BUTTON' ? undefined : node.labels?.[0];
        const name =
          node.getAttribute('aria-label') ??
          (label
            ? [...label.childNodes].map((child) => (child === node ? '' : child.textContent)).join('')
            : node.textContent);
        const value =
          tag === 'SELECT'
            ? `${node.value} (${[...node.options].map((option) => option.text).join(', ')})`
            : role === 'textbox'
              ? node.value
              : node.checked && 'checked';
        lines.push(`- ${role} "${tidy(name)}" [ref=e${state.refs.get(node)}]${value ? `: ${value}` : ''}`);
      } else if (BLOCKS.test(tag)) {
        flush();
        visit(node);
        flush(tag[0] === 'H' ? 'heading' : 'text');
      } else {
        visit(node);
        if (tag === 'TD' || tag === 'TH') text += text ? ' | ' : '';
      }
    }
  };
  if (document.body) visit(document.body); // absent while a new document is arriving
  flush();
  return lines.join('\n');
}

/** Scrolls an element into view and returns its centre, provided that a click there would hit it. */
export function aim(element) {
  element.scrollIntoViewIfNeeded();
  const box = element.getBoundingClientRect();
  const x = box.x + box.width / 2,
    y = box.y + box.height / 2;
  if (element.disabled || !element.contains(document.elementFromPoint(x, y))) throw new Error('not clickable');
  return { x, y };
}
