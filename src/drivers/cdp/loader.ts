import type { CdpSession } from './connection.ts';

const SAME_DOCUMENT = /^(sameDocument|historySameDocument)$/;

/** Where the main frame is in loading a document. */
export class Loader {
  /** Counts the documents that have been committed. */
  documents = 0;
  /** Counts the navigations within a document. */
  moves = 0;
  /** When the page said that it would navigate, until the browser starts on it. */
  requestedAt: number | undefined;
  /** A navigation that is waiting for its server. The browser holds back our calls to the page meanwhile. */
  pending: { loaderId: string; url: string } | undefined;
  committedAt = 0;
  loaderId = '';
  parsed = true;
  loaded = true;
  /** A navigation that was under way when the pending one started. It may still commit first. */
  #overtaken: string | undefined;

  get committed(): boolean {
    return this.documents > 0;
  }

  watch(session: CdpSession, mainId: string, changed: () => void): void {
    const stop = (): void => {
      this.requestedAt = undefined;
      this.pending = undefined;
      changed();
    };
    session.on('Page.frameRequestedNavigation', ({ frameId, disposition, url }) => {
      if (frameId === mainId && disposition === 'currentTab' && /^(https?|about|blob):/.test(url))
        this.requestedAt = performance.now();
    });
    session.on('Page.frameScheduledNavigation', ({ frameId, reason, delay }) => {
      if (frameId === mainId && /Refresh$/.test(reason) && delay === 0) this.requestedAt = performance.now();
    });
    session.on('Page.frameStartedNavigating', ({ frameId, loaderId, url, navigationType }) => {
      if (frameId !== mainId) return;
      this.requestedAt = SAME_DOCUMENT.test(navigationType) ? performance.now() : undefined;
      if (!SAME_DOCUMENT.test(navigationType) && loaderId !== this.pending?.loaderId) {
        this.#overtaken = this.pending?.loaderId;
        this.pending = { loaderId, url };
      }
      changed();
    });
    session.on('Page.frameNavigated', ({ frame, type }) => {
      if (frame.parentId) return;
      this.documents++;
      this.committedAt = performance.now();
      this.loaderId = frame.loaderId;
      this.parsed = this.loaded = type === 'BackForwardCacheRestore';
      if (frame.loaderId === this.#overtaken) changed();
      else stop();
    });
    session.on('Page.navigatedWithinDocument', ({ frameId }) => {
      if (frameId !== mainId) return;
      this.moves++;
      this.requestedAt = undefined;
      changed();
    });
    session.on('Page.domContentEventFired', () => {
      this.parsed = true;
      changed();
    });
    session.on('Page.loadEventFired', () => {
      this.parsed = this.loaded = true;
      changed();
    });
    session.on('Page.frameStoppedLoading', ({ frameId }) => {
      if (frameId !== mainId) return;
      this.parsed = this.loaded = true;
      this.pending = undefined;
      changed();
    });
    // A download, a 204 or a cancelled navigation. Any other failure goes on to commit an error page.
    session.on(
      'Network.loadingFailed',
      ({ requestId, canceled }) => canceled && requestId === this.pending?.loaderId && stop(),
    );
    session.on('Page.javascriptDialogClosed', ({ result }) => !result && stop());
  }
}
