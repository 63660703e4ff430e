import { boxesFrom, spelling } from './boxes.ts';

const concealed = new WeakSet<Node>();
const MAX_RECENT = 20;
/** A shorter value, such as one digit of a code, is in other fields by chance. */
const MIN_TELLING_CHARS = 4;
const recent: HTMLInputElement[] = [];
let spread: { secret: string; boxes: HTMLInputElement[] } | undefined;
const PASSWORD_NAME = /(^|[^a-z])(pass(word|wd|phrase)|pwd)$|[a-z]Password$/;

/** A password stays one when the page's "show password" button makes its field plain text. */
export function rememberPassword(field: Node): void {
  if (!concealed.has(field) && field instanceof HTMLInputElement && recent.push(field) > MAX_RECENT) recent.shift();
  concealed.add(field);
}

/** Some of those buttons put a plain field with the same value in the password's place. */
function standsInForPassword(field: Element): boolean {
  if (recent.length === 0 || !(field instanceof HTMLInputElement) || field.value.length < MIN_TELLING_CHARS)
    return false;
  return recent.some((original) => original.value === field.value && !original.checkVisibility());
}

export function isPassword(field: Element): boolean {
  if (field instanceof HTMLInputElement && spread?.boxes.includes(field)) coverSpreadSecret();
  if (concealed.has(field)) return true;
  const secret =
    field.getAttribute('type')?.toLowerCase() === 'password' ||
    /(current|new)-password/.test(field.getAttribute('autocomplete') ?? '') ||
    PASSWORD_NAME.test(field.getAttribute('name') ?? field.id) ||
    getComputedStyle(field).getPropertyValue('-webkit-text-security') !== 'none' ||
    standsInForPassword(field);
  if (secret) rememberPassword(field);
  return secret;
}

export function drawAsDots(field: HTMLElement): void {
  rememberPassword(field);
  field.style.setProperty('-webkit-text-security', 'disc', 'important');
}

export function expectSpread(first: HTMLInputElement, secret: string): void {
  spread = { secret, boxes: boxesFrom(first) };
}

export function coverSpreadSecret(): void {
  if (!spread) return;
  for (const box of spelling(spread.boxes, spread.secret)) if (!concealed.has(box)) drawAsDots(box);
}
