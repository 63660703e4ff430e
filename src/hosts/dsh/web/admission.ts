// DSH checks only requests for /api. These are the same rules, for our routes.
import type { IncomingMessage } from 'node:http';

/** DSH's `connection` service, as far as it decides who may call. */
export interface Gate {
  /** Present where DSH has a login: the Host, Origin and cookie checks in one. */
  requestRejection?(request: IncomingMessage): number | undefined;
  /** `host` or `host:port` entries from `--trusted-host`, and the LAN addresses served. */
  trustedHosts?: readonly string[];
}

const LOOPBACK = /^(localhost|\[::1\]|127(\.\d{1,3}){3})$/;

const urlOf = (text: string): URL | undefined => (URL.canParse(text) ? new URL(text) : undefined);

function isListed(host: URL, entry: string): boolean {
  const listed = urlOf(`http://${entry}`);
  return /:\d+$/.test(entry) ? listed?.host === host.host : listed?.hostname === host.hostname;
}

/** The status with which to refuse a request, if it must be refused. */
export function rejectionOf(request: IncomingMessage, gate: Gate): number | undefined {
  if (gate.requestRejection) return gate.requestRejection(request);
  const { host: authority = '', origin, 'sec-fetch-site': site } = request.headers;
  const host = urlOf(`http://${authority}`);
  if (!host || site === 'cross-site') return 403;
  if (!LOOPBACK.test(host.hostname) && !gate.trustedHosts?.some((entry) => isListed(host, entry))) return 403;
  return origin === undefined || urlOf(origin)?.host === host.host ? undefined : 403;
}
