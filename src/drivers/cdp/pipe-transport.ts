import type { Readable, Writable } from 'node:stream';
import { ignore } from '../../core/async.ts';
import type { Transport } from './connection.ts';

/** With many pages at work, one read holds hundreds of messages. The host's event loop gets a turn between batches. */
const MESSAGES_PER_TURN = 8;

/** `--remote-debugging-pipe`: JSON messages, each ended by a NUL. The browser exits when the pipe closes. */
export function pipeTransport(toBrowser: Writable, fromBrowser: Readable): Transport {
  toBrowser.on('error', ignore);
  fromBrowser.on('error', ignore);
  return {
    send(message) {
      // Commands sent in one turn, such as the events of a click, reach the browser in one write.
      if (toBrowser.writableCorked === 0) {
        toBrowser.cork();
        queueMicrotask(() => toBrowser.uncork());
      }
      toBrowser.write(`${message}\0`);
    },
    close() {
      toBrowser.destroy();
      fromBrowser.destroy();
    },
    listen(onMessage, onClose) {
      let partial = '';
      let backlog: string[] = [];
      const deliver = (count: number): void => {
        for (const message of backlog.splice(0, count)) onMessage(message);
        if (backlog.length === 0) return void fromBrowser.resume();
        fromBrowser.pause();
        setImmediate(deliver, count);
      };
      fromBrowser.setEncoding('utf8').on('close', () => {
        deliver(backlog.length);
        onClose();
      });
      fromBrowser.on('data', (chunk: string) => {
        backlog = chunk.split('\0');
        backlog[0] = partial + backlog[0];
        partial = backlog.pop() ?? '';
        deliver(MESSAGES_PER_TURN);
      });
    },
  };
}
