// A person's input to a tab. Whether they may give any is the page chart's to say, and is asked by the caller.
import { BrowserError } from '../../../core/errors.ts';
import { NAMED_KEYS } from '../../../core/keys.ts';
import type { Operation } from '../../../core/operation.ts';
import type { Chord, StepOf } from '../../../core/steps.ts';
import { chordEvents, keyEvent, modifierBits } from '../key-events.ts';
import type { CdpPage } from '../page.ts';
import { navigate } from '../steps/navigate.ts';
import { Visit } from '../visit.ts';
import { choose, offerPaste, onFocused, openChoices, selectedText } from './focused.ts';
import type { Gesture, GestureEffects } from './gestures.ts';

/** How long a busy page may hold up the gestures that follow. */
const PATIENCE_MS = 5000;
const OPENS_A_SELECT = /^( |Enter|ArrowDown|ArrowUp|F4)$/;

/** The person may be on a Mac when the browser is not. */
function forThisSystem({ key, modifiers }: Chord): Chord {
  if (process.platform === 'darwin') return { key, modifiers };
  return { key, modifiers: modifiers.map((modifier) => (modifier === 'Meta' ? 'Control' : modifier)) };
}

async function pressKey(page: CdpPage, direction: 'down' | 'up', chord: Chord): Promise<GestureEffects> {
  // A keyboard has keys that mean nothing to a page, such as those for the volume.
  if (!NAMED_KEYS.has(chord.key) && !/^.$/u.test(chord.key)) return {};
  const copies = direction === 'down' && /^[cx]$/.test(chord.key) && /^(Control|Meta)$/.test(chord.modifiers.join());
  const copied = copies ? await onFocused(page, selectedText) : undefined;
  await page.session.send('Input.dispatchKeyEvent', keyEvent(direction, forThisSystem(chord)));
  const mayOpen = direction === 'down' && OPENS_A_SELECT.test(chord.key);
  return { copied, choices: mayOpen ? await onFocused(page, openChoices) : undefined };
}

async function pick(page: CdpPage, index: number | undefined): Promise<undefined> {
  if (!(await onFocused(page, openChoices))) return;
  for (const event of chordEvents({ key: 'Escape', modifiers: [] }))
    await page.session.send('Input.dispatchKeyEvent', event);
  if (index !== undefined) await onFocused(page, choose, index);
}

async function write({ session }: CdpPage, text: string, composing: boolean): Promise<undefined> {
  const caret = { selectionStart: text.length, selectionEnd: text.length };
  await (composing
    ? session.send('Input.imeSetComposition', { text, ...caret })
    : session.send('Input.insertText', { text }));
}

async function dispatch(page: CdpPage, gesture: Gesture): Promise<GestureEffects | undefined> {
  switch (gesture.type) {
    case 'key':
      return pressKey(page, gesture.direction, gesture);
    case 'choose':
      return pick(page, gesture.index);
    case 'paste':
      return (await onFocused(page, offerPaste, gesture.text)) ? undefined : write(page, gesture.text, false);
    case 'compose':
    case 'text':
      return write(page, gesture.text, gesture.type === 'compose');
    default:
      await page.session.send('Input.dispatchMouseEvent', { ...gesture, modifiers: modifierBits(gesture.modifiers) });
      return gesture.type === 'mouseReleased' ? { choices: await onFocused(page, openChoices) } : undefined;
  }
}

/** Resolves once the page has taken the gesture, or has answered it with a dialog. */
export async function sendGesture(page: CdpPage, gesture: Gesture, signal: AbortSignal): Promise<GestureEffects> {
  if (page.dialog) return {};
  const { chooser } = page;
  const taken = await page.pulse.race(dispatch(page, gesture), () => page.dialog, PATIENCE_MS, signal);
  return { ...taken?.value, wantsFile: page.chooser !== chooser || undefined };
}

export async function answerDialog(page: CdpPage, accept: boolean, promptText: string | undefined): Promise<void> {
  if (!page.dialog) throw new BrowserError('NO_DIALOG', 'That dialog has closed already.');
  await page.session.send('Page.handleJavaScriptDialog', { accept, promptText });
}

/** The agent's own navigation, network policy included. Only the approval is a given. */
export async function goAsPerson(page: CdpPage, to: StepOf<'navigate'>['to'], signal: AbortSignal): Promise<void> {
  const operation: Operation = {
    caller: { ...page.place, signal, approve: async () => 'allowed' },
    signal,
    progress: '',
    remainingMs: () => page.setting.rules.config.timeoutMs,
    untimed: (wait) => wait,
    beginInput: () => signal.throwIfAborted(),
    endInput() {},
  };
  try {
    await navigate(new Visit(page, operation), { action: 'navigate', to });
  } finally {
    page.effects.end();
  }
}
