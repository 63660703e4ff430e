const concealed = new WeakSet<Node>();
const PASSWORD_NAME = /(^|[^a-z])(pass(word|wd|phrase)|pwd)$|[a-z]Password$/;

/** A password stays one when the page's "show password" button makes its field plain text. */
export function rememberPassword(field: Node): void {
  concealed.add(field);
}

export function isPassword(field: Element): boolean {
  if (concealed.has(field)) return true;
  const secret =
    field.getAttribute('type')?.toLowerCase() === 'password' ||
    /(current|new)-password/.test(field.getAttribute('autocomplete') ?? '') ||
    PASSWORD_NAME.test(field.getAttribute('name') ?? field.id) ||
    getComputedStyle(field).getPropertyValue('-webkit-text-security') !== 'none';
  if (secret) concealed.add(field);
  return secret;
}
