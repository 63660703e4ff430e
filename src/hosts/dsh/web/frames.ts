// The live view's stream. Each frame is its JPEG's length (4 bytes), the viewport's width and height (2 each), then
// the JPEG.
import { abortable, ignore } from '../../../core/async.ts';
import type { CdpSession } from '../../../drivers/cdp/connection.ts';
import { type LiveFrame, watchFrames } from '../../../drivers/cdp/live/screencast.ts';
import type { Exchange } from './router.ts';

function encode({ data, width, height }: LiveFrame): Buffer {
  const jpeg = Buffer.from(data, 'base64');
  const head = Buffer.alloc(8);
  head.writeUInt32BE(jpeg.length, 0);
  head.writeUInt16BE(width, 4);
  head.writeUInt16BE(height, 6);
  return Buffer.concat([head, jpeg]);
}

/** Resolves when the viewer or the tab has gone. One frame is in flight at most, and only the newest waits for it. */
export async function streamFrames(tab: CdpSession, { response, signal }: Exchange): Promise<void> {
  let waiting: LiveFrame | undefined;
  let busy = false;

  function sendNewest(): void {
    busy = waiting !== undefined;
    if (!waiting || response.writableEnded) return;
    response.write(encode(waiting), sendNewest);
    waiting = undefined;
  }

  response.writeHead(200, {
    'content-type': 'application/octet-stream',
    'cache-control': 'no-store, no-transform',
    'x-accel-buffering': 'no',
    'x-content-type-options': 'nosniff',
  });
  response.flushHeaders();
  const unwatch = watchFrames(tab, (frame) => {
    waiting = frame;
    if (!busy) sendNewest();
  });
  await abortable(new Promise<void>((resolve) => tab.onEnd(resolve)), signal).catch(ignore);
  unwatch();
}
