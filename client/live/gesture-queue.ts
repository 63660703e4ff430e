import { within } from '../../src/core/async.ts';
import type { Gesture, GestureEffects } from '../../src/drivers/cdp/live/gestures.ts';
import { post } from '../api.ts';
import type { PageAddress } from './frames.ts';

const MAX_BATCH = 200;
const FLUSH_PATIENCE_MS = 5000;

interface Listener {
  onEffects(effects: GestureEffects): void;
  onFailure(error: unknown): void;
}

/** Sends a person's gestures in order, one request at a time. None is ever sent again. */
export class GestureQueue {
  readonly #address: PageAddress;
  readonly #listener: Listener;
  readonly #waiting: Gesture[] = [];
  #sending: Promise<void> | undefined;

  constructor(address: PageAddress, listener: Listener) {
    this.#address = address;
    this.#listener = listener;
  }

  push(gesture: Gesture): void {
    const last = this.#waiting.at(-1);
    if (last?.type === 'mouseWheel' && gesture.type === 'mouseWheel') {
      last.deltaX += gesture.deltaX;
      last.deltaY += gesture.deltaY;
      return;
    }
    // A drag keeps its whole path: sliders that test for a person look at it.
    if (last?.type === 'mouseMoved' && gesture.type === 'mouseMoved' && gesture.buttons === 0) this.#waiting.pop();
    this.#waiting.push(gesture);
    this.#sending ??= this.#sendAll();
  }

  /** Resolves once the page has had everything pushed so far, or seems to be stuck. */
  async flushed(): Promise<void> {
    if (this.#sending) await within(FLUSH_PATIENCE_MS, this.#sending);
  }

  async #sendAll(): Promise<void> {
    try {
      while (this.#waiting.length > 0) {
        const gestures = this.#waiting.splice(0, MAX_BATCH);
        this.#listener.onEffects(await post<GestureEffects>('input', { ...this.#address, gestures }));
      }
    } catch (error) {
      // What was typed after a lost click would land in the wrong field.
      this.#waiting.length = 0;
      this.#listener.onFailure(error);
    }
    this.#sending = undefined;
  }
}
