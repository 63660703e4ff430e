import { mountDesktop } from './desktop/index.ts';
import type { ClientContext } from './host.ts';
import { mountPanel } from './panel/mount.tsx';
import { mountScreenshotView } from './screenshot-view.tsx';
import { mountSettings } from './settings/card.tsx';
import base from './styles/base.css';
import details from './styles/details.css';
import live from './styles/live.css';
import panel from './styles/panel.css';
import settings from './styles/settings.css';
import { en } from './texts/en.ts';
import { NAMESPACE } from './texts/index.ts';
import { zh } from './texts/zh.ts';

export const inject = ['slots', 'locale'];

function mountTextsAndStyles(ctx: ClientContext): void {
  ctx.effect(() => ctx.locale.register(NAMESPACE, { en, zh }));
  ctx.effect(() => {
    const style = document.head.appendChild(document.createElement('style'));
    style.textContent = [base, live, panel, details, settings].join('\n');
    return () => style.remove();
  });
}

export function apply(ctx: ClientContext): void {
  for (const mount of [mountTextsAndStyles, mountDesktop, mountScreenshotView, mountPanel, mountSettings]) {
    try {
      mount(ctx);
    } catch (error) {
      // A throw from here would replace all of DSH with an error page.
      console.error('[dsh-browser-actors]', error);
    }
  }
}
