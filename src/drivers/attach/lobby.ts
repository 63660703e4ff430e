import { once } from 'node:events';
import { createServer } from 'node:http';
import { portOf } from '../../core/http.ts';

/** Serves an empty page while `work` runs. The sidebar opens no tab at `about:blank`. */
export async function withLobby<T>(work: (url: string) => Promise<T>): Promise<T> {
  const server = createServer((_, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end('<!doctype html><link rel="icon" href="data:,">'),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    return await work(`http://127.0.0.1:${portOf(server)}/`);
  } finally {
    server.close();
    server.closeAllConnections();
  }
}
