// DSH checks only requests for /api. These are the same rules, for our routes.

import type { IncomingMessage } from 'node:http';
import { isLoopback } from '../../../core/http.ts';

/** DSH's `connection` service, as far as it decides who may call. */
export interface Gate {
  /** Present where DSH has a login: the Host, Origin and cookie checks in one. */
  requestRejection?(request: IncomingMessage): number | undefined;
  /** `host` or `host:port` entries from `--trusted-host`, and the LAN addresses served. */
  trustedHosts?: readonly string[];
}

function isListed(host: URL, entry: string): boolean {
  const listed = URL.parse(`http://${entry}`);
  return /:\d+$/.test(entry) ? listed?.host === host.host : listed?.hostname === host.hostname;
}

/** The status with which to refuse a request, if it must be refused. */
export function rejectionOf(request: IncomingMessage, gate: Gate): number | undefined {
  if (gate.requestRejection) return gate.requestRejection(request);
  const { host: authority = '', origin, 'sec-fetch-site': site } = request.headers;
  const host = URL.parse(`http://${authority}`);
  if (!host || site === 'cross-site') return 403;
  if (!isLoopback(host) && !gate.trustedHosts?.some((entry) => isListed(host, entry))) return 403;
  return origin === undefined || URL.parse(origin)?.host === host.host ? undefined : 403;
}
