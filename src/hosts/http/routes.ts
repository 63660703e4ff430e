// The routes of the dsb protocol, for a request whose token has been checked.

import { randomInt } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { basename, extname } from 'node:path';
import { z } from 'zod';
import { toFailure } from '../../actors/dsb/built-in/failures.ts';
import { sha256 } from '../../actors/dsb/built-in/files.ts';
import { flag, parseParams } from '../../actors/dsb/built-in/method.ts';
import type { BuiltInService } from '../../actors/dsb/built-in/service.ts';
import { ignore } from '../../core/async.ts';
import type { Caller } from '../../core/caller.ts';
import type { Config } from '../../core/config.ts';
import { BrowserError } from '../../core/errors.ts';
import { readBody } from '../../core/http.ts';
import { INFO_ROUTES } from '../../drivers/service/contract.ts';
import { type Envelope, failure, isObject, isTooDeep, objectOf, success } from '../../drivers/service/envelope.ts';

/** Room for the rest of a command beside a file in base64, and for the longest text. */
const SPARE_BYTES = 4 * 1024 * 1024;
const MEDIA_TYPES = new Map([
  ['.png', 'image/png'],
  ['.jpeg', 'image/jpeg'],
  ['.pdf', 'application/pdf'],
  ['.txt', 'text/plain; charset=utf-8'],
]);

export interface Reply {
  status: number;
  type: string;
  body: string | Buffer;
}

const json = (envelope: Envelope, status = 200): Reply => ({
  status,
  type: 'application/json; charset=utf-8',
  body: JSON.stringify(envelope),
});

export const refusal = (status: number, msg: string): Reply => json(failure(msg, {}), status);

/** Undefined when it is too large. Node discards what is left unread, so that the client can take the refusal. */
async function bodyOf(request: IncomingMessage, maxBytes: number): Promise<Buffer<ArrayBuffer> | undefined> {
  if (Number(request.headers['content-length']) > maxBytes) return undefined;
  const body = await readBody(request.iterator({ destroyOnReturn: false }), maxBytes);
  request.resume();
  return body;
}

const requestShape = {
  id: z
    .union([z.int(), z.string().regex(/^-?\d{1,19}$/)], 'must be a whole number, quoted if it is over 2^53')
    .transform(String)
    .optional(),
  method: z.string().min(1),
  params: z.record(z.string(), z.unknown()).optional(),
  responseMode: z.string().optional(),
  diagnostics: flag.default(false),
};

function parseJson(body: Buffer): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(body));
  } catch {
    return undefined;
  }
}

async function command(body: Buffer, service: BuiltInService, caller: Caller): Promise<Envelope> {
  const request = parseJson(body);
  if (!isObject(request) || isTooDeep(request))
    throw new BrowserError('INVALID_INPUT', 'The body must be a JSON object: {id, method, params}.');
  const { id = `${randomInt(1, 2 ** 48)}`, method, responseMode, diagnostics } = parseParams(requestShape, request);
  return service.send(
    { id, method, params: objectOf(request.params) },
    caller,
    responseMode !== 'compact' || diagnostics,
  );
}

async function stage(
  body: Buffer<ArrayBuffer>,
  type: string,
  named: string | null,
  service: BuiltInService,
): Promise<Envelope> {
  const multipart = /^multipart\/form-data/i.test(type);
  const form = multipart
    ? await new Response(body, { headers: { 'content-type': type } }).formData().catch(ignore)
    : undefined;
  const part = form?.get('file');
  const file = part instanceof File ? part : undefined;
  const filename = named || file?.name;
  if (!filename || (multipart && !file))
    throw new BrowserError('INVALID_INPUT', 'Send the bytes with ?filename=, or as the multipart field "file".');
  const content = file ? Buffer.from(await file.arrayBuffer()) : body;
  const path = await service.files.stage(filename, content);
  return success({
    filename: basename(path),
    path,
    relativePath: path,
    size: content.length,
    sha256: sha256(content),
    existed: false,
  });
}

export async function answer(
  request: IncomingMessage,
  service: BuiltInService,
  config: Config,
  caller: Caller,
): Promise<Reply> {
  const [path = '', query] = (request.url ?? '').split(/\?(.*)/s);
  if (request.method === 'GET') {
    const info = INFO_ROUTES.find((route) => path === `/playwright/${route}`);
    if (info) return json(await service.info(info));
    const saved = service.files.savedAt(path);
    const body = saved && (await readFile(saved).catch(ignore));
    if (body) return { status: 200, type: MEDIA_TYPES.get(extname(path)) ?? 'application/octet-stream', body };
  }
  if (request.method !== 'POST' || (path !== '/playwright/command' && path !== '/playwright/upload')) {
    return refusal(404, 'There is nothing at this address.');
  }
  const maxBytes = Math.ceil((config.maxUploadBytes * 4) / 3) + SPARE_BYTES;
  const body = await bodyOf(request, maxBytes);
  if (!body) return refusal(413, `A request may have ${maxBytes} bytes. Raise maxUploadBytes for more.`);
  const reply =
    path === '/playwright/command'
      ? command(body, service, caller)
      : stage(body, request.headers['content-type'] ?? '', new URLSearchParams(query).get('filename'), service);
  return json(await reply.catch((error: unknown) => toFailure(error)));
}
