// Keys of a US keyboard, as the events that CDP takes.
import type { Protocol } from 'devtools-protocol';
import { NAMED_KEYS } from '../../core/keys.ts';
import type { Chord, Modifier } from '../../core/steps.ts';

type KeyEvent = Protocol.Input.DispatchKeyEventRequest;

const MODIFIER_BITS: Record<Modifier, number> = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };
const SHIFTED_DIGITS = ')!@#$%^&*(';
const PUNCTUATION: [characters: string, code: string, keyCode: number][] = [
  [' ', 'Space', 32],
  [';:', 'Semicolon', 186],
  ['=+', 'Equal', 187],
  [',<', 'Comma', 188],
  ['-_', 'Minus', 189],
  ['.>', 'Period', 190],
  ['/?', 'Slash', 191],
  ['`~', 'Backquote', 192],
  ['[{', 'BracketLeft', 219],
  ['\\|', 'Backslash', 220],
  [']}', 'BracketRight', 221],
  ['\'"', 'Quote', 222],
];
/** On macOS these shortcuts belong to the menu bar, which synthetic keys do not reach. */
const EDIT_COMMANDS = new Map(Object.entries({ a: 'selectAll', c: 'copy', x: 'cut', v: 'paste', z: 'undo' }));

export function modifierBits(modifiers: Modifier[] = []): number {
  return modifiers.reduce((bits, modifier) => bits | MODIFIER_BITS[modifier], 0);
}

function physicalKey(key: string): { code: string; keyCode: number; shifted?: string } {
  const named = NAMED_KEYS.get(key);
  if (named) return { code: key in MODIFIER_BITS ? `${key}Left` : key, keyCode: named };
  const upper = key.toUpperCase();
  if (/^[a-z]$/i.test(key)) return { code: `Key${upper}`, keyCode: upper.charCodeAt(0), shifted: upper };
  const digit = /^\d$/.test(key) ? Number(key) : SHIFTED_DIGITS.indexOf(key);
  if (digit >= 0) return { code: `Digit${digit}`, keyCode: 48 + digit, shifted: SHIFTED_DIGITS[digit] };
  const [characters = '', code = '', keyCode = 0] = PUNCTUATION.find(([both]) => both.includes(key)) ?? [];
  return { code, keyCode, shifted: characters.at(-1) };
}

/** One key going down or up while the modifiers are held. */
export function keyEvent(direction: 'down' | 'up', { key: given, modifiers }: Chord): KeyEvent {
  const { code, keyCode, shifted } = physicalKey(given);
  const key = modifiers.includes('Shift') ? (shifted ?? given) : given;
  const implied = key === shifted && key !== ' ' ? MODIFIER_BITS.Shift : 0;
  const event = { key, code, windowsVirtualKeyCode: keyCode, modifiers: modifierBits(modifiers) | implied };
  if (direction === 'up') return { type: 'keyUp', ...event };
  const shortcut = modifiers.some((modifier) => modifier !== 'Shift');
  const text = shortcut ? '' : key === 'Enter' ? '\r' : NAMED_KEYS.has(key) ? '' : key;
  const command = process.platform === 'darwin' && /^(Meta|Control)$/.test(modifiers.join()) && EDIT_COMMANDS.get(key);
  return { type: text ? 'keyDown' : 'rawKeyDown', ...event, text, commands: command ? [command] : undefined };
}

export function chordEvents(chord: Chord): KeyEvent[] {
  const { modifiers } = chord;
  const downs = modifiers.map((key, held) => keyEvent('down', { key, modifiers: modifiers.slice(0, held + 1) }));
  const ups = modifiers.map((key, held) => keyEvent('up', { key, modifiers: modifiers.slice(0, held) })).reverse();
  return [...downs, keyEvent('down', chord), keyEvent('up', chord), ...ups];
}

export const SELECT_ALL: Chord = { key: 'a', modifiers: [process.platform === 'darwin' ? 'Meta' : 'Control'] };
