// Origins as people write them: `example.com`, `https://example.com/`, `*.example.com`, `localhost:3000`, `localhost:*`.
import { BrowserError } from '../core/errors.ts';

/**
 * What a bare host stands for. Each reading errs on the safe side for its list. `exact`: that host, over HTTP or
 * HTTPS. `wide`: its subdomains too. `secure`: that host over HTTPS alone, unless it is this machine.
 */
type Reading = 'exact' | 'wide' | 'secure';

export interface OriginRule {
  /** Undefined for both HTTP and HTTPS. WebSockets go with the scheme that they start from. */
  secure: boolean | undefined;
  /** Each is a host, `*.host` or `*`. */
  hosts: string[];
  /** Undefined for any port. */
  port: number | undefined;
}

export interface Address {
  secure: boolean;
  host: string;
  port: number;
}

/** Stricter than a URL, which takes `-example.com` and `${HOST}` for hosts that no rule would ever meet. */
const WRITTEN =
  /^(?:(https?|wss?|\*):\/\/|\/\/)?(\*?\.)?(\[[\da-f:.]+\]|[\p{L}\p{N}_][\p{L}\p{N}\p{M}_.。-]*|\*)(?::(\d+|\*))?(?:\/\*{0,2})?$/iu;
const THIS_MACHINE = /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/;
const NUMERIC = /^([\d.]+|\[.*\])$/;

export const defaultPort = (secure: boolean): number => (secure ? 443 : 80);
const withoutRootDot = (host: string): string => host.replace(/\.+$/, '');

/** Undefined for a URL that names no server. A blob has the address of the document that made it. */
export function addressOf(url: string): Address | undefined {
  const inner = url.replace(/^(blob|filesystem):/i, '');
  if (!URL.canParse(inner)) return undefined;
  const { protocol, hostname, port } = new URL(inner);
  if (!/^(https?|wss?):$/.test(protocol)) return undefined;
  const secure = protocol === 'https:' || protocol === 'wss:';
  return { secure, host: withoutRootDot(hostname), port: port ? Number(port) : defaultPort(secure) };
}

function parseRule(written: string, key: string, reading: Reading): OriginRule {
  const [, scheme = '*', wildcard, name = '', port] = WRITTEN.exec(written.replace(/^["'<“‘]|["'>”’]$/g, '')) ?? [];
  const host = name === '*' ? name : addressOf(`http://${name}`)?.host;
  if (!host || Number(port) > 65_535 || (wildcard && (host === '*' || NUMERIC.test(host)))) {
    throw new BrowserError(
      'INVALID_CONFIG',
      `${key} has ${JSON.stringify(written.replace(/[^/]*@/, '…@'))}, which is not an origin. Write it with no path, like https://example.com, *.example.com or localhost:3000.`,
    );
  }
  const bare = scheme === '*';
  const httpsOnly = reading === 'secure' && !THIS_MACHINE.test(host) ? true : undefined;
  const secure = bare ? httpsOnly : /^(https|wss)$/i.test(scheme);
  const wide = reading === 'wide' && (bare || wildcard) && host !== '*' && !NUMERIC.test(host);
  const implied = secure === undefined ? undefined : defaultPort(secure);
  return {
    secure,
    hosts: wide ? [host, `*.${host}`] : [wildcard ? `*.${host}` : host],
    port: port === '*' ? undefined : port ? Number(port) : implied,
  };
}

/** `key` names the setting in an error. */
export function parseOrigins(patterns: string[], key: string, reading: Reading): OriginRule[] {
  return patterns
    .flatMap((pattern) => pattern.split(/[\s;；、]+/))
    .filter(Boolean)
    .map((written) => parseRule(written, key, reading));
}

export function covers(rules: OriginRule[], { secure, host, port }: Address): boolean {
  return rules.some(
    (rule) =>
      (rule.secure ?? secure) === secure &&
      (rule.port ?? port) === port &&
      rule.hosts.some((name) => (name.startsWith('*') ? host.endsWith(name.slice(1)) : host === name)),
  );
}

/** Tells whether a URL belongs to one of the origins. */
export function originMatcher(patterns: string[], key: string, reading: Reading = 'exact'): (url: string) => boolean {
  const rules = parseOrigins(patterns, key, reading);
  return (url) => {
    const address = rules.length > 0 ? addressOf(url) : undefined;
    return address !== undefined && covers(rules, address);
  };
}
