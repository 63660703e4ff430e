// Which CDP target sits in which sidebar tab. Addresses and titles play no part, so twins are never confused.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { BrowserError } from '../../core/errors.ts';
import type { CdpConnection } from '../cdp/connection.ts';
import type { Asking, DesktopWindow, Seat } from './sidebar-protocol.ts';
import { peek, type TargetInfo } from './targets.ts';

const SEARCH_MS = 8000;
const PEEK_MS = 1000;
const RETRY_MS = 100;
const FIRST_ADDRESS = /^about:blank#(.+)$/;

const sameSeat = (a: Seat, b: Seat): boolean =>
  a.sessionId === b.sessionId && a.tabId === b.tabId && a.lease === b.lease;

export class Seats {
  readonly #connection: CdpConnection;
  readonly #window: DesktopWindow;
  readonly #guests: () => TargetInfo[];
  /** A guest starts at `about:blank#<lease>`, which we see if we were attached by then. */
  readonly #leases = new Map<string, string>();

  constructor(connection: CdpConnection, window: DesktopWindow, guests: () => TargetInfo[]) {
    this.#connection = connection;
    this.#window = window;
    this.#guests = guests;
  }

  /** Only a guest's first address counts: a page could choose a later one. */
  see({ targetId, url }: TargetInfo): void {
    if (url && url !== 'about:blank' && !this.#leases.has(targetId))
      this.#leases.set(targetId, FIRST_ADDRESS.exec(url)?.[1] ?? '');
  }

  forget(targetId: string): void {
    this.#leases.delete(targetId);
    this.#window.seats.delete(targetId);
  }

  targetAt(seat: Seat, asking: Asking): Promise<string> {
    const known = (): string | undefined =>
      this.#guests().find(({ targetId }) => {
        const taken = this.#window.seats.get(targetId);
        return taken && sameSeat(taken, seat);
      })?.targetId;
    return this.#search(known, [seat], () => true, asking);
  }

  async seatOf(targetId: string, asking: Asking): Promise<Seat> {
    const known = (): Seat | undefined => this.#window.seats.get(targetId);
    const seats = known() ? [] : (await this.#window.ask('look', {}, asking)).seats;
    return this.#search(known, seats, (guest) => guest.targetId === targetId, asking);
  }

  async #search<T>(
    known: () => T | undefined,
    seats: Seat[],
    wanted: (guest: TargetInfo) => boolean,
    asking: Asking,
  ): Promise<T> {
    const end = performance.now() + Math.min(asking.timeoutMs ?? SEARCH_MS, SEARCH_MS);
    const property = `dsh${randomUUID().replaceAll('-', '')}`;
    const marks = seats.map((seat) => ({ seat, nonce: randomUUID() }));
    const unseated = (): TargetInfo[] => this.#guests().filter(({ targetId }) => !this.#window.seats.has(targetId));
    for (let round = 0; ; round++) {
      for (const { targetId } of unseated()) {
        const seat = seats.find(({ lease }) => lease !== '' && lease === this.#leases.get(targetId));
        if (seat) this.#window.seats.set(targetId, seat);
      }
      const found = known();
      if (found) return found;
      if (performance.now() > end) break;
      // A navigation wipes a mark, and one that is asked for while the page loads may come much later.
      if (round % 5 === 0) await this.#window.ask('mark', { property, marks }, asking);
      else await sleep(RETRY_MS, undefined, { signal: asking.signal });
      await this.#readMarks(property, marks, unseated().filter(wanted));
    }
    throw new BrowserError(
      'NOT_FOUND',
      'The sidebar tab could not be matched with its page, which may still be loading. Try again in a moment.',
    );
  }

  async #readMarks(property: string, marks: { seat: Seat; nonce: string }[], guests: TargetInfo[]): Promise<void> {
    const nonces = await Promise.all(
      guests.map(({ targetId }) => peek(this.#connection, targetId, `window.${property}`, PEEK_MS)),
    );
    for (const { seat, nonce } of marks) {
      const [holder, another] = guests.filter((_, index) => nonces[index] === nonce);
      if (holder && !another) this.#window.seats.set(holder.targetId, seat);
    }
  }
}
