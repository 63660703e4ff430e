import { ignore } from '../../../core/async.ts';
import { onceActive } from '../active-page.ts';
import type { CdpSession } from '../connection.ts';

const FORMAT = { format: 'jpeg', quality: 75, maxWidth: 1920, maxHeight: 1920 } as const;
/** Chromium skips frames while this many are unacknowledged, and the one that it skips may be the last. */
const FRAMES_IN_FLIGHT = 3;
/** Acknowledgements are paced, so that the browser does not encode 60 frames a second. */
const FRAME_GAP_MS = 30;
const QUIET_MS = 120;

export interface LiveFrame {
  /** A JPEG in base64. It is decoded only if it is sent. */
  data: string;
  /** The viewport that it shows, in CSS pixels. */
  width: number;
  height: number;
}

type Viewer = (frame: LiveFrame) => void;

/** A tab's frames. The browser makes them only while there is a viewer. */
class Screencast {
  readonly #session: CdpSession;
  readonly #viewers = new Set<Viewer>();
  #latest: LiveFrame | undefined;
  #framesSinceStart = 0;
  #capturedAt = 0;
  #acknowledgedAt = 0;
  #quiet: NodeJS.Timeout | undefined;

  constructor(session: CdpSession) {
    this.#session = session;
    session.on('Page.screencastFrame', ({ data, metadata, sessionId }) => {
      this.#acknowledge(sessionId);
      this.#awaitRest();
      // Frames are encoded side by side, so on a busy machine an older one can arrive last.
      const { timestamp = this.#capturedAt } = metadata;
      if (timestamp < this.#capturedAt) return;
      this.#capturedAt = timestamp;
      this.#show({ data, width: Math.round(metadata.deviceWidth), height: Math.round(metadata.deviceHeight) });
    });
  }

  watch(viewer: Viewer): () => void {
    this.#viewers.add(viewer);
    if (this.#viewers.size === 1) this.#start();
    else if (this.#latest) viewer(this.#latest);
    return () => {
      if (this.#viewers.delete(viewer) && this.#viewers.size === 0) this.#stop();
    };
  }

  #acknowledge(sessionId: number): void {
    const now = performance.now();
    this.#acknowledgedAt = Math.min(Math.max(now, this.#acknowledgedAt + FRAME_GAP_MS), now + QUIET_MS);
    const send = (): void => void this.#session.send('Page.screencastFrameAck', { sessionId }).catch(ignore);
    setTimeout(send, this.#acknowledgedAt - now).unref();
  }

  #show(frame: LiveFrame): void {
    if (this.#viewers.size === 0) return;
    this.#latest = frame;
    for (const viewer of this.#viewers) viewer(frame);
  }

  #awaitRest(): void {
    if (this.#viewers.size === 0) return;
    this.#framesSinceStart++;
    clearTimeout(this.#quiet);
    this.#quiet = setTimeout(() => this.#showRestingState(), QUIET_MS).unref();
  }

  /** Starting always yields a frame of the page as it is. */
  #showRestingState(): void {
    if (this.#framesSinceStart < FRAMES_IN_FLIGHT) return;
    this.#session.send('Page.stopScreencast').catch(ignore);
    this.#start();
  }

  #start(): void {
    this.#framesSinceStart = 0;
    // The clock may have been set back.
    this.#capturedAt = 0;
    onceActive(async () => {
      if (this.#viewers.size > 0) await this.#session.send('Page.startScreencast', FORMAT);
    }).catch(ignore);
  }

  #stop(): void {
    clearTimeout(this.#quiet);
    this.#latest = undefined;
    this.#session.send('Page.stopScreencast').catch(ignore);
  }
}

const screencasts = new WeakMap<CdpSession, Screencast>();

/** Calls `viewer` with each frame of the tab, until the returned function is called. */
export function watchFrames(session: CdpSession, viewer: Viewer): () => void {
  const screencast = screencasts.get(session) ?? new Screencast(session);
  screencasts.set(session, screencast);
  return screencast.watch(viewer);
}
