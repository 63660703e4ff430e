import type { Answers, Commands } from '../../src/drivers/attach/sidebar-protocol.ts';
import { GUEST, guestAt } from './guests.ts';

const TYPING = ['keydown', 'keypress', 'keyup', 'beforeinput', 'paste'];

/**
 * A key that is sent to a guest goes to whatever has the window's focus, and a click takes that focus.
 * This lends it to one guest, guards it meanwhile, and gives it back to where the person had it.
 */
export class Focus {
  #loan: { end(): boolean } | undefined;
  #returns = 0;

  async lend(
    { seat, limitMs, forKeys }: Commands['lendFocus'],
    reveal: () => Promise<unknown>,
  ): Promise<Answers['lendFocus']> {
    this.takeBack();
    const returns = this.#returns;
    if (forKeys) await reveal();
    if (returns !== this.#returns) throw new Error('The request was withdrawn.');
    const element = guestAt(seat)?.element;
    const previous = document.activeElement;
    element?.focus({ preventScroll: true });
    if (forKeys && document.activeElement !== element)
      throw new Error('Its tab is not on screen, so it cannot take the focus.');

    let kept = true;
    const ended = new AbortController();
    // The person can still click away. What is typed after that must not land in DSH's chat box.
    const swallow = (event: Event): void => {
      if (document.activeElement === element) return;
      kept = false;
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    for (const type of forKeys ? TYPING : [])
      window.addEventListener(type, swallow, { capture: true, signal: ended.signal });
    const timer = setTimeout(() => this.takeBack(), limitMs);
    this.#loan = {
      end() {
        ended.abort();
        clearTimeout(timer);
        const focused = document.activeElement;
        const movedByPerson = focused !== element && focused !== document.body && focused !== previous;
        if (!movedByPerson && previous instanceof HTMLElement) previous.focus({ preventScroll: true });
        // Keys that went to another guest were never seen here.
        return kept && (focused === element || !focused?.matches(GUEST));
      },
    };
    return {};
  }

  takeBack(): Answers['returnFocus'] {
    const kept = this.#loan?.end() ?? true;
    this.#loan = undefined;
    this.#returns++;
    return { kept };
  }
}
