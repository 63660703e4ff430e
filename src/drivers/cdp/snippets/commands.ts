// Which protocol commands a snippet may send to its page, and what each must pass first.
import { z } from 'zod';
import { ignore } from '../../../core/async.ts';
import { BrowserError } from '../../../core/errors.ts';
import { resolveUpload } from '../../../files/uploads.ts';
import type { Command } from '../../../workers/snippet-protocol.ts';
import { historyOf } from '../active-page.ts';
import type { CdpSession } from '../connection.ts';
import { withKeyboard } from '../steps/keyboard.ts';
import { withPointer } from '../steps/pointer.ts';
import type { Visit } from '../visit.ts';

/** Sends the command on to the browser, and its answer back. */
export type Relay = (session: CdpSession, changes?: object) => Promise<void>;

function methods(domains: Record<string, string>): Set<string> {
  return new Set(
    Object.entries(domains).flatMap(([domain, names]) => names.split(' ').map((name) => `${domain}.${name}`)),
  );
}

/** They change nothing that the page or the person could notice. */
export const PASSIVE = methods({
  Page: 'enable getFrameTree createIsolatedWorld setLifecycleEventsEnabled getLayoutMetrics getNavigationHistory captureScreenshot printToPDF',
  Runtime: 'enable getProperties releaseObject',
  DOM: 'describeNode getBoxModel getContentQuads getFrameOwner resolveNode',
  Network: 'enable getResponseBody getRequestPostData',
  Log: 'enable',
  Inspector: 'enable',
  IO: 'read close',
});

/** The driver has seen to these, for the page as a whole. */
export const SETTLED = methods({
  Emulation: 'setFocusEmulationEnabled',
  Runtime: 'runIfWaitingForDebugger',
  Page: 'bringToFront',
});

/** What they set lasts as long as the view does, so the view ends with the snippet. */
export const LASTING = methods({
  Page: 'addScriptToEvaluateOnNewDocument removeScriptToEvaluateOnNewDocument setInterceptFileChooserDialog',
  Runtime: 'addBinding',
  Network: 'setExtraHTTPHeaders setCacheDisabled',
  Emulation: 'setEmulatedMedia setGeolocationOverride setDefaultBackgroundColorOverride',
  Fetch: 'enable disable continueRequest continueWithAuth failRequest fulfillRequest',
});

const ACTIONS = methods({
  Runtime: 'evaluate callFunctionOn',
  DOM: 'scrollIntoViewIfNeeded',
  Input: 'dispatchTouchEvent setInterceptDrags',
  Page: 'handleJavaScriptDialog',
});

export function unsupported(method: string): BrowserError {
  const what = /cookie/i.test(method) ? 'Cookies, and page.request with them, are' : `${method} is`;
  return new BrowserError('UNSUPPORTED', `${what} out of a snippet's reach: it has its own page, and nothing else.`);
}

/** One snippet's commands. It remembers which origins the person has approved for that snippet. */
export class Gate {
  readonly #visit: Visit;
  readonly #action: string;
  readonly #approvals = new Map<string, Promise<void>>();
  #lastInput = Promise.resolve();

  /** `action` is how the snippet is put to the person. */
  constructor(visit: Visit, action: string) {
    this.#visit = visit;
    this.#action = action;
  }

  /** A snippet can reach every frame, and can go on to another site. */
  async approve(...destinations: string[]): Promise<void> {
    const { page, operation } = this.#visit;
    const { rules } = page.setting;
    if (rules.config.confirmOrigins.length === 0) return;
    const urls = [...destinations, ...page.frames.all.flatMap(({ url, world }) => [url, world?.origin ?? ''])];
    for (const url of urls.filter((candidate) => rules.needsApproval([candidate]))) {
      const { origin } = new URL(url);
      const approval = this.#approvals.get(origin) ?? rules.confirm(this.#action, [url], operation);
      this.#approvals.set(origin, approval);
      await approval;
    }
  }

  async pass(session: CdpSession, { method, params = {} }: Command, forward: Relay): Promise<unknown> {
    const { page } = this.#visit;
    const { network } = page.setting.rules;
    await this.approve();
    const relay = (changes?: object): Promise<void> => {
      this.#visit.operation.signal.throwIfAborted();
      return forward(session, changes);
    };
    switch (method) {
      case 'Page.navigate':
        return this.#checkDestination(String(params.url)).then(() => relay());
      case 'Page.navigateToHistoryEntry': {
        const { entries } = await historyOf(page.session);
        return this.#checkDestination(entries.find(({ id }) => id === params.entryId)?.url ?? '').then(() => relay());
      }
      case 'Page.reload':
        return this.#reload(session);
      case 'Fetch.continueRequest':
        if (params.url !== undefined) network.checkNavigation(String(params.url));
        return relay();
      case 'DOM.setFileInputFiles':
        return relay({ files: await this.#uploads(params.files) });
      case 'Input.dispatchDragEvent':
        return relay({ data: { ...z.looseObject({}).parse(params.data), files: [] } });
      case 'Input.dispatchKeyEvent':
      case 'Input.insertText':
        return this.#inOrder(() => withKeyboard(this.#visit, relay));
      case 'Input.dispatchMouseEvent':
        return this.#inOrder(() => (params.type === 'mousePressed' ? withPointer(this.#visit, relay) : relay()));
      case 'Emulation.setDeviceMetricsOverride':
        if (page.habitat.embedder) throw new BrowserError('UNSUPPORTED', "The sidebar's size belongs to DSH.");
        return page.resize({ width: Number(params.width), height: Number(params.height) });
      case 'Network.emulateNetworkConditions':
      case 'Network.emulateNetworkConditionsByRule':
        throw new BrowserError('UNSUPPORTED', 'To go offline, use an emulate step of browser_act.');
      default:
        if (ACTIONS.has(method) || LASTING.has(method)) return relay();
        throw unsupported(method);
    }
  }

  /** Playwright sends a move, a press and a release at once. In a guest the press may wait, and must not be overtaken. */
  #inOrder(send: () => Promise<void>): Promise<void> {
    if (!this.#visit.page.habitat.embedder) return send();
    const sent = this.#lastInput.then(send);
    this.#lastInput = sent.catch(ignore);
    return sent;
  }

  async #checkDestination(url: string): Promise<void> {
    this.#visit.page.setting.rules.network.checkNavigation(url);
    await this.approve(url);
  }

  #reload(session: CdpSession): Promise<unknown> {
    const { network, loader, habitat, url } = this.#visit.page;
    if (network.documentOf(loader.loaderId)?.method === 'POST')
      throw new BrowserError('BLOCKED', `${url} is the answer to a form, and a reload would send that form again.`);
    // Chromium applies Page.reload on a guest to the window around it, which would destroy every guest.
    return habitat.embedder
      ? session.send('Runtime.evaluate', { expression: 'location.reload()' })
      : session.send('Page.reload', {});
  }

  #uploads(files: unknown): Promise<string[]> {
    const { page, operation } = this.#visit;
    if (page.habitat.remote)
      throw new BrowserError('UNSUPPORTED', 'The browser runs on another machine, which does not have these files.');
    const paths = z.array(z.string()).parse(files);
    return Promise.all(paths.map((path) => resolveUpload(path, operation.caller.workspace)));
  }
}
