// Watching and driving one page. Each route names a session, and reaches only that session's pages.
import { z } from 'zod';
import type { Page } from '../../../actors/page.ts';
import { isDrivenByPerson, takeoversOf } from '../../../actors/panel/takeover.ts';
import { viewableTab } from '../../../actors/panel/view.ts';
import type { Runtime } from '../../../actors/runtime.ts';
import type { Session } from '../../../actors/session.ts';
import { BrowserError } from '../../../core/errors.ts';
import { LIMITS } from '../../../core/limits.ts';
import { parseUrl } from '../../../core/urls.ts';
import { type GestureEffects, gestureSchema } from '../../../drivers/cdp/live/gestures.ts';
import { answerDialog, goAsPerson, sendGesture } from '../../../drivers/cdp/live/person.ts';
import type { CdpPage } from '../../../drivers/cdp/page.ts';
import { streamFrames } from './frames.ts';
import { type Routes, route } from './router.ts';

const MAX_GESTURES = 500;

const address = z.object({ sessionId: z.string(), pageId: z.string() });

export function findSession(runtime: Runtime, sessionId: string | undefined): Session | undefined {
  return runtime.sessions.findLast(({ owner }) => owner.sessionId === sessionId);
}

function tabOf(page: Page): CdpPage {
  const tab = viewableTab(page);
  if (!tab) throw new BrowserError('UNSUPPORTED', 'This page has no live view. Use it in its own tab.');
  if (tab.session.ended) throw tab.session.ended;
  return tab;
}

function drivenTab(page: Page): CdpPage {
  if (!isDrivenByPerson(page)) throw new BrowserError('BLOCKED', 'The agent is driving this page. Take over first.');
  takeoversOf(page.session).take(page);
  return tabOf(page);
}

export function pageRoutes(runtime: Runtime): Routes {
  function pageAt({ sessionId, pageId }: z.output<typeof address>): Page {
    const session = findSession(runtime, sessionId);
    if (!session) throw new BrowserError('PAGE_NOT_FOUND', 'That session has no pages.');
    return session.page(pageId);
  }

  return {
    frames: route(address, async (input, exchange) => {
      const page = pageAt(input);
      const tab = tabOf(page);
      const unwatch = page.watch();
      await streamFrames(tab.session, exchange).finally(unwatch);
    }),

    control: route(address.extend({ action: z.enum(['take', 'handBack', 'decline']) }), (input) => {
      const page = pageAt(input);
      takeoversOf(page.session)[input.action](page);
    }),

    input: route(address.extend({ gestures: z.array(gestureSchema).max(MAX_GESTURES) }), async (input, { signal }) => {
      const page = pageAt(input);
      const effects: GestureEffects = {};
      for (const gesture of input.gestures) {
        const { choices, copied, wantsFile } = await sendGesture(drivenTab(page), gesture, signal);
        effects.wantsFile ??= wantsFile;
        effects.choices = choices ?? effects.choices;
        effects.copied = copied ?? effects.copied;
      }
      return effects;
    }),

    go: route(
      address.extend({ to: z.union([z.enum(['back', 'forward', 'reload']), z.object({ url: z.string() })]) }),
      ({ to, ...input }, { signal }) =>
        goAsPerson(drivenTab(pageAt(input)), typeof to === 'string' ? to : { url: parseUrl(to.url) }, signal),
    ),

    dialog: route(address.extend({ accept: z.boolean(), text: z.string().max(LIMITS.textChars).optional() }), (input) =>
      answerDialog(drivenTab(pageAt(input)), input.accept, input.text),
    ),
  };
}
