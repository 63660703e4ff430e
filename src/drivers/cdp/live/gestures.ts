// What a person can do in the live view, as the client sends it.
import { z } from 'zod';
import { LIMITS } from '../../../core/limits.ts';

const modifiers = z.array(z.enum(['Alt', 'Control', 'Meta', 'Shift'])).max(4);
const point = { x: z.number(), y: z.number(), modifiers };
const text = z.string().max(LIMITS.textChars);
const key = z.string().max(40);

export const gestureSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal(['mousePressed', 'mouseReleased', 'mouseMoved']),
    ...point,
    button: z.enum(['none', 'left', 'middle', 'right']),
    buttons: z.int().min(0).max(31),
    clickCount: z.int().min(0).max(3),
  }),
  z.object({ type: z.literal('mouseWheel'), ...point, deltaX: z.number(), deltaY: z.number() }),
  z.object({ type: z.literal('key'), direction: z.enum(['down', 'up']), key, modifiers }),
  /** `compose` is an input method's text so far, and `text` commits it. */
  z.object({ type: z.literal(['text', 'compose', 'paste']), text }),
  /** Picks from the open `<select>`. Without an index it is only closed. */
  z.object({ type: z.literal('choose'), index: z.int().min(0).optional() }),
]);

export type Gesture = z.output<typeof gestureSchema>;

export interface Choice {
  label: string;
  disabled: boolean;
  selected: boolean;
}

/** What the view must do itself, because no frame can show it. */
export interface GestureEffects {
  /** The options of a `<select>` that is open. Its list is a window of its own, outside the frames. */
  choices?: Choice[];
  /** Text for the person's own clipboard. */
  copied?: string;
  /** The page has asked for a file, and a browser without a window has no chooser. */
  wantsFile?: boolean;
}
