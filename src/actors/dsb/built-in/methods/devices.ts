// The keyboard and the mouse, without an element.
import type { Protocol } from 'devtools-protocol';
import { parseChord, parseModifier } from '../../../../core/keys.ts';
import type { Chord } from '../../../../core/steps.ts';
import { keyEvent, modifierBits } from '../../../../drivers/cdp/key-events.ts';
import { withKeyboard } from '../../../../drivers/cdp/steps/keyboard.ts';
import { BUTTON_BITS, mouse, withPointer } from '../../../../drivers/cdp/steps/pointer.ts';
import type { Visit } from '../../../../drivers/cdp/visit.ts';
import { filled, method, number } from '../method.ts';
import { receiptOf } from '../receipt.ts';
import type { Tab } from '../tab.ts';
import type { Turn } from '../turn.ts';
import { button, clickCount } from './clicks.ts';
import { typed } from './fields.ts';

const point = { x: number(), y: number() };

/** Raw input may land in any frame that is shown, so approval covers them all. */
async function raw(
  turn: Turn,
  name: string,
  send: (visit: Visit, tab: Tab, begin: () => void) => Promise<void>,
): Promise<object> {
  const done = await turn.act((_, tab) => [
    {
      action: 'custom',
      name,
      async run(visit) {
        const { world } = await visit.enter(undefined);
        await visit.approve(name, ...visit.page.reader.visibleFrames());
        await visit.answer(world.call('beginAction'));
        await send(visit, tab, () => visit.beginInput(undefined, `${name} ${tab.pointer.x} ${tab.pointer.y}`));
      },
    },
  ]);
  return receiptOf(done, turn);
}

function rawMouse(
  turn: Turn,
  name: string,
  eventFor: (tab: Tab) => Omit<Protocol.Input.DispatchMouseEventRequest, 'x' | 'y'>,
): Promise<object> {
  return raw(turn, name, (visit, tab, begin) =>
    withPointer(visit, () => {
      begin();
      const event = eventFor(tab);
      return visit.answer(
        mouse(visit, { ...event, ...tab.pointer, buttons: tab.buttons, modifiers: modifierBits(tab.modifiers) }),
      );
    }),
  );
}

const buttonMethod = (type: 'mousePressed' | 'mouseReleased', verb: string) =>
  method({ button }, ({ button }, turn) =>
    rawMouse(turn, `${verb} the ${button} mouse button`, (tab) => {
      tab.buttons = type === 'mousePressed' ? tab.buttons | BUTTON_BITS[button] : tab.buttons & ~BUTTON_BITS[button];
      return { type, button, clickCount: 1 };
    }),
  );

const keyMethod = (direction: 'down' | 'up') =>
  method({ keys: filled }, ({ keys }, turn) => {
    const chord = parseChord(keys);
    const names = [...chord.modifiers, chord.key];
    return raw(turn, `key ${direction} ${keys}`, (visit, tab, begin) =>
      withKeyboard(visit, async () => {
        begin();
        for (const key of direction === 'down' ? names : names.toReversed()) {
          const modifier = parseModifier(key);
          tab.modifiers = [
            ...tab.modifiers.filter((held) => held !== modifier),
            ...(modifier && direction === 'down' ? [modifier] : []),
          ];
          await visit.answer(
            visit.page.session.send('Input.dispatchKeyEvent', keyEvent(direction, { key, modifiers: tab.modifiers })),
          );
        }
      }),
    );
  });

/** Undefined for literal text. What starts like a chord must be one: a misspelt shortcut is not typed out. */
function chordIn(keys: string): Chord | undefined {
  try {
    return parseChord(keys);
  } catch (error) {
    if (parseModifier(/^(\w+)\s*\+/.exec(keys)?.[1] ?? '')) throw error;
    return undefined;
  }
}

export const deviceMethods = {
  send_keys: method({ keys: typed }, async ({ keys }, turn) => {
    const chord = chordIn(keys);
    let focused: string | undefined;
    const done = await turn.act(async (visit, tab) => {
      focused = await visit.answer((await visit.enter(undefined)).world.call('dsbFocused'));
      if (!chord) return [{ action: 'type', text: keys }];
      return [
        { action: 'press', chord: { ...chord, modifiers: [...new Set([...tab.modifiers, ...chord.modifiers])] } },
      ];
    });
    return { ...receiptOf(done, turn), mode: chord ? 'press' : 'type', focused };
  }),
  key_down: keyMethod('down'),
  key_up: keyMethod('up'),
  mouse_click: method({ ...point, button, clickCount }, async ({ x, y, button, clickCount }, turn) => {
    const done = await turn.act((_, tab) => {
      tab.pointer = { x, y };
      return [{ action: 'click', target: { x, y }, button, double: clickCount === 2, modifiers: tab.modifiers }];
    });
    return receiptOf(done, turn);
  }),
  mouse_move: method(point, ({ x, y }, turn) =>
    rawMouse(turn, `move the mouse to (${x}, ${y})`, (tab) => {
      tab.pointer = { x, y };
      return { type: 'mouseMoved', button: tab.buttons & BUTTON_BITS.left ? 'left' : 'none' };
    }),
  ),
  mouse_down: buttonMethod('mousePressed', 'press'),
  mouse_up: buttonMethod('mouseReleased', 'release'),
  mouse_wheel: method({ deltaY: number(), deltaX: number().default(0) }, (deltas, turn) =>
    rawMouse(turn, 'turn the mouse wheel', () => ({ type: 'mouseWheel', ...deltas })),
  ),
};
