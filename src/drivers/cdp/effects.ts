import type { Protocol } from 'devtools-protocol';
import type { RequestSummary } from '../../core/receipt.ts';
import { BACKGROUND_FRAME, INPUT_FRAME } from '../../injected/activity-protocol.ts';
import { type Exchange, isWrite, type NetworkLog } from './network-log.ts';
import { isTelemetry } from './telemetry.ts';
import { Trail } from './trail.ts';

const AWAITED = /^(Document|XHR|Fetch|Script|Stylesheet)$/;
export const REPORTED = /^(Document|XHR|Fetch)$/;
const REISSUE_MS = 100;
const MAX_REMEMBERED = 200;

/**
 * When a request that starts now is the action's own. `direct`: the page is handling the input. `follow-up`: it is
 * handling an answer to one of the action's requests, or its move of the focus. `timers`: it is running the action's timers, among others.
 */
export type Window = 'direct' | 'follow-up' | 'timers' | 'closed';

const signatureOf = ({ method, url }: Exchange): string => `${method} ${url.split('?')[0]}`;
export const isUnanswered = ({ status, endedAt }: Exchange): boolean => status === undefined && endedAt === undefined;

const isFrom = ({ stack }: Protocol.Network.Initiator, name: string): boolean =>
  stack?.callFrames.some((frame) => frame.functionName === name) ?? false;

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
  readonly #writes = new Map<Exchange | Promise<unknown>, string>();
  /** Not yet told with a result. True once a receipt has named it as unanswered. */
  readonly #untold = new Map<Exchange, boolean>();
  /** The latest request of each kind that no action started. */
  readonly #background = new Map<string, Exchange>();
  /** Writes that began after their action's result. Any result names them. */
  readonly #unheardOf = new WeakSet<Exchange>();
  readonly #trails = new WeakMap<Exchange, Trail>();
  readonly #mainFrameId: string;
  readonly #changed: () => void;
  /** Of the latest action. */
  #trail: Trail | undefined;
  /** Of the action whose request was answered last. */
  #answeredTrail: Trail | undefined;
  #underWay = false;

  constructor(
    network: NetworkLog,
    mainFrameId: string,
    changed: () => void,
    onWrite: (action: string, open: boolean) => void,
  ) {
    this.#onWrite = onWrite;
    this.#changed = changed;
    this.#mainFrameId = mainFrameId;
    network.events.on('started', (exchange, initiator, previous) => this.#started(exchange, initiator, previous));
    network.events.on('progressed', (exchange) => {
      if (this.#underWay && this.own.includes(exchange)) {
        this.answers++;
        if (this.window !== 'direct') this.window = 'follow-up';
      }
      this.#progressed(exchange);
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
    const key = action ?? this.#trail?.action;
    this.#trail = key === undefined ? undefined : new Trail(key);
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
    if (this.#underWay) this.#trail?.noteSettled();
    this.#underWay = false;
  }

  noteResult(): void {
    this.#trail?.noteResult();
  }

  /** A form that is sent to a new tab is this page's write, though it is that tab's request. */
  followInto(popup: NetworkLog, onClosed: (listener: () => void) => void): void {
    const trail = this.#trail;
    const follow = (exchange: Exchange): void => {
      if (exchange.type !== 'Document' || !isWrite(exchange)) return;
      this.#adopt(exchange, trail, trail === this.#trail);
      this.#release(exchange);
      popup.events.on('progressed', (progressed) => progressed === exchange && this.#progressed(exchange));
      onClosed(() => popup.abandon((open) => open === exchange));
    };
    const [first] = popup.exchanges;
    if (first) follow(first);
    else popup.events.once('started', follow);
  }

  /** For a request that cannot be seen, and may be a write. */
  holdUntil(answer: Promise<unknown>): void {
    const action = this.#trail?.action;
    if (!action) return;
    this.#writes.set(answer, action);
    this.#onWrite(action, true);
    void answer.then(() => this.#letGo(answer, action));
  }

  /** With `all`, requests that are still unanswered are named too, and again when their answer comes. URLs are not masked. */
  takeReports(all: boolean): RequestSummary[] {
    const reports: RequestSummary[] = [];
    this.window = 'closed';
    for (const [exchange, named] of this.#untold) {
      if (!isUnanswered(exchange)) this.#untold.delete(exchange);
      else if (all ? !named || isWrite(exchange) : this.#unheardOf.has(exchange)) this.#untold.set(exchange, true);
      else continue;
      this.#unheardOf.delete(exchange);
      reports.push(summarize(exchange, named && !isUnanswered(exchange)));
    }
    return reports;
  }

  #isReissued(exchange: Exchange): boolean {
    const twin = this.#background.get(signatureOf(exchange));
    return performance.now() - (twin?.endedAt ?? Number.NEGATIVE_INFINITY) < REISSUE_MS;
  }

  #isOwn(exchange: Exchange, initiator: Protocol.Network.Initiator): boolean {
    if (isFrom(initiator, BACKGROUND_FRAME)) return false;
    if (isFrom(initiator, INPUT_FRAME) || this.window === 'direct') return true;
    if (this.window === 'closed') return this.#underWay && exchange.type === 'Document';
    const signature = signatureOf(exchange);
    const polls = !isWrite(exchange) && this.own.filter(({ url }) => url === exchange.url).length > 1;
    const repeatsOnTimer =
      this.window === 'timers' &&
      (this.#background.has(signature) || this.own.some((earlier) => signatureOf(earlier) === signature));
    return !this.#isReissued(exchange) && !polls && !repeatsOnTimer;
  }

  #trailTo(exchange: Exchange, initiator: Protocol.Network.Initiator): Trail | undefined {
    if (!isWrite(exchange) || isFrom(initiator, BACKGROUND_FRAME) || this.#isReissued(exchange)) return undefined;
    const signature = signatureOf(exchange);
    if (this.#answeredTrail?.leadsTo(signature, true)) return this.#answeredTrail;
    return this.#trail?.leadsTo(signature, this.#background.has(signature)) ? this.#trail : undefined;
  }

  #started(exchange: Exchange, initiator: Protocol.Network.Initiator, previous: Exchange | undefined): void {
    if (!AWAITED.test(exchange.type) || isTelemetry(exchange)) return;
    const own = previous ? this.#untold.has(previous) || this.own.includes(previous) : this.#isOwn(exchange, initiator);
    const trail = previous ? this.#trails.get(previous) : own ? this.#trail : this.#trailTo(exchange, initiator);
    if (own || trail) {
      this.#adopt(exchange, trail, own, previous);
      return;
    }
    if (this.#background.size > MAX_REMEMBERED) this.#background.clear();
    this.#background.set(signatureOf(exchange), exchange);
  }

  #adopt(exchange: Exchange, trail: Trail | undefined, ofThisStep: boolean, previous?: Exchange): void {
    if (ofThisStep && this.own.length < MAX_REMEMBERED) this.own.push(exchange);
    if (REPORTED.test(exchange.type) && this.#untold.size < MAX_REMEMBERED) {
      const late = !this.#underWay || !ofThisStep || (previous !== undefined && this.#untold.get(previous) === true);
      this.#untold.set(exchange, late);
      if (late && isWrite(exchange)) this.#unheardOf.add(exchange);
    }
    if (!trail) return;
    if (exchange.type === 'Document' && exchange.frameId === this.#mainFrameId) trail.close();
    this.#trails.set(exchange, trail);
    if (!isWrite(exchange)) return;
    trail.noteWrite(signatureOf(exchange));
    this.#writes.set(exchange, trail.action);
    this.#onWrite(trail.action, true);
  }

  #progressed(exchange: Exchange): void {
    const trail = this.#trails.get(exchange);
    // The log keeps a request long after its end.
    if (exchange.endedAt !== undefined) this.#trails.delete(exchange);
    trail?.noteAnswer();
    this.#answeredTrail = trail ?? this.#answeredTrail;
    this.#release(exchange);
    this.#changed();
  }

  #release(exchange: Exchange): void {
    const action = this.#writes.get(exchange);
    if (!action || isUnanswered(exchange)) return;
    if (exchange.status !== undefined && exchange.status < 400) this.lastWriteAt = exchange.startedAt;
    this.#letGo(exchange, action);
  }

  #letGo(write: Exchange | Promise<unknown>, action: string): void {
    this.#writes.delete(write);
    if (![...this.#writes.values()].includes(action)) this.#onWrite(action, false);
  }
}
