import { BrowserError } from './errors.ts';
import type { Chord, Modifier } from './steps.ts';
import { clip } from './text.ts';

/** Keys that are not one character, with their Windows key codes. */
export const NAMED_KEYS: ReadonlyMap<string, number> = new Map([
  ...Object.entries({
    Backspace: 8,
    Tab: 9,
    Enter: 13,
    Shift: 16,
    Control: 17,
    Alt: 18,
    Pause: 19,
    CapsLock: 20,
    Escape: 27,
    PageUp: 33,
    PageDown: 34,
    End: 35,
    Home: 36,
    ArrowLeft: 37,
    ArrowUp: 38,
    ArrowRight: 39,
    ArrowDown: 40,
    Insert: 45,
    Delete: 46,
    Meta: 91,
    ContextMenu: 93,
  }),
  ...Array.from({ length: 12 }, (_, index) => [`F${index + 1}`, 112 + index] as const),
]);

const MODIFIERS: Modifier[] = ['Alt', 'Control', 'Meta', 'Shift'];
const PRIMARY = process.platform === 'darwin' ? 'Meta' : 'Control';
const SPELLINGS = new Map([
  ...[...NAMED_KEYS.keys()].map((key) => [key.toLowerCase(), key] as const),
  ...Object.entries({
    ctrl: 'Control',
    cmd: 'Meta',
    command: 'Meta',
    win: 'Meta',
    super: 'Meta',
    option: 'Alt',
    mod: PRIMARY,
    controlormeta: PRIMARY,
    cmdorctrl: PRIMARY,
    return: 'Enter',
    numpadenter: 'Enter',
    esc: 'Escape',
    del: 'Delete',
    ins: 'Insert',
    pgup: 'PageUp',
    pgdn: 'PageDown',
    space: ' ',
    spacebar: ' ',
    plus: '+',
    minus: '-',
    comma: ',',
    period: '.',
    slash: '/',
  }),
  ...['Up', 'Down', 'Left', 'Right'].flatMap((way) =>
    [way.toLowerCase(), `${way.toLowerCase()}arrow`].map((spelling) => [spelling, `Arrow${way}`] as const),
  ),
]);

function keyNamed(name: string): string | undefined {
  if ([...name].length === 1) return name;
  const plain = name.toLowerCase().replace(/[\s_-]/g, '');
  return SPELLINGS.get(plain) ?? /^(?:key(?=[a-z]$)|(?:digit|numpad)(?=\d$))(.)$/.exec(plain)?.[1];
}

export function parseModifier(name: string): Modifier | undefined {
  return MODIFIERS.find((modifier) => modifier === keyNamed(name.trim()));
}

/** Takes `Enter`, `enter`, `ctrl+a`, `Control + Shift + Tab`, `ctrl-c`, `Control++` and so on. */
export function parseChord(text: string): Chord {
  let rest = text === '\n' ? 'Enter' : text === '\t' ? 'Tab' : text === ' ' ? text : text.trim();
  const modifiers: Modifier[] = [];
  for (;;) {
    const [prefix = '', name = ''] = /^([a-z]{3,13})\s*[+\-\s]\s*(?=\S)/i.exec(rest) ?? [];
    const modifier = parseModifier(name);
    if (!modifier) break;
    if (!modifiers.includes(modifier)) modifiers.push(modifier);
    rest = rest.slice(prefix.length);
  }
  const key = keyNamed(rest);
  if (key === undefined) {
    throw new BrowserError(
      'INVALID_INPUT',
      `${JSON.stringify(clip(text, 60))} is not a key. Give one such as Enter, ArrowDown or Control+a. For text, use fill or a type step.`,
    );
  }
  // "Ctrl+A" is how the shortcut is written, and means no Shift.
  return { key: modifiers.length > 0 && /^[A-Z]$/.test(key) ? key.toLowerCase() : key, modifiers };
}
