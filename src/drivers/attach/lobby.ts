import { once } from 'node:events';
import { createServer } from 'node:http';
import { z } from 'zod';

/** Serves an empty page while `work` runs. The sidebar opens no tab at `about:blank`. */
export async function withLobby<T>(work: (url: string) => Promise<T>): Promise<T> {
  const server = createServer((_, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end('<!doctype html><link rel="icon" href="data:,">'),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    return await work(`http://127.0.0.1:${z.object({ port: z.number() }).parse(server.address()).port}/`);
  } finally {
    server.close();
    server.closeAllConnections();
  }
}
