// Stately's own server listens on every interface without a check, and its sanitizers let payloads through.

import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import { createInspector, type StatelyInspectionEvent } from '@statelyai/inspect';
import type { Change, Inspection } from '../../actors/inspection.ts';
import { portOf } from '../../core/http.ts';
import { RELAY_PAGE } from './relay-page.ts';

/** A viewer that falls this far behind is cut off. Its page reconnects and starts from the present. */
const MAX_BACKLOG_BYTES = 4 * 1024 * 1024;

const byName = (_key: string, value: unknown): unknown => (typeof value === 'function' ? { type: value.name } : value);

/** Turns changes into Stately's events, introducing each actor before its first one. */
function toStately(send: (event: StatelyInspectionEvent) => void): (change: Change) => void {
  const known = new Set<string>();
  return ({ key, id, parentKey, definition, event, value, status }) => {
    const snapshot = { status, value, context: {} };
    // Given a key in place of an actor, the library leaves these out of its introduction.
    const introduced = (made: StatelyInspectionEvent): StatelyInspectionEvent =>
      made.type === '@xstate.actor'
        ? { ...made, name: id, parentId: parentKey, definition: JSON.stringify(definition, byName) }
        : made;
    const inspector = createInspector({ send }, { serialize: introduced });
    if (!known.has(key)) inspector.actor(key, snapshot);
    inspector.event(key, event);
    inspector.snapshot(key, snapshot, { event: { type: event } });
    if (status === 'active') known.add(key);
    else known.delete(key);
  };
}

function stream(inspection: Inspection, response: ServerResponse): void {
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  const send = (event: StatelyInspectionEvent): void => {
    if (response.writableLength > MAX_BACKLOG_BYTES) response.destroy();
    else response.write(`data: ${JSON.stringify(event)}\n\n`);
  };
  response.on('close', inspection.subscribe(toStately(send)));
}

export async function serveInspector(inspection: Inspection): Promise<{ url: string; close(): void }> {
  const token = Buffer.from(randomBytes(24).toString('base64url'));
  let host = '';
  const server = createServer((request, response) => {
    const [, given = '', resource] = (request.url ?? '').split('/');
    const offered = Buffer.from(given);
    const hasToken = offered.length === token.length && timingSafeEqual(offered, token);
    response.setHeader('cache-control', 'no-store');
    if (!hasToken || request.headers.host !== host) response.writeHead(403).end('Use the address in the log.');
    else if (resource === 'events') stream(inspection, response);
    else if (resource === '') response.writeHead(200, RELAY_PAGE.headers).end(RELAY_PAGE.body);
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  host = `127.0.0.1:${portOf(server)}`;
  return {
    url: `http://${host}/${token}/`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
