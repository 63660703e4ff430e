import type { Protocol } from 'devtools-protocol';
import type { PageSetting } from '../contract.ts';
import type { CdpSession } from './connection.ts';
import { Loader } from './loader.ts';
import { World } from './world.ts';

export const WORLD_NAME = 'dsh-browser-actors';
export const CHANGE_BINDING = 'reportChanged';

export interface Frame {
  readonly id: string;
  parentId: string | undefined;
  url: string;
  name: string;
  /** Absent between documents. */
  world: World | undefined;
  /** The page's own world, for scripts that must see its variables. */
  pageContext:
    | { session: CdpSession; uniqueId: string; id: number; document?: Promise<string | undefined> }
    | undefined;
  /** Its document has changed, or is new, since it was last asked. */
  changed: boolean;
  /** Its element is drawn in the parent's snapshot. */
  shown: boolean;
  /** The parent's world that has been told which element holds this frame. */
  linkedTo: World | undefined;
  /** It is loading a document, since this moment. */
  loadingSince: number | undefined;
}

/** The frames of a page, in whichever process each lives. */
export class Frames {
  readonly main: Frame;
  readonly loader = new Loader();
  readonly #frames = new Map<string, Frame>();
  readonly #refs: PageSetting['refs'];
  readonly #changed: () => void;

  constructor(mainId: string, refs: PageSetting['refs'], changed: () => void) {
    this.#refs = refs;
    this.#changed = changed;
    this.main = this.#ensure(mainId);
    this.main.shown = true;
  }

  get all(): Frame[] {
    return [...this.#frames.values()];
  }

  get(id: string | undefined): Frame | undefined {
    return id === undefined ? undefined : this.#frames.get(id);
  }

  childrenOf(parent: Frame): Frame[] {
    return this.all.filter((frame) => frame.parentId === parent.id);
  }

  /** The frame, then each frame above it. */
  lineage(frame: Frame): Frame[] {
    const parent = this.get(frame.parentId);
    return parent ? [frame, ...this.lineage(parent)] : [frame];
  }

  addTree({ frame, childFrames = [] }: Protocol.Page.FrameTree): void {
    if (this.#frames.get(frame.id)?.url) this.#ensure(frame.id, frame.parentId);
    else this.#describe(frame);
    for (const child of childFrames) this.addTree(child);
  }

  watch(session: CdpSession): void {
    const origins = new Map<string, string>();
    session.on('Page.frameAttached', ({ frameId, parentFrameId }) => this.#ensure(frameId, parentFrameId));
    // A "swap" moves a frame to another process, where it lives on.
    session.on('Page.frameDetached', ({ frameId, reason }) => reason === 'remove' && this.#remove(frameId));
    session.on('Page.frameNavigated', ({ frame, type }) => {
      if (type === 'Navigation') for (const child of this.childrenOf(this.#ensure(frame.id))) this.#remove(child.id);
      // A frame's first document takes over the window of the blank one, and its contexts with it.
      const navigated = this.#ensure(frame.id);
      navigated.changed = true;
      if (navigated.pageContext) navigated.pageContext.document = undefined;
      this.#describe(frame);
    });
    session.on('Page.navigatedWithinDocument', ({ frameId, url }) => this.#update(frameId, { url }));
    session.on('Page.frameStartedLoading', ({ frameId }) => this.#update(frameId, { loadingSince: performance.now() }));
    session.on('Page.frameStoppedLoading', ({ frameId }) => this.#update(frameId, { loadingSince: undefined }));
    session.on('Runtime.executionContextCreated', ({ context }) => {
      const frame = this.#ensure(context.auxData?.frameId);
      if (context.auxData?.isDefault) {
        origins.set(frame.id, context.origin);
        frame.pageContext = { session, uniqueId: context.uniqueId, id: context.id };
      } else if (context.name === WORLD_NAME) {
        const world = new World(session, context, origins.get(frame.id) ?? '', frame === this.main, this.#refs);
        origins.delete(frame.id);
        this.#update(frame.id, { world, changed: true });
      }
    });
    session.on('Runtime.executionContextDestroyed', ({ executionContextId }) =>
      this.#dropWorlds(session, executionContextId),
    );
    session.on('Runtime.executionContextsCleared', () => this.#dropWorlds(session));
    session.on('Runtime.bindingCalled', ({ executionContextId }) => {
      const frame = this.all.find(({ world }) => world?.session === session && world.contextId === executionContextId);
      if (frame) frame.changed = true;
    });
    session.onEnd(() => this.#dropWorlds(session));
  }

  #describe({ id, parentId, url, urlFragment = '', unreachableUrl, name = '' }: Protocol.Page.Frame): void {
    this.#ensure(id, parentId);
    this.#update(id, { url: unreachableUrl ?? url + urlFragment, name });
  }

  #update(id: string, facts: Partial<Frame>): void {
    const frame = this.#frames.get(id);
    if (frame) Object.assign(frame, facts);
    this.#changed();
  }

  #dropWorlds(session: CdpSession, contextId?: number): void {
    for (const frame of this.#frames.values()) {
      if (frame.world?.session === session && (contextId ?? frame.world.contextId) === frame.world.contextId)
        frame.world = undefined;
    }
  }

  #ensure(id: string, parentId?: string): Frame {
    const frame = this.#frames.get(id) ?? {
      id,
      parentId,
      url: '',
      name: '',
      world: undefined,
      pageContext: undefined,
      changed: false,
      shown: false,
      linkedTo: undefined,
      loadingSince: undefined,
    };
    if (frame !== this.main) frame.parentId ??= parentId;
    this.#frames.set(id, frame);
    return frame;
  }

  #remove(id: string): void {
    const frame = this.#frames.get(id);
    if (!frame || frame === this.main) return;
    for (const child of this.childrenOf(frame)) this.#remove(child.id);
    this.#frames.delete(id);
    this.#changed();
  }
}
