import type { Protocol } from 'devtools-protocol';
import { ignore, within } from '../../core/async.ts';
import { BrowserError } from '../../core/errors.ts';
import type { NetworkPolicy } from '../../policy/network.ts';
import type { CdpConnection } from '../cdp/connection.ts';

export type TargetInfo = Protocol.Target.TargetInfo;

/** A tab of the browser or a guest of an application, as opposed to a frame, a worker or a prerendered page. */
export const isTab = ({ type, subtype }: TargetInfo): boolean => (type === 'page' || type === 'webview') && !subtype;

/** Not the browser's own pages, an application's, or files. */
export const isWebContent = (url: string): boolean =>
  /^(https?:|about:blank|blob:http|data:|chrome-error:|$)/.test(url);

/** Throws BLOCKED for a tab that shows something the agent may not read, such as DSH itself. */
export function checkTab({ url }: TargetInfo, network: NetworkPolicy): void {
  if (url.startsWith('http')) network.checkNavigation(url);
  else if (!isWebContent(url))
    throw new BrowserError('BLOCKED', 'That tab does not show a web page. Ask the person to select one that does.');
}

/**
 * The value of an expression in a tab that we do not drive, or undefined when it does not answer in time.
 * No domain is enabled, so nothing about the tab changes.
 */
export async function peek(
  connection: CdpConnection,
  targetId: string,
  expression: string,
  ms: number,
): Promise<unknown> {
  const { root } = connection;
  const attached = await root.send('Target.attachToTarget', { targetId, flatten: true }).catch(ignore);
  if (!attached) return undefined;
  try {
    const asked = connection.session(attached.sessionId).send('Runtime.evaluate', { expression, returnByValue: true });
    return (await within(ms, asked))?.result.value;
  } catch {
    return undefined;
  } finally {
    root.send('Target.detachFromTarget', attached).catch(ignore);
  }
}
