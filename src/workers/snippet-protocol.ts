// The messages between the host and the process that runs snippets. `view` numbers a connection to one page.
import { z } from 'zod';

const command = z.object({
  id: z.number(),
  method: z.string(),
  params: z.record(z.string(), z.unknown()).optional(),
  sessionId: z.string().optional(),
});
export type Command = z.infer<typeof command>;

/** A snippet can write to this channel too, so the host checks all that comes from it. */
export const fromRunner = z.discriminatedUnion('type', [
  z.object({ type: z.literal('command'), view: z.number(), command }),
  z.object({ type: z.literal('disconnected'), view: z.number() }),
  /** A snippet that has ended tried to use its page. */
  z.object({ type: z.literal('straggler'), view: z.number() }),
  z.object({ type: z.literal('ready'), view: z.number(), error: z.string().optional() }),
  /** A dialog opened, and the snippet has no listener for it. */
  z.object({ type: z.literal('dialog'), view: z.number() }),
  z.object({
    type: z.literal('finished'),
    view: z.number(),
    json: z.string().optional(),
    error: z.string().optional(),
    logs: z.array(z.string()),
    /** It left listeners on the page, so the connection must not serve another. */
    listens: z.boolean(),
  }),
]);
export type FromRunner = z.infer<typeof fromRunner>;

/** Where the host has put the element of a ref: under `key`, on the window of its frame. */
export interface PlantedRef {
  ref: string;
  key: string;
  inMainFrame: boolean;
}

export type ToRunner =
  | { type: 'message'; view: number; message: object }
  | { type: 'closed'; view: number }
  | { type: 'prepare'; view: number }
  | { type: 'run'; view: number; body: string; timeoutMs: number; refs: PlantedRef[] };
