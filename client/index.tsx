import type { ClientContext } from './host.ts';

export const inject = ['slots', 'locale'];

const parts: ((ctx: ClientContext) => void)[] = [];

export function apply(ctx: ClientContext): void {
  for (const mount of parts) {
    try {
      mount(ctx);
    } catch (error) {
      // A throw from here would replace all of DSH with an error page.
      console.error('[dsh-browser-actors]', error);
    }
  }
}
