import { request } from '../api.ts';

const HEAD_BYTES = 8;

export interface PageAddress {
  sessionId: string;
  pageId: string;
}

export interface Frame {
  jpeg: Blob;
  /** The viewport that it shows, in CSS pixels. */
  width: number;
  height: number;
}

/** The last whole frame in these bytes, and the bytes after it. */
function takeNewest(bytes: Uint8Array<ArrayBuffer>): { frame?: Frame; rest: Uint8Array<ArrayBuffer> } {
  let frame: Frame | undefined;
  let rest = bytes;
  while (rest.length >= HEAD_BYTES) {
    const head = new DataView(rest.buffer, rest.byteOffset, HEAD_BYTES);
    const end = HEAD_BYTES + head.getUint32(0);
    if (rest.length < end) break;
    const jpeg = new Blob([rest.subarray(HEAD_BYTES, end)], { type: 'image/jpeg' });
    frame = { jpeg, width: head.getUint16(4), height: head.getUint16(6) };
    rest = rest.subarray(end);
  }
  return { frame, rest };
}

/** Reads a page's frames until the stream ends. Those that arrive during a `draw` are dropped, but for the newest. */
export async function readFrames(
  address: PageAddress,
  signal: AbortSignal,
  draw: (frame: Frame) => Promise<void>,
): Promise<void> {
  const reader = (await request('frames', address, signal)).body?.getReader();
  let unread = new Uint8Array();
  let waiting: Frame | undefined;
  let drawing = false;

  async function drawAll(): Promise<void> {
    drawing = true;
    while (waiting && !signal.aborted) {
      const frame = waiting;
      waiting = undefined;
      await draw(frame).catch(() => {});
    }
    drawing = false;
  }

  for (;;) {
    const chunk = (await reader?.read())?.value;
    if (!chunk) return;
    const bytes = new Uint8Array(unread.length + chunk.length);
    bytes.set(unread);
    bytes.set(chunk, unread.length);
    const { frame, rest } = takeNewest(bytes);
    unread = rest;
    waiting = frame ?? waiting;
    if (!drawing) void drawAll();
  }
}
