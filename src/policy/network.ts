import type { Config } from '../core/config.ts';
import { BrowserError } from '../core/errors.ts';
import { clip } from '../core/text.ts';
import { isLinkLocal, isThisMachine, METADATA_HOSTS, ownHosts } from './addresses.ts';
import { type Address, addressOf, covers, defaultPort, type OriginRule, parseOrigins } from './origins.ts';

/** Which addresses pages may reach. */
export class NetworkPolicy {
  /** Empty when every origin is allowed. */
  readonly allowed: OriginRule[];
  readonly #blocked: OriginRule[];
  readonly #servers = new Map<string, Address & { local: boolean; what: string }>();
  readonly #listeners = new Set<() => void>();

  constructor(config: Pick<Config, 'allowedOrigins' | 'blockedOrigins' | 'launchArgs'>) {
    this.allowed = parseOrigins(config.allowedOrigins, 'allowedOrigins', 'exact');
    this.#blocked = parseOrigins(config.blockedOrigins, 'blockedOrigins', 'wide');
    const port = /--remote-debugging-port=(\d+)/.exec(config.launchArgs.join(' '))?.[1];
    if (port) this.forbid(`http://127.0.0.1:${port}`, "the browser's debugging port");
  }

  get hasLists(): boolean {
    return this.allowed.length + this.#blocked.length > 0;
  }

  /** Wildcards that match every URL that may be refused. Other requests need not be looked at. */
  get suspectUrls(): string[] {
    if (this.allowed.length > 0) return ['*'];
    const hosts = [...METADATA_HOSTS, '169.254.', '[', '*@', ...this.#blocked.flatMap((rule) => rule.hosts)];
    const servers = [...this.#servers.values()].map(({ port }) =>
      port === defaultPort(true) ? 'https://*' : port === defaultPort(false) ? 'http://*' : `*:${port}/*`,
    );
    return [...hosts.map((host) => `*://${host}*`), ...servers];
  }

  /** What is refused, for where the browser must decide without asking. Its patterns cannot hold an IPv4 range. */
  get refused(): OriginRule[] {
    const servers = [...this.#servers.values()].map(({ host, port, local }) => ({
      secure: undefined,
      hosts: local ? ['*.localhost', '127.0.0.1', '0.0.0.0', '[::*', ...ownHosts()] : [host],
      port,
    }));
    const linkLocal = [...METADATA_HOSTS, '[fe80:*', '[fd00:ec2:*', '[::ffff:a9fe:*'];
    return [{ secure: undefined, hosts: linkLocal, port: undefined }, ...servers, ...this.#blocked];
  }

  /** The IPv4 ranges that `refused` cannot hold, as wildcards for `host:port`. */
  get refusedRanges(): string[] {
    return ['169.254.*', ...this.#localPorts.map((port) => `127.*:${port}`)];
  }

  get #localPorts(): number[] {
    return [...this.#servers.values()].filter(({ local }) => local).map(({ port }) => port);
  }

  /** The refused servers of this machine under each of its names, as `blockedOrigins` for another process. */
  get localServers(): string[] {
    const hosts = ['127.0.0.1', '0.0.0.0', '[::1]', ...ownHosts()].filter((host) => addressOf(`http://${host}`));
    return [...new Set(this.#localPorts.flatMap((port) => hosts.map((host) => `${host}:${port}`)))];
  }

  /** Refuses a server, under every one of its names if it is on this machine: DSH's own, or a debugging port. */
  forbid(url: string, what: string): void {
    const address = addressOf(url);
    const key = `${address?.host}:${address?.port}`;
    if (!address || this.#servers.has(key)) return;
    this.#servers.set(key, { ...address, local: isThisMachine(address.host), what });
    for (const listener of this.#listeners) listener();
  }

  /** Returns a function that removes the listener. */
  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Why a request for this URL may not leave the browser, if it may not. */
  refusalOf(url: string): string | undefined {
    const address = addressOf(url);
    if (!address) return undefined;
    const { username, password } = new URL(url);
    const { host, port } = address;
    const name = clip(host, 100) + (port === defaultPort(address.secure) ? '' : `:${port}`);
    if (username || password) return `A URL may not hold a user name or password. Open ${name} without them.`;
    if (isLinkLocal(host)) return `${name} is a link-local or cloud metadata address, which is always refused.`;
    const server = [...this.#servers.values()].find(
      (known) => known.port === port && (known.local ? isThisMachine(host) : known.host === host),
    );
    if (server) return `${name} is ${server.what}, which is always refused.`;
    const advice = 'Only the person can change that setting.';
    if (covers(this.#blocked, address)) return `${name} is in blockedOrigins. ${advice}`;
    if (this.allowed.length === 0 || covers(this.allowed, address)) return undefined;
    return `${address.secure ? 'https' : 'http'}://${name} is not in allowedOrigins. ${advice}`;
  }

  /** Throws BLOCKED unless a page may be sent to this URL. */
  checkNavigation(url: string): void {
    if (/^about:blank([?#]|$)/.test(url)) return;
    const protocol = URL.parse(url)?.protocol ?? 'such';
    const refusal = /^https?:$/.test(protocol)
      ? this.refusalOf(url)
      : `Only http and https pages can be opened, not ${clip(protocol, 30)} ones. To see a local file, serve it on localhost.`;
    if (refusal) throw new BrowserError('BLOCKED', refusal);
  }
}
