import { abortable, ignore } from '../../core/async.ts';
import { BrowserError } from '../../core/errors.ts';
import { CdpConnection } from '../cdp/connection.ts';
import { shownEndpoint, withoutCredentials } from './http.ts';

/** As much as Chromium will send. One message over undici's own limit, half of this, would end every page's link. */
const MAX_MESSAGE_BYTES = 256 * 1024 * 1024;

export async function connectSocket(address: URL, signal: AbortSignal): Promise<CdpConnection> {
  const { Agent, WebSocket } = await import('undici');
  const { url, headers } = withoutCredentials(address);
  const dispatcher = new Agent({ webSocket: { maxPayloadSize: MAX_MESSAGE_BYTES } });
  const socket = new WebSocket(url, { headers, dispatcher });
  const opened = new Promise((resolve, reject) => {
    socket.addEventListener('open', resolve);
    socket.addEventListener('error', reject);
  });
  try {
    await abortable(opened, signal);
  } catch (cause) {
    socket.close();
    await dispatcher.destroy();
    throw new BrowserError(
      'BROWSER_UNAVAILABLE',
      `The browser at ${shownEndpoint(url)} did not accept a connection. Check that it runs, and that the address is current: a ws:// one changes at every start.`,
      { cause },
    );
  }
  dispatcher.close().catch(ignore);
  return new CdpConnection({
    send: (message) => socket.send(message),
    close: () => socket.close(),
    listen(onMessage, onClose) {
      socket.addEventListener('message', ({ data }) => onMessage(String(data)));
      socket.addEventListener('close', onClose);
    },
  });
}
