// What the host and DSH's page say to each other. The client imports only the types.
import { z } from 'zod';
import type { Operation } from '../../core/operation.ts';

const name = z.string().max(500);

/** Where a guest sits. A tab id is unique only within its session, and a new lease means a new guest. */
const seat = z.object({ sessionId: name, tabId: name, lease: name });

export const clientFacts = z.object({
  /** New for every load of the page. */
  clientId: name.min(1),
  /** The page's own scheme and host. */
  home: name,
  /** The session on screen. */
  mounted: name.nullable(),
});

export const answers = {
  look: z.object({ mounted: name.nullable(), seats: z.array(seat), visible: seat.nullable() }),
  open: z.object({ seat, background: z.boolean(), flashed: z.boolean() }),
  mark: z.object({}),
  reveal: z.object({ state: z.enum(['visible', 'background', 'hidden']), windowHidden: z.boolean() }),
  lendFocus: z.object({}),
  returnFocus: z.object({ kept: z.boolean() }),
  close: z.object({}),
};

export const outcome = z.union([
  z.object({ refusal: z.string().max(2000), offScreen: z.boolean() }),
  z.object({ value: z.unknown() }),
]);

export type Seat = z.infer<typeof seat>;
export type ClientFacts = z.infer<typeof clientFacts>;
export type Outcome = z.infer<typeof outcome>;
export type Answers = { [Name in keyof typeof answers]: z.infer<(typeof answers)[Name]> };

export interface Commands {
  look: Record<string, never>;
  open: { sessionId: string; url: string; maySwitch: boolean };
  /** Sets `window[property]` in each guest, so that its CDP target can be told from the others. */
  mark: { property: string; marks: { seat: Seat; nonce: string }[] };
  /** `settleMs` is how long a tab that was hidden may take to stop moving. */
  reveal: { seat: Seat; settleMs: number };
  lendFocus: { seat: Seat; limitMs: number; forKeys: boolean };
  returnFocus: Record<string, never>;
  close: { seat: Seat; maySwitch: boolean };
}

export type CommandName = keyof Commands;
export type Delivery<Name extends CommandName = CommandName> = { id: string; name: Name; input: Commands[Name] };

export interface Replies {
  poll: { command?: Delivery };
  shared: { seats: Seat[] };
}

export interface Asking {
  signal?: AbortSignal;
  timeoutMs?: number;
  /** With several windows, the one that shows this session is asked. */
  sessionId?: string;
}

/** DSH Desktop's window, as a driver sees it. */
export interface DesktopWindow {
  /** The seat of each guest that has been identified, by its target id. It outlives a connection. */
  readonly seats: Map<string, Seat>;
  readonly isLive: boolean;
  /** Whether this is the address of a page that has run our client. */
  isHome(url: string): boolean;
  ask<Name extends CommandName>(name: Name, input: Commands[Name], asking: Asking): Promise<Answers[Name]>;
  /** A window has one focus, so whatever needs it or moves it takes turns. */
  turn<T>(operation: Pick<Operation, 'caller' | 'signal'>, work: () => Promise<T>): Promise<T>;
}
