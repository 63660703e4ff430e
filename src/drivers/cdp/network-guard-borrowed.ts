// In a browser that is not ours, a new tab or a shared worker starts before we can attach to it.
import { ignore, within } from '../../core/async.ts';
import type { NetworkPolicy } from '../../policy/network.ts';
import type { CdpSession } from './connection.ts';

/** How long a popup's first document is held while the tab is attached and guarded. */
const ATTACH_WAIT_MS = 1000;

/** Judges the first document of each tab that a guarded tab opens. The person's own tabs are let through at once. */
class PopupGuard {
  readonly #root: CdpSession;
  readonly #policy: NetworkPolicy;
  readonly #guarded = new Set<string>();
  readonly #awaited = new Map<string, () => void>();

  constructor(root: CdpSession, policy: NetworkPolicy) {
    this.#root = root;
    this.#policy = policy;
    root.on('Fetch.requestPaused', async ({ requestId, request, frameId }) => {
      const verdict = (await this.#refuses(request.url, frameId).catch(ignore))
        ? root.send('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' })
        : root.send('Fetch.continueRequest', { requestId });
      verdict.catch(ignore);
    });
  }

  async add(tab: CdpSession): Promise<void> {
    const [{ targetInfo }] = await Promise.all([
      tab.send('Target.getTargetInfo', {}),
      this.#root.send('Fetch.enable', { patterns: [{ resourceType: 'Document' }] }),
    ]);
    this.#guarded.add(targetInfo.targetId);
    this.#awaited.get(targetInfo.targetId)?.();
    tab.onEnd(() => this.#guarded.delete(targetInfo.targetId));
  }

  async #refuses(url: string, targetId: string): Promise<boolean> {
    if (this.#guarded.size === 0) return false;
    if (!this.#guarded.has(targetId)) {
      const { openerId = '' } = (await this.#root.send('Target.getTargetInfo', { targetId })).targetInfo;
      if (!this.#guarded.has(openerId)) return false;
    }
    if (this.#policy.refusalOf(url)) return true;
    if (!this.#guarded.has(targetId))
      await within(ATTACH_WAIT_MS, new Promise<void>((resolve) => this.#awaited.set(targetId, resolve)));
    this.#awaited.delete(targetId);
    return false;
  }
}

const popupGuards = new WeakMap<CdpSession, PopupGuard>();

/** A tab that got to a refused address unseen, as a popup can, must not be read or driven there. */
function evictFromRefused(tab: CdpSession, policy: NetworkPolicy): void {
  const check = ({ url, parentId }: { url: string; parentId?: string }): void => {
    if (!parentId && policy.refusalOf(url)) tab.send('Page.navigate', { url: 'about:blank' }).catch(ignore);
  };
  tab.on('Page.frameNavigated', ({ frame }) => check(frame));
  tab.send('Page.getFrameTree').then(({ frameTree }) => check(frameTree.frame), ignore);
}

/** For a page or a frame. Without lists, nothing is set for the whole browser. */
export async function guardBorrowed(session: CdpSession, isTab: boolean, policy: NetworkPolicy): Promise<void> {
  if (isTab) evictFromRefused(session, policy);
  if (!policy.hasLists) return;
  const { root } = session.connection;
  const popups = popupGuards.get(root) ?? new PopupGuard(root, policy);
  popupGuards.set(root, popups);
  await Promise.all([
    // One worker serves the person's tabs and ours alike, so it cannot be held to our rules.
    session.send('Page.addScriptToEvaluateOnNewDocument', { source: 'delete self.SharedWorker', runImmediately: true }),
    isTab && popups.add(session),
  ]);
}
