// What our HTTP servers and clients have in common.
import type { AddressInfo } from 'node:net';

export const isLoopback = ({ hostname }: URL): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

export function portOf(server: { address(): AddressInfo | string | null }): number {
  const address = server.address();
  if (address && typeof address === 'object') return address.port;
  throw new Error('The server listens on no port.');
}

/** Undefined as soon as the body is over the limit. The rest of it is left unread. */
export async function readBody(
  body: AsyncIterable<Buffer>,
  maxBytes: number,
): Promise<Buffer<ArrayBuffer> | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
