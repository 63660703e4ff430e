import { agent } from './agent.ts';
import { listenFirst } from './guard.ts';
import { noteScroll } from './motion.ts';
import { isPassword } from './passwords.ts';
import { noteEdit } from './reading.ts';
import { noteNavigation } from './settle.ts';

declare const navigation: EventTarget;

Object.assign(globalThis, { agent });
listenFirst();
navigation.addEventListener('navigate', noteNavigation);
addEventListener('scroll', noteScroll, { capture: true, passive: true });
addEventListener('submit', noteEdit, true);
addEventListener(
  'input',
  (event) => {
    noteEdit(event);
    // Asking now remembers a password field, should the page reveal it before it is first drawn.
    const [field] = event.composedPath();
    if (field instanceof HTMLInputElement) isPassword(field);
  },
  true,
);
