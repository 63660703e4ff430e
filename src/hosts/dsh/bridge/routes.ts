import { z } from 'zod';
import { bridgeOf } from '../../../actors/attach/bridge.ts';
import type { Runtime } from '../../../actors/runtime.ts';
import { clientFacts, outcome, type Replies } from '../../../drivers/attach/sidebar-protocol.ts';
import { type Routes, route } from '../web/router.ts';

/** Where DSH's page fetches its commands, and asks which of its tabs an agent drives. */
export function bridgeRoutes(runtime: Runtime): Routes {
  return {
    'bridge/hello': route(clientFacts, (facts) => bridgeOf(runtime).hello(facts)),
    'bridge/poll': route(
      clientFacts,
      async (facts, { signal }): Promise<Replies['poll']> => ({ command: await bridgeOf(runtime).poll(facts, signal) }),
    ),
    'bridge/result': route(z.object({ id: z.string(), outcome }), (result) =>
      bridgeOf(runtime).result(result.id, result.outcome),
    ),
    'bridge/shared': route(z.object({}), (): Replies['shared'] => {
      const pages = runtime.config.showSharedBadge ? runtime.sessions.flatMap((session) => session.pages) : [];
      return { seats: pages.flatMap(({ targetId }) => bridgeOf(runtime).seats.get(targetId) ?? []) };
    }),
  };
}
