import { agent } from './agent.ts';
import { listenFirst, standDown } from './guard.ts';
import { noteScroll } from './motion.ts';
import { isPassword } from './passwords.ts';
import { noteNavigation } from './settle.ts';
import { listenForEdits } from './unsent.ts';

declare const navigation: EventTarget;

// The world outlives a connection. A guard that the last one left armed would withhold every later input.
Object.getOwnPropertyDescriptor(globalThis, 'retireAgent')?.value();
Object.assign(globalThis, { agent, retireAgent: standDown });
listenFirst();
navigation.addEventListener('navigate', noteNavigation);
addEventListener('scroll', noteScroll, { capture: true, passive: true });
listenForEdits();
addEventListener(
  'input',
  (event) => {
    // Asking now remembers a password field, should the page reveal it before it is first drawn.
    const [field] = event.composedPath();
    if (field instanceof HTMLInputElement) isPassword(field);
  },
  true,
);
