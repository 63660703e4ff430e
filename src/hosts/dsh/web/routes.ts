import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { detach, reconnect, status } from '../../../actors/attach/status.ts';
import type { ActorView } from '../../../actors/inspection.ts';
import { audienceOf } from '../../../actors/panel/audience.ts';
import { sessionView, summonses } from '../../../actors/panel/view.ts';
import type { Runtime } from '../../../actors/runtime.ts';
import { BrowserError } from '../../../core/errors.ts';
import { screenshotPrefix } from '../../../core/page-id.ts';
import { findBrowser } from '../../../drivers/cdp/find-browser.ts';
import { bridgeRoutes } from '../bridge/routes.ts';
import { findSession, pageRoutes } from './page-routes.ts';
import { type Routes, route } from './router.ts';
import type { Settings } from './settings.ts';
import { settingsRoutes } from './settings-routes.ts';

const ofSession = z.object({ sessionId: z.string().optional() });
const screenshot = z.object({ sessionId: z.string(), name: z.string().regex(/^screenshot-[\da-f-]+\.(png|jpeg)$/) });

function hasBrowser({ config }: Runtime): boolean {
  try {
    return Boolean(findBrowser(config));
  } catch {
    return false;
  }
}

export function allRoutes(runtime: Runtime, settings: Settings): Routes {
  function actorsOf(sessionId: string | undefined): ActorView[] {
    const session = findSession(runtime, sessionId);
    return session ? runtime.inspection.view(session) : [];
  }

  return {
    ...bridgeRoutes(runtime),
    ...pageRoutes(runtime),
    ...settingsRoutes(runtime, settings),

    view: route(ofSession, ({ sessionId }) => sessionView(findSession(runtime, sessionId))),
    actors: route(ofSession, ({ sessionId }) => ({ actors: actorsOf(sessionId) })),
    status: route(ofSession, async ({ sessionId }) => {
      const report = await status(runtime, findSession(runtime, sessionId));
      return {
        ...runtime.rules.secrets.redactJson(report),
        browserMissing: report.target === 'launch' && !report.attached && !hasBrowser(runtime),
      };
    }),
    detach: route(ofSession, async ({ sessionId }) => {
      const session = findSession(runtime, sessionId);
      // Without a session it would let go of every other session's tabs.
      const inUse = runtime.sessions.some(({ pages }) => pages.length > 0);
      return { note: !session && inUse ? 'Other sessions still use the connection.' : await detach(runtime, session) };
    }),
    reconnect: route(ofSession, async ({ sessionId }, { signal }) => ({
      note: await reconnect(runtime, findSession(runtime, sessionId), signal),
    })),

    /** Every open DSH window calls this, and so says that a request for help would be seen. */
    attention: route(z.object({ windowId: z.string().max(64), leaving: z.boolean().optional() }), (input) => {
      if (input.leaving) audienceOf(runtime).lose(input.windowId);
      else audienceOf(runtime).see(input.windowId);
      return { summonses: summonses(runtime), toolPrefix: runtime.config.toolPrefix };
    }),

    screenshot: route(screenshot, async ({ sessionId, name }, { response }) => {
      if (!name.startsWith(`${screenshotPrefix(sessionId)}-`))
        throw new BrowserError('BLOCKED', 'That screenshot belongs to another session.');
      const picture = await readFile(join(runtime.artifacts.folder, name)).catch((cause) => {
        throw new BrowserError('NOT_FOUND', 'That screenshot is no longer kept.', { cause });
      });
      const type = name.endsWith('png') ? 'image/png' : 'image/jpeg';
      response.writeHead(200, { 'content-type': type, 'x-content-type-options': 'nosniff' }).write(picture);
    }),
  };
}
