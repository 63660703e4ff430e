import type { Readable, Writable } from 'node:stream';
import { ignore } from '../../core/async.ts';
import { ownTurn } from '../../core/turns.ts';
import type { Transport } from './connection.ts';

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
      fromBrowser.setEncoding('utf8').on('close', onClose);
      fromBrowser.on('data', (chunk: string) => {
        const messages = chunk.split('\0');
        messages[0] = partial + messages[0];
        partial = messages.pop() ?? '';
        for (const message of messages) onMessage(message);
        // No more is read until these have had their turns.
        fromBrowser.pause();
        void ownTurn().then(() => fromBrowser.resume());
      });
    },
  };
}
