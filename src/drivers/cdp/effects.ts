import type { Protocol } from 'devtools-protocol';
import type { RequestSummary } from '../../core/receipt.ts';
import { BACKGROUND_FRAME, INPUT_FRAME } from '../../injected/activity-protocol.ts';
import type { Exchange, NetworkLog } from './network-log.ts';
import { isTelemetry } from './telemetry.ts';

const AWAITED = /^(Document|XHR|Fetch|Script|Stylesheet)$/;
const REPORTED = /^(Document|XHR|Fetch)$/;
const REISSUE_MS = 100;
const MAX_REMEMBERED = 200;

/**
 * When a request that starts now is the action's own. `direct`: the page is handling the input. `follow-up`: it is
 * handling an answer to one of the action's requests, or its move of the focus. `timers`: it is running the action's timers, among others.
 */
export type Window = 'direct' | 'follow-up' | 'timers' | 'closed';

const isWrite = ({ method }: Exchange): boolean => !/^(GET|HEAD|OPTIONS)$/.test(method);
const signatureOf = ({ method, url }: Exchange): string => `${method} ${url.split('?')[0]}`;
export const isUnanswered = ({ status, endedAt }: Exchange): boolean => status === undefined && endedAt === undefined;

function summarize({ method, url, status, error }: Exchange, late: boolean): RequestSummary {
  return { method, url, status, error, late: late || undefined };
}

/** Tells an action's own requests from the page's background traffic, and follows them until they are answered. */
export class Effects {
  window: Window = 'closed';
  /** The requests of the step under way. */
  own: Exchange[] = [];
  /** Counts the answers to those. */
  answers = 0;
  /** The step has sent a WebSocket message, and none has come back. */
  awaitsSocket = false;
  /** When the latest write of an action that succeeded had begun. */
  lastWriteAt: number | undefined;
  readonly #onWrite: (action: string, open: boolean) => void;
  readonly #writes = new Map<Exchange, string>();
  /** Not yet told with a result. True once a receipt has named it as unanswered. */
  readonly #untold = new Map<Exchange, boolean>();
  /** The latest request of each kind that no action started. */
  readonly #background = new Map<string, Exchange>();
  #action: string | undefined;
  #underWay = false;

  constructor(network: NetworkLog, changed: () => void, onWrite: (action: string, open: boolean) => void) {
    this.#onWrite = onWrite;
    network.events.on('started', (exchange, initiator, previous) => this.#started(exchange, initiator, previous));
    network.events.on('progressed', (exchange) => {
      if (this.#underWay && this.own.includes(exchange)) {
        this.answers++;
        if (this.window !== 'direct') this.window = 'follow-up';
      }
      this.#release(exchange);
      changed();
    });
    network.events.on('socket', (direction) => {
      if (direction === 'received' || this.window === 'direct') this.awaitsSocket = direction === 'sent';
      changed();
    });
  }

  get hasOpenWrite(): boolean {
    return this.#writes.size > 0;
  }

  /** Without a key the step continues the last action, as the answer to its dialog does. */
  begin(action: string | undefined): void {
    this.#action = action ?? this.#action;
    this.listen();
    this.awaitsSocket = false;
    this.window = 'direct';
  }

  /** For a step that moves the focus before its input: the field that is left may then save itself. */
  listen(): void {
    if (this.#underWay) return;
    this.own = [];
    this.window = 'follow-up';
    this.#underWay = true;
  }

  /** When the step's outcome is unknown, the page may still be handling its input: the window stays open until the next result. */
  end(known = true): void {
    this.window = known ? 'closed' : 'direct';
    this.#underWay = false;
  }

  /** With `all`, requests that are still unanswered are named too, and again when their answer comes. URLs are not masked. */
  takeReports(all: boolean): RequestSummary[] {
    const reports: RequestSummary[] = [];
    this.window = 'closed';
    for (const [exchange, named] of this.#untold) {
      if (!isUnanswered(exchange)) this.#untold.delete(exchange);
      else if (all && (!named || isWrite(exchange))) this.#untold.set(exchange, true);
      else continue;
      reports.push(summarize(exchange, named && !isUnanswered(exchange)));
    }
    return reports;
  }

  #isOwn(exchange: Exchange, initiator: Protocol.Network.Initiator): boolean {
    const from = (name: string): boolean =>
      initiator.stack?.callFrames.some((frame) => frame.functionName === name) ?? false;
    if (from(BACKGROUND_FRAME)) return false;
    if (from(INPUT_FRAME) || this.window === 'direct') return true;
    if (this.window === 'closed') return this.#underWay && exchange.type === 'Document';
    const signature = signatureOf(exchange);
    const twin = this.#background.get(signature);
    const reissued = twin && performance.now() - (twin.endedAt ?? Number.POSITIVE_INFINITY) < REISSUE_MS;
    const polls = !isWrite(exchange) && this.own.filter(({ url }) => url === exchange.url).length > 1;
    const repeatsOnTimer =
      this.window === 'timers' && (twin || this.own.some((earlier) => signatureOf(earlier) === signature));
    return !reissued && !polls && !repeatsOnTimer;
  }

  #started(exchange: Exchange, initiator: Protocol.Network.Initiator, previous: Exchange | undefined): void {
    if (!AWAITED.test(exchange.type) || isTelemetry(exchange)) return;
    if (!(previous ? this.#untold.has(previous) || this.own.includes(previous) : this.#isOwn(exchange, initiator))) {
      if (this.#background.size > MAX_REMEMBERED) this.#background.clear();
      this.#background.set(signatureOf(exchange), exchange);
      return;
    }
    if (this.own.length < MAX_REMEMBERED) this.own.push(exchange);
    if (REPORTED.test(exchange.type) && this.#untold.size < MAX_REMEMBERED) {
      this.#untold.set(exchange, !this.#underWay || (previous !== undefined && this.#untold.get(previous) === true));
    }
    if (isWrite(exchange) && this.#action) {
      this.#writes.set(exchange, this.#action);
      this.#onWrite(this.#action, true);
    }
  }

  #release(exchange: Exchange): void {
    const action = this.#writes.get(exchange);
    this.#writes.delete(exchange);
    if (action && exchange.status !== undefined && exchange.status < 400) this.lastWriteAt = exchange.startedAt;
    if (action && ![...this.#writes.values()].includes(action)) this.#onWrite(action, false);
  }
}
