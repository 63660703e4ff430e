// A browser from Selenium Grid or chromedriver. WebDriver only starts and ends it: it is driven over CDP.

import { z } from 'zod';
import { ignore } from '../../core/async.ts';
import type { Config } from '../../core/config.ts';
import { BrowserError, messageOf } from '../../core/errors.ts';
import { isLoopback } from '../../core/http.ts';
import type { JsonObject } from '../../core/json.ts';
import { clip, inert } from '../../core/text.ts';
import type { PageRules } from '../../policy/page-rules.ts';
import type { BrowserConnection } from '../contract.ts';
import { BorrowedBrowser } from './borrowed-browser.ts';
import { probe } from './endpoint.ts';
import { below, parseEndpoint, requestJson, shownEndpoint } from './http.ts';

const VIEWPORT = { width: 1280, height: 720 };
const END_MS = 4000;
/** A Grid ends a session that has sent no WebDriver command for five minutes, whatever passes over CDP. */
const KEEP_ALIVE_MS = 60_000;

const vendorOptions = z.object({ debuggerAddress: z.string().optional() }).optional();
const capabilities = z.object({
  'se:cdp': z.url().optional(),
  'goog:chromeOptions': vendorOptions,
  'ms:edgeOptions': vendorOptions,
});
const newSessionReply = z.object({
  value: z.union([z.object({ sessionId: z.string(), capabilities }), z.object({ message: z.string() })]),
});

function wanted({ browser, headless, launchArgs, executablePath }: Config): JsonObject {
  if (browser === 'firefox')
    throw new BrowserError('UNSUPPORTED', 'Firefox cannot be driven over CDP. Set browser to chrome or edge.');
  const args = [...(headless ? ['--headless'] : []), ...launchArgs];
  const [browserName, vendor] =
    browser === 'edge' ? ['MicrosoftEdge', 'ms:edgeOptions'] : ['chrome', 'goog:chromeOptions'];
  const options: JsonObject = executablePath ? { args, binary: executablePath } : { args };
  return { capabilities: { alwaysMatch: { browserName, unhandledPromptBehavior: 'ignore', [vendor]: options } } };
}

/** Both addresses are as the browser's own machine sees them, so each is moved to the host that we can reach. */
async function socketOf(given: z.infer<typeof capabilities>, service: URL): Promise<URL> {
  if (given['se:cdp']) {
    const socket = new URL(service.href.replace(/^http/, 'ws'));
    socket.pathname = new URL(given['se:cdp']).pathname;
    socket.search = new URL(given['se:cdp']).search;
    return socket;
  }
  const address = (given['goog:chromeOptions'] ?? given['ms:edgeOptions'])?.debuggerAddress;
  const base = URL.parse(`http://${address}`);
  if (base && isLoopback(base)) base.hostname = service.hostname;
  const found = address && base ? await probe(base) : undefined;
  if (found instanceof URL) return found;
  throw new BrowserError(
    'BROWSER_UNAVAILABLE',
    `${shownEndpoint(service)} started a browser whose debugging port cannot be reached from here. On another machine, put Selenium Grid 4 in front of the driver.`,
  );
}

export async function borrowFromWebDriver(
  written: string,
  rules: PageRules,
  signal: AbortSignal,
): Promise<BrowserConnection> {
  const service = parseEndpoint(written, 'webdriverUrl');
  const request = wanted(rules.config);
  const refusal = (reason: string): BrowserError =>
    new BrowserError(
      'BROWSER_UNAVAILABLE',
      `${shownEndpoint(service)} gave no browser: ${clip(inert(reason), 400)}. Check webdriverUrl, and that the service has a free Chrome or Edge.`,
    );
  rules.network.forbid(service.origin, 'the WebDriver service');
  // Not the caller's signal: only the reply names the browser, and without it that one could not be given back.
  const limit = AbortSignal.timeout(rules.config.attachTimeoutMs);
  const reply = await requestJson('POST', below(service, 'session'), limit, request).catch((error: unknown) => {
    throw refusal(messageOf(error));
  });
  const { value } = newSessionReply.safeParse(reply).data ?? { value: { message: 'its reply is not WebDriver' } };
  if ('message' in value) throw refusal(value.message);

  const session = below(service, `session/${encodeURIComponent(value.sessionId)}`);
  const send = (method: 'GET' | 'DELETE', url: URL): Promise<unknown> =>
    requestJson(method, url, AbortSignal.timeout(END_MS)).catch(ignore);
  const keepAlive = setInterval(send, KEEP_ALIVE_MS, 'GET', below(session, 'timeouts')).unref();
  const giveBack = async (): Promise<void> => {
    clearInterval(keepAlive);
    await send('DELETE', session);
  };
  try {
    const socketUrl = await socketOf(value.capabilities, service);
    // A Grid on loopback is usually a container, with files of its own.
    const remote = value.capabilities['se:cdp'] !== undefined || !isLoopback(service);
    const viewport = rules.config.headless ? VIEWPORT : undefined;
    return await BorrowedBrowser.connect({ socketUrl, remote, giveBack, exclusive: true, viewport }, rules, signal);
  } catch (error) {
    await giveBack();
    throw error;
  }
}
