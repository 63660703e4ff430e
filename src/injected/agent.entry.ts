import { agent } from './agent.ts';
import { listenFirst, standDown } from './guard.ts';
import { noteScroll } from './motion.ts';
import { isPassword } from './passwords.ts';
import { noteNavigation } from './settle.ts';
import { listenForEdits } from './unsent.ts';

declare const navigation: EventTarget;

/** Asking now remembers a password field, should the page reveal it before it is first drawn. */
function notePassword(event: Event): void {
  const [field] = event.composedPath();
  if (field instanceof HTMLInputElement) isPassword(field);
}

function listen(): void {
  listenFirst();
  addEventListener('scroll', noteScroll, { capture: true, passive: true });
  listenForEdits();
  addEventListener('input', notePassword, true);
}

// The world outlives a connection. A guard that the last one left armed would withhold every later input.
Object.getOwnPropertyDescriptor(globalThis, 'retireAgent')?.value();
Object.assign(globalThis, { agent, retireAgent: standDown });
navigation.addEventListener('navigate', noteNavigation);
listen();
// `document.open()` drops every listener, and keeps observers.
new MutationObserver(listen).observe(document, { childList: true });
