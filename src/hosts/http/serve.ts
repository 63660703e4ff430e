// The built-in dsb service over HTTP.

import { createHash, randomBytes, randomUUID, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { BuiltInService } from '../../actors/dsb/built-in/service.ts';
import { Runtime } from '../../actors/runtime.ts';
import type { Session } from '../../actors/session.ts';
import { ignore } from '../../core/async.ts';
import type { Config } from '../../core/config.ts';
import { BrowserError, messageOf } from '../../core/errors.ts';
import { portOf } from '../../core/http.ts';
import { READ_ONLY_HEADER } from '../../drivers/service/contract.ts';
import { answer, type Reply, refusal } from './routes.ts';

const DEFAULT_PORT = 10049;

export interface Served {
  url: string;
  token: string;
  runtime: Runtime;
  close(): Promise<void>;
}

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Each task is a session of its own, so that no task sees the pages of another. */
function serviceFor(runtime: Runtime, workspace: string): BuiltInService {
  const identities = new WeakMap<Session, object>();
  return new BuiltInService(runtime, {
    open() {
      const identity = {};
      const session = runtime.session(identity, { sessionId: randomUUID(), workspace });
      identities.set(session, identity);
      return session;
    },
    close: (session) => runtime.endSession(identities.get(session) ?? session),
  });
}

export async function serve(
  config: Config,
  options: { port?: number; host?: string; workspace?: string } = {},
): Promise<Served> {
  const { port = DEFAULT_PORT, workspace = process.cwd() } = options;
  // Node takes an empty host, such as an unset shell variable, for every interface.
  const host = options.host || '127.0.0.1';
  const token = config.token || randomBytes(24).toString('base64url');
  const runtime = new Runtime(config);
  const service = serviceFor(runtime, workspace);

  async function replyTo(request: IncomingMessage, signal: AbortSignal): Promise<Reply> {
    const given = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1] ?? '';
    if (!timingSafeEqual(digest(given), digest(token)))
      return refusal(401, 'Send the token as Authorization: Bearer TOKEN.');
    return answer(request, service, config, {
      signal,
      workspace,
      readOnly: request.headers[READ_ONLY_HEADER] === 'true',
    });
  }

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    // What has not been sent to the page when the client leaves is not sent at all.
    const left = new AbortController();
    response.on('close', () => left.abort());
    const { status, type, body } = await replyTo(request, left.signal).catch((error: unknown) =>
      refusal(500, messageOf(error)),
    );
    response.writeHead(status, {
      'content-type': type,
      'content-length': Buffer.byteLength(body),
      'cache-control': 'no-store',
      'x-content-type-options': 'nosniff',
      'content-security-policy': 'sandbox',
      ...(status === 401 && { 'www-authenticate': 'Bearer' }),
    });
    response.end(body);
  }

  const server = createServer((request, response) => void handle(request, response).catch(() => response.destroy()));
  await once(server.listen(port, host), 'listening').catch((cause: unknown) => {
    throw new BrowserError(
      'SERVICE_UNAVAILABLE',
      `Cannot listen on ${host}:${port} (${messageOf(cause)}). Choose another with --port or --host.`,
      { cause },
    );
  });
  server.on('error', ignore);
  const url = `http://${host.includes(':') ? `[${host}]` : host}:${portOf(server)}`;
  runtime.rules.network.forbid(url, 'the dsb service');
  return {
    url,
    token,
    runtime,
    async close() {
      server.close();
      server.closeAllConnections();
      await service.dispose();
      await runtime.dispose();
    },
  };
}
