// Makes a browser obey the network policy.
import { ignore } from '../../core/async.ts';
import type { NetworkPolicy } from '../../policy/network.ts';
import { defaultPort, type OriginRule } from '../../policy/origins.ts';
import type { CdpSession } from './connection.ts';
import { guardBorrowed } from './network-guard-borrowed.ts';

interface SocketRule {
  urlPattern: string;
  offline: boolean;
}

const RESOLVER_FLAG = '--host-resolver-rules=';
const UNTHROTTLED = { latency: 0, downloadThroughput: -1, uploadThroughput: -1 };
const offlineSessions = new WeakSet<CdpSession>();

/** Applies now, and again whenever the policy changes. */
function follow(session: CdpSession, policy: NetworkPolicy, apply: () => Promise<unknown>): Promise<unknown> {
  session.onEnd(policy.onChange(() => void apply().catch(ignore)));
  return apply();
}

/** Only requests that might be refused are paused. Each hop of a redirect is a request of its own. */
function intercept(session: CdpSession, policy: NetworkPolicy): Promise<unknown> {
  session.on('Fetch.requestPaused', ({ requestId, request }) => {
    const verdict = policy.refusalOf(request.url)
      ? session.send('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' })
      : session.send('Fetch.continueRequest', { requestId });
    verdict.catch(ignore);
  });
  return follow(session, policy, () =>
    session.send('Fetch.enable', { patterns: policy.suspectUrls.map((urlPattern) => ({ urlPattern })) }),
  );
}

