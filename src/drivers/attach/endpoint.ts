// Finds a browser's debugging endpoint, and says what is wrong when there is none.

import { once } from 'node:events';
import { readFile, stat } from 'node:fs/promises';
import { connect } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { ignore } from '../../core/async.ts';
import type { Config } from '../../core/config.ts';
import { codeOf } from '../../core/errors.ts';
import { below, parseEndpoint, requestJson, shownEndpoint } from './http.ts';
import { desktopPortFile, givenPortFile, PORT_FILE, parsePortFile } from './port-file.ts';

const PROBE_MS = 2500;
const START_DESKTOP =
  'Quit DSH Desktop fully, its tray icon too, and start it with --remote-debugging-port=0 (see docs/desktop.md).';
const START_BROWSER = 'Start the browser with --remote-debugging-port and a --user-data-dir of its own.';

export type Diagnosis = 'serving' | 'absent' | 'stale' | 'no-record';

/** What may be shown of an endpoint. */
export type EndpointReport = {
  url: string | null;
  port: number | null;
  file: string | null;
  diagnosis: Diagnosis;
  /** What is wrong, and what to do about it. */
  remedy?: string;
};

export interface Endpoint {
  report: EndpointReport;
  /** Set while it is serving. */
  socketUrl?: URL;
  /** It was found through DSH Desktop's own record. */
  isDesktop: boolean;
}

const versionReply = z.object({ webSocketDebuggerUrl: z.url() });

/** Resolves to the browser's socket, `absent` when nothing listens, or `stale` when something else does. */
export async function probe(base: URL): Promise<URL | 'absent' | 'stale'> {
  // The time limit is for the endpoint, not for loading the client.
  await import('undici');
  try {
    const version = base.pathname.endsWith('/json/version') ? base : below(base, 'json/version');
    const reply = versionReply.parse(await requestJson('GET', version, AbortSignal.timeout(PROBE_MS)));
    // Behind a tunnel or in a container, a browser names an address that only it can reach.
    const named = new URL(reply.webSocketDebuggerUrl);
    const socket = new URL(base.href.replace(/^http/, 'ws'));
    socket.pathname = named.pathname;
    socket.search = named.search || base.search;
    return socket;
  } catch (error) {
    const code = String(codeOf(error));
    return /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH)$/.test(code) ? 'absent' : 'stale';
  }
}

/** A socket's address gets no request: a hosted browser may start, and charge for, a session at the first one. */
async function knock(url: URL): Promise<URL | 'absent'> {
  const socket = connect(
    Number(url.port || (url.protocol === 'wss:' ? 443 : 80)),
    url.hostname.replace(/^\[|\]$/g, ''),
  );
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(PROBE_MS) });
    return url;
  } catch {
    return 'absent';
  } finally {
    socket.on('error', ignore).destroy();
  }
}

async function atUrl(written: string): Promise<Endpoint> {
  const url = parseEndpoint(written, 'cdpUrl');
  const shown = shownEndpoint(url);
  const place = { url: shown, port: Number(url.port) || null, file: null };
  const found = url.protocol.startsWith('ws') ? await knock(url) : await probe(url);
  if (found instanceof URL) return { report: { ...place, diagnosis: 'serving' }, socketUrl: found, isDesktop: false };
  const remedy =
    found === 'absent'
      ? `Nothing listens at ${shown}. ${START_BROWSER}`
      : `${shown} does not answer as a browser. End the program that holds the port, or correct cdpUrl: Chrome answers to an IP address or localhost, and to no other name.`;
  return { report: { ...place, diagnosis: found, remedy }, isDesktop: false };
}

async function portFileOf(written: string): Promise<string> {
  const path = givenPortFile(written, process.platform, process.env, homedir());
  return (await stat(path).catch(ignore))?.isDirectory() ? join(path, PORT_FILE) : path;
}

async function inPortFile(file: string, isDesktop: boolean): Promise<Endpoint> {
  const start = isDesktop ? START_DESKTOP : START_BROWSER;
  const record = parsePortFile(await readFile(file, 'utf8').catch(() => ''));
  if (!record) {
    const remedy = `No debugging port is recorded in ${file}. ${start} If its data folder is elsewhere, set cdpPortFile.`;
    return { report: { url: null, port: null, file, diagnosis: 'no-record', remedy }, isDesktop };
  }
  const { port, browserPath } = record;
  const place = { url: `http://127.0.0.1:${port}`, port, file };
  const found = await probe(new URL(place.url));
  if (found instanceof URL && (browserPath ?? found.pathname) === found.pathname)
    return { report: { ...place, diagnosis: 'serving' }, socketUrl: found, isDesktop };
  const problem =
    found === 'absent'
      ? `${file} names port ${port}, but nothing listens there: the record is from an earlier run.`
      : found === 'stale'
        ? `Port ${port} is held, but no browser answers on it. End the process that holds it, often a helper left by an earlier run.`
        : `Port ${port} now belongs to another browser than the one that wrote ${file}.`;
  const diagnosis = found === 'absent' ? found : 'stale';
  return { report: { ...place, diagnosis, remedy: `${problem} ${start}` }, isDesktop };
}

export async function findEndpoint({ cdpUrl, cdpPortFile }: Pick<Config, 'cdpUrl' | 'cdpPortFile'>): Promise<Endpoint> {
  if (cdpUrl) return atUrl(cdpUrl);
  if (cdpPortFile && cdpPortFile !== 'auto') return inPortFile(await portFileOf(cdpPortFile), false);
  return inPortFile(desktopPortFile(process.platform, process.env, homedir()), true);
}
