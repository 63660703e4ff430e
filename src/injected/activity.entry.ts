// The only code in the page's own world. It tells timers that an action set from those that were already ticking.
// It holds no identity and no refs: a page that tampers with it changes only how long an action waits.
import { type Activity, ANIMATE_EVENT, ANSWER_EVENT, ASK_EVENT } from './activity-protocol.ts';

const SHORT_MS = 60;
const LONG_MS = 600;
const LONG_AFTER_INPUT_MS = 1000;
/** A timer that keeps setting itself again is a clock. */
const MAX_CHAIN = 3;

interface Cause {
  action: number;
  chain: number;
  input: boolean;
}

type Callback = (...args: unknown[]) => unknown;

function install(): void {
  const waiting = new Map<string, 'short' | 'long'>();
  let bodies: string[] = [];
  let action = 0;
  let running: Cause | undefined;

  function dshBackgroundTimer(run: () => unknown): unknown {
    return run();
  }
  function dshInputTimer(run: () => unknown): unknown {
    return run();
  }

  function track(
    name: 'setTimeout' | 'setInterval' | 'requestAnimationFrame' | 'requestIdleCallback',
    cancel: 'clearTimeout' | 'clearInterval' | 'cancelAnimationFrame' | 'cancelIdleCallback',
  ): void {
    const kind = name.startsWith('request') ? name : 'timer';
    const schedule = (native: Callback, self: unknown, [callback, ...rest]: unknown[]): unknown => {
      if (typeof callback !== 'function') return Reflect.apply(native, self, [callback, ...rest]);
      const input =
        !running &&
        window.event?.isTrusted === true &&
        /^(click|input|change|submit|key|pointer[du]|mouse[du])/.test(window.event.type);
      const cause = {
        action: running?.action ?? action,
        chain: name === 'setInterval' ? MAX_CHAIN + 1 : (running?.chain ?? 0) + 1,
        input,
      };
      const caused = (): boolean => cause.action === action && cause.chain <= MAX_CHAIN;
      const wrapped = function (this: unknown, ...args: unknown[]): unknown {
        waiting.delete(key);
        running = cause;
        const run = (): unknown => Reflect.apply(callback, this, args);
        try {
          return caused() ? (input ? dshInputTimer(run) : run()) : dshBackgroundTimer(run);
        } finally {
          // Promise continuations that are already queued belong to this timer too.
          queueMicrotask(() => {
            running = undefined;
          });
        }
      };
      const id = Reflect.apply(native, self, [wrapped, ...rest]);
      const key = kind + id;
      const delay = name === 'requestIdleCallback' ? LONG_MS : Number(rest[0]) || 0;
      if (caused() && delay <= (input ? LONG_AFTER_INPUT_MS : LONG_MS))
        waiting.set(key, delay <= SHORT_MS ? 'short' : 'long');
      return id;
    };
    intercept(window, name, schedule);
    intercept(window, cancel, (native, self, args) => {
      waiting.delete(kind + args[0]);
      return Reflect.apply(native, self, args);
    });
  }

  function intercept(
    owner: object,
    name: string,
    apply: (native: Callback, self: unknown, args: unknown[]) => unknown,
  ): void {
    const descriptor = Object.getOwnPropertyDescriptor(owner, name);
    const part = descriptor?.get ? 'get' : 'value';
    if (descriptor)
      Reflect.defineProperty(owner, name, { ...descriptor, [part]: new Proxy(descriptor[part], { apply }) });
  }

  track('setTimeout', 'clearTimeout');
  track('setInterval', 'clearInterval');
  track('requestAnimationFrame', 'cancelAnimationFrame');
  track('requestIdleCallback', 'cancelIdleCallback');
  // A response whose body is never read may never finish loading, so only those that are read are waited for.
  for (const reader of ['json', 'text', 'blob', 'bytes', 'arrayBuffer', 'formData', 'body']) {
    intercept(Response.prototype, reader, (native, self, args) => {
      if (self instanceof Response && bodies.length < 100) bodies.push(self.url);
      return Reflect.apply(native, self, args);
    });
  }
  intercept(Element.prototype, 'animate', (native, self, args) => {
    const root = self instanceof Element && self.getRootNode();
    if (root instanceof ShadowRoot) root.dispatchEvent(new Event(ANIMATE_EVENT));
    return Reflect.apply(native, self, args);
  });

  addEventListener(ASK_EVENT, (event) => {
    if (event instanceof CustomEvent && event.detail === 'begin') {
      action++;
      waiting.clear();
      bodies = [];
    }
    const short = [...waiting.values()].filter((length) => length === 'short').length;
    const activity: Activity = { short, long: waiting.size - short, bodies };
    event.preventDefault();
    dispatchEvent(new CustomEvent(ANSWER_EVENT, { detail: JSON.stringify(activity) }));
  });
}

// An earlier connection may have installed it in this document already.
if (dispatchEvent(new CustomEvent(ASK_EVENT, { cancelable: true }))) install();