/** In URLPattern syntax. A name may end in the root's dot and still be the same host. */
function socketPatterns({ secure, hosts, port }: OriginRule): string[] {
  const names = hosts.flatMap((host) => (/[a-z]$/.test(host) ? [host, `${host}.`] : [host]));
  return (secure === undefined ? [false, true] : [secure]).flatMap((tls) => {
    const ports = port === defaultPort(tls) ? '' : `:${port ?? '*'}`;
    const closed = (name: string): string => name.replace(/^\[.*\*$/, '$&]').replace(/[:+(){}]/g, '\\$&');
    return names.map((name) => `${tls ? 'wss' : 'ws'}://${closed(name)}${ports}/*`);
  });
}

/** The first rule that matches decides. */
export function socketRules({ refused, allowed }: NetworkPolicy): SocketRule[] {
  const rules = (patterns: string[], offline: boolean): SocketRule[] =>
    patterns.map((urlPattern) => ({ urlPattern, offline }));
  return [
    ...rules(refused.flatMap(socketPatterns), true),
    ...rules(allowed.flatMap(socketPatterns), false),
    ...rules(allowed.length > 0 ? ['ws://*:*/*', 'wss://*:*/*'] : [], true),
  ];
}

/** Chromium cannot pause a WebSocket, but it can be told that the network is down for some URLs. */
function limitSockets(session: CdpSession, policy: NetworkPolicy): Promise<unknown> {
  const rules = offlineSessions.has(session) ? [{ urlPattern: '', offline: true }] : socketRules(policy);
  return session.send('Network.emulateNetworkConditionsByRule', {
    blockP2P: policy.allowed.length > 0,
    matchedNetworkConditions: rules.map((rule) => ({ ...rule, ...UNTHROTTLED })),
  });
}

/** A browser's resolver is asked even for an IP address, and knows wildcards. Only the last such flag counts. */
export function withResolverRules(flags: string[], policy: NetworkPolicy): string[] {
  const given = flags.findLast((flag) => flag.startsWith(RESOLVER_FLAG))?.slice(RESOLVER_FLAG.length);
  const rules = policy.refusedRanges.map((range) => `MAP ${range} ~NOTFOUND`);
  return [...flags, RESOLVER_FLAG + [...rules, ...(given ? [given] : [])].join(', ')];
}

/** Network conditions do not reach a shared worker, so its constructors are wrapped before its script runs. */
function wrapSockets(session: CdpSession, policy: NetworkPolicy): Promise<unknown> {
  const expression = `((rules) => {
    const { construct } = Reflect, Address = URL, { href } = location;
    for (const rule of rules) rule.test = URLPattern.prototype.test.bind(new URLPattern(rule.urlPattern));
    for (const name of ['WebSocket', 'WebSocketStream']) {
      if (!self[name]) continue;
      self[name] = self[name].prototype.constructor = new Proxy(self[name], { __proto__: null, construct(target, args, kind) {
        const url = new Address(args[0], href).href.replace(/^http/, 'ws');
        let at = 0;
        while (at < rules.length && !rules[at].test(url)) at++;
        if (at < rules.length && rules[at].offline) throw new DOMException('Refused by the network policy.', 'SecurityError');
        return construct(target, args.length > 1 ? [url, args[1]] : [url], kind);
      } });
    }
  })(${JSON.stringify(socketRules(policy))})`;
  // Switching the debugger off lets the worker go on.
  return session
    .send('Runtime.evaluate', { expression, disableBreaks: true })
    .finally(() => session.send('Debugger.disable'));
}

/** Any earlier, the worker has no address yet, and a script that is evaluated in it crashes its process. */
function stopAtFirstScript(session: CdpSession): Promise<unknown> {
  return Promise.all([
    session.send('Debugger.enable', {}),
    session.send('Debugger.setInstrumentationBreakpoint', { instrumentation: 'beforeScriptExecution' }),
  ]);
}

/** Emulates a lost network. `Network.emulateNetworkConditions` would do so too, and erase the rules for WebSockets. */
export async function setOffline(session: CdpSession, policy: NetworkPolicy, offline: boolean): Promise<void> {
  if (offline) offlineSessions.add(session);
  else offlineSessions.delete(session);
  await Promise.all([
    limitSockets(session, policy),
    session.send('Network.overrideNetworkState', { offline, ...UNTHROTTLED }),
  ]);
}

/** Shared and service workers belong to no page. They are met on a browser session of their own. */
async function guardLooseWorkers(root: CdpSession, policy: NetworkPolicy): Promise<void> {
  const { connection } = root;
  const browser = connection.session((await root.send('Target.attachToBrowserTarget')).sessionId);
  browser.on('Target.attachedToTarget', ({ sessionId, targetInfo: { type } }) => {
    const worker = connection.session(sessionId);
    const isShared = type === 'shared_worker';
    if (isShared) worker.on('Debugger.paused', () => void wrapSockets(worker, policy).catch(ignore));
    else
      Promise.all([
        worker.send('Network.enable', { maxTotalBufferSize: 0 }),
        guardTarget(worker, type, policy, true),
      ]).catch(ignore);
    const release = (): void => {
      Promise.all([isShared && stopAtFirstScript(worker), worker.send('Runtime.runIfWaitingForDebugger')]).catch(
        ignore,
      );
    };
    // A worker that starts again keeps its session, and waits as it did the first time.
    worker.on('Inspector.targetReloadedAfterCrash', release);
    release();
  });
  await browser.send('Target.setAutoAttach', {
    autoAttach: true,
    waitForDebuggerOnStart: true,
    flatten: true,
    filter: [{ type: 'shared_worker' }, { type: 'service_worker', exclude: !policy.hasLists }],
  });
}

/** Applies the policy to a whole browser of our own, before it has any page. */
export async function guardBrowser(root: CdpSession, policy: NetworkPolicy): Promise<void> {
  await Promise.all([intercept(root, policy), guardLooseWorkers(root, policy)]);
}

/**
 * Applies the policy to one page, frame or worker. New ones are paused until the commands that this sends
 * before its first `await` are in.
 */
export async function guardTarget(
  session: CdpSession,
  type: string,
  policy: NetworkPolicy,
  browserIsGuarded: boolean,
): Promise<void> {
  const sockets = follow(session, policy, () => limitSockets(session, policy));
  // A dedicated worker's requests are paused by the frame that owns it.
  const requests = browserIsGuarded || type === 'worker' ? undefined : intercept(session, policy);
  const gaps =
    browserIsGuarded || !/^(page|iframe)$/.test(type) ? undefined : guardBorrowed(session, type === 'page', policy);
  // An older browser has no such rules. It is refused only if the person has asked for lists.
  await Promise.all([requests, gaps, policy.hasLists ? sockets : sockets.catch(ignore)]);
}
