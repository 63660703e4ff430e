import { createHash } from 'node:crypto';

const STATELY = 'https://stately.ai';

// The stream opens only once the frame listens, so its first events, which introduce the actors, are not lost.
const SCRIPT = `let stream;
addEventListener('message', ({ origin, source, data }) => {
  if (origin !== '${STATELY}' || source !== frames[0] || data?.type !== '@statelyai.connected') return;
  stream?.close();
  stream = new EventSource('events');
  stream.onmessage = (message) => source.postMessage(JSON.parse(message.data), origin);
});`;

/** Frames Stately's hosted inspector and hands it our events. The frame never learns the token in our address. */
export const RELAY_PAGE = {
  headers: {
    'content-type': 'text/html; charset=utf-8',
    'referrer-policy': 'no-referrer',
    'content-security-policy': [
      "default-src 'none'",
      `script-src 'sha256-${createHash('sha256').update(SCRIPT).digest('base64')}'`,
      "style-src 'unsafe-inline'",
      "connect-src 'self'",
      `frame-src ${STATELY}`,
      "frame-ancestors 'none'",
    ].join('; '),
  },
  body: `<!doctype html><title>Browser actors</title><script>${SCRIPT}</script>
<iframe title="Stately inspector" src="${STATELY}/inspect" style="position:fixed;inset:0;width:100%;height:100%;border:0"></iframe>`,
};
