import type { Answers, Commands } from '../../src/drivers/attach/sidebar-protocol.ts';
import { GUEST, guestAt } from './guests.ts';

const TYPING = ['keydown', 'keypress', 'keyup', 'beforeinput', 'paste'];

/** A key that is sent to a guest goes to whatever has the window's focus. This lends that focus out, and guards it. */
export class Keyboard {
  #loan: { end(): boolean } | undefined;
  #returns = 0;

  async lend({ seat, limitMs }: Commands['lendKeyboard'], reveal: () => Promise<unknown>): Promise<Answers['lendKeyboard']> {
    this.takeBack();
    const returns = this.#returns;
    await reveal();
    if (returns !== this.#returns) throw new Error('The request was withdrawn.');
    const element = guestAt(seat)?.element;
    const previous = document.activeElement;
    element?.focus({ preventScroll: true });
    if (!element || document.activeElement !== element)
      throw new Error('Its tab is not on screen, so it cannot take the focus.');

    let kept = true;
    const ended = new AbortController();
    const options = { capture: true, signal: ended.signal };
    // The person can still click away. What is typed after that must not land in DSH's chat box.
    const swallow = (event: Event): void => {
      if (document.activeElement === element) return;
      kept = false;
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    for (const type of TYPING) window.addEventListener(type, swallow, options);
    const timer = setTimeout(() => this.takeBack(), limitMs);
    this.#loan = {
      end() {
        ended.abort();
        clearTimeout(timer);
        const focused = document.activeElement;
        if (focused === element && previous instanceof HTMLElement) previous.focus({ preventScroll: true });
        // Keys that went to another guest were never seen here.
        return kept && (focused === element || !focused?.matches(GUEST));
      },
    };
    return {};
  }

  takeBack(): Answers['returnKeyboard'] {
    const kept = this.#loan?.end() ?? true;
    this.#loan = undefined;
    this.#returns++;
    return { kept };
  }
}
