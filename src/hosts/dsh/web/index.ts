import type { Context } from '@deepseek-ai/cordis';
import type { FinishedCall, Runtime } from '../../../actors/runtime.ts';
import { messageOf } from '../../../core/errors.ts';
import type { Gate } from './admission.ts';
import { createRouter, type Handler, ROUTE_PREFIX, type Routes } from './router.ts';
import type { Settings } from './settings.ts';

export { type Settings, withSettings } from './settings.ts';

interface WebServer {
  register(route: { kind: 'prefix'; path: string; handler: Handler }): () => void;
}

/** Adds each call to its session's timeline, whose code is loaded by the first. */
function recorderFor(runtime: Runtime): (call: FinishedCall) => void {
  let loaded: Promise<typeof import('../../../actors/panel/timeline.ts')> | undefined;
  return (call) => {
    loaded ??= import('../../../actors/panel/timeline.ts');
    loaded
      .then(({ timelineOf }) => timelineOf(call.session).add(call))
      .catch((error) => runtime.warn(messageOf(error)));
  };
}

/** Serves the panel's routes wherever DSH has a web server. Their code is loaded by the first request. */
export function mountWeb(ctx: Context, runtime: Runtime, settings: Settings): void {
  ctx.inject(['webServer', 'connection'], (web) => {
    const server: WebServer = web.get('webServer');
    const gate: Gate = web.get('connection');
    web.effect(() => {
      const mounted = new AbortController();
      let routes: Promise<Routes> | undefined;
      const handler = createRouter({
        gate,
        unmounted: mounted.signal,
        routes: () => (routes ??= import('./routes.ts').then(({ allRoutes }) => allRoutes(runtime, settings))),
      });
      const unregister = server.register({ kind: 'prefix', path: ROUTE_PREFIX, handler });
      const record = recorderFor(runtime);
      runtime.events.on('call', record);
      return () => {
        runtime.events.off('call', record);
        unregister();
        mounted.abort();
      };
    });
  });
}
