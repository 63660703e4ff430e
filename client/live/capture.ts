// Turns what a person does over the picture into gestures.
import type { Modifier } from '../../src/core/steps.ts';
import type { Gesture } from '../../src/drivers/cdp/live/gestures.ts';

const MODIFIERS: Modifier[] = ['Alt', 'Control', 'Meta', 'Shift'];
const BUTTONS = ['left', 'middle', 'right'] as const;
const LINE_PX = 40;
/** Tab belongs to the page, so this key leaves the view. */
const LEAVE_KEY = 'F6';

export interface Surface {
  picture: HTMLElement;
  /** An unseen field that holds the keyboard, since an input method works only in a field. */
  keys: HTMLTextAreaElement;
  viewport: { width: number; height: number };
  send(gesture: Gesture): void;
  leave(): void;
}

const modifiersOf = (event: MouseEvent | KeyboardEvent): Modifier[] =>
  MODIFIERS.filter((modifier) => event.getModifierState(modifier));

function capturePointer({ picture, keys, viewport, send }: Surface, signal: AbortSignal): void {
  function pointOf(event: MouseEvent): { x: number; y: number; modifiers: Modifier[] } {
    const { left, top, width, height } = picture.getBoundingClientRect();
    const x = ((event.clientX - left) / width) * viewport.width;
    const y = ((event.clientY - top) / height) * viewport.height;
    return { x, y, modifiers: modifiersOf(event) };
  }

  function sendButton(type: 'mousePressed' | 'mouseReleased', event: MouseEvent): void {
    const button = BUTTONS[event.button];
    const clickCount = Math.min(Math.max(event.detail, 1), 3);
    if (button) send({ type, ...pointOf(event), button, buttons: event.buttons & 7, clickCount });
  }

  function press(event: MouseEvent): void {
    event.preventDefault();
    // The input method's candidates appear beside this field.
    keys.style.left = `${event.offsetX}px`;
    keys.style.top = `${event.offsetY}px`;
    // Losing the focus ends a composition, which must happen before the click moves the page's caret.
    if (keys.value) keys.blur();
    keys.focus({ preventScroll: true });
    sendButton('mousePressed', event);
  }

  function move(event: MouseEvent): void {
    const buttons = event.buttons & 7;
    const button = buttons & 1 ? 'left' : buttons & 2 ? 'right' : buttons & 4 ? 'middle' : 'none';
    send({ type: 'mouseMoved', ...pointOf(event), button, buttons, clickCount: 0 });
  }

  function scroll(event: WheelEvent): void {
    event.preventDefault();
    const unit = [1, LINE_PX, viewport.height][event.deltaMode] ?? 1;
    send({ type: 'mouseWheel', ...pointOf(event), deltaX: event.deltaX * unit, deltaY: event.deltaY * unit });
  }

  picture.addEventListener('pointerdown', ({ pointerId }) => picture.setPointerCapture(pointerId), { signal });
  picture.addEventListener('mousedown', press, { signal });
  picture.addEventListener('mouseup', (event) => sendButton('mouseReleased', event), { signal });
  picture.addEventListener('mousemove', move, { signal });
  picture.addEventListener('wheel', scroll, { signal, passive: false });
  picture.addEventListener('contextmenu', (event) => event.preventDefault(), { signal });
}

function chordOf(event: KeyboardEvent): { key: string; modifiers: Modifier[] } | undefined {
  const { key, ctrlKey, metaKey, altKey, code } = event;
  if (/^(Dead|Process|Unidentified|)$/.test(key)) return undefined;
  if (!/^.$/u.test(key)) return { key, modifiers: modifiersOf(event) };
  // Shift, AltGr and a Mac's Option have done their work in `key`, by the person's own layout.
  const shortcut = (ctrlKey || metaKey || (altKey && /^\w$/.test(key))) && !event.getModifierState('AltGraph');
  if (!shortcut) return { key, modifiers: [] };
  const latin = /^[ -~]$/.test(key) ? key : (/^Key(.)$/.exec(code)?.[1] ?? key);
  return { key: latin.toLowerCase(), modifiers: modifiersOf(event) };
}

function captureKeys({ keys, send, leave }: Surface, signal: AbortSignal): void {
  function relay(direction: 'down' | 'up', event: KeyboardEvent): void {
    // DSH's own shortcuts are not meant.
    event.stopPropagation();
    const chord = event.isComposing || event.keyCode === 229 ? undefined : chordOf(event);
    const pastes = chord && /^((Control|Meta)(,Shift)? v|Shift Insert)$/.test(`${chord.modifiers} ${chord.key}`);
    if (!chord || pastes) return;
    event.preventDefault();
    if (chord.key === LEAVE_KEY) leave();
    else send({ type: 'key', direction, ...chord });
  }

  function commit(text: string): void {
    keys.value = '';
    send(text ? { type: 'text', text } : { type: 'compose', text });
  }

  function paste(event: ClipboardEvent): void {
    event.preventDefault();
    event.stopPropagation();
    const text = event.clipboardData?.getData('text/plain');
    if (text) send({ type: 'paste', text });
  }

  /** Text that comes with no key and no composition: an emoji picker, dictation, a Chinese comma. */
  function takeText(event: Event): void {
    if (event instanceof InputEvent && !event.isComposing && !/Composition/.test(event.inputType) && keys.value)
      commit(keys.value);
  }

  keys.addEventListener('keydown', (event) => relay('down', event), { signal });
  keys.addEventListener('keyup', (event) => relay('up', event), { signal });
  keys.addEventListener('compositionupdate', ({ data }) => send({ type: 'compose', text: data }), { signal });
  keys.addEventListener('compositionend', ({ data }) => commit(data), { signal });
  keys.addEventListener('input', takeText, { signal });
  keys.addEventListener('paste', paste, { signal });
}

/** Returns a function that ends the capture. */
export function capture(surface: Surface): () => void {
  const stop = new AbortController();
  capturePointer(surface, stop.signal);
  captureKeys(surface, stop.signal);
  return () => stop.abort();
}
