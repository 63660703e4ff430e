import { BrowserError } from '../../core/errors.ts';
import type { Step, Target } from '../../core/steps.ts';
import type { Invocation } from './process.ts';

export function unsupported(what: string): BrowserError {
  return new BrowserError('UNSUPPORTED', `${what} is not available with driver: cli. Set driver to cdp.`);
}

export function targetText(target: Target): string {
  if ('ref' in target) return target.ref;
  return target.nth === undefined ? target.selector : `${target.selector} >> nth=${target.nth}`;
}

export function invocationOf(step: Step): Invocation & { target?: Target } {
  if (step.action === 'click' && !('x' in step.target)) {
    const { target, button = 'left', double, modifiers = [] } = step;
    const options = modifiers.map((modifier) => `--modifiers=${modifier}`);
    return { name: double ? 'dblclick' : 'click', options, texts: [targetText(target), button], target };
  }
  if (step.action === 'fill') {
    const { target, value, submit } = step;
    // Any program on this machine can read another's arguments.
    if ('secret' in value) throw unsupported('Filling a secret');
    return { name: 'fill', options: submit ? ['--submit'] : [], texts: [targetText(target), value.text], target };
  }
  if (step.action === 'press' && !step.target) {
    const { modifiers, key } = step.chord;
    return { name: 'press', texts: [[...modifiers, key === ' ' ? 'Space' : key].join('+')] };
  }
  if (step.action !== 'navigate') throw unsupported(`This ${step.action} step`);
  if (typeof step.to === 'object') return { name: 'goto', texts: [step.to.url] };
  return { name: step.to === 'reload' ? 'reload' : `go-${step.to}` };
}

/** Other pages refuse a snippet's commands in any case. This keeps it from seeing them listed. */
export function snippetInvocation(body: string): Invocation {
  const code = `async page => {
    const context = page.context();
    context.pages = () => [page];
    try { return await (async () => {\n${body}\n})(); } finally { delete context.pages; }
  }`;
  return { name: 'run-code', texts: [code] };
}
