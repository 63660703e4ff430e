// What no script can see from an isolated world: the page's listeners, closed shadow roots, and which element holds a frame.
import type { Protocol } from 'devtools-protocol';
import { ignore } from '../../core/async.ts';
import { Hint } from '../../injected/hint-bits.ts';
import type { CdpSession } from './connection.ts';
import type { Frame, Frames } from './frames.ts';
import type { World } from './world.ts';

const HINTS = new Map<string, number>([
  ...['click', 'dblclick', 'mousedown', 'mouseup', 'pointerdown', 'pointerup', 'contextmenu'].map(
    (type) => [type, Hint.click] as const,
  ),
  ...['mouseenter', 'mouseover', 'pointerenter', 'pointerover'].map((type) => [type, Hint.hover] as const),
  ...['drop', 'dragover'].map((type) => [type, Hint.drop] as const),
  ...['keydown', 'keypress', 'keyup'].map((type) => [type, Hint.keys] as const),
]);
/** A framework's root listens for everything, on behalf of everything. */
const MAX_LISTENERS_OF_A_TARGET = 30;
const CLOSED_ROOT = 'shadowrootmode="closed"';

const LARGE_PAGE_ELEMENTS = 1500;

const counting = new WeakSet<CdpSession>();
const taught = new WeakMap<World, Map<number, number>>();

/**
 * A handle in the page's own world. Asked for listeners through one of an isolated world, Chromium corrupts a wrapper,
 * and the renderer later crashes. Through one that is in an object group, it describes each handler's function too.
 */
function documentOf({ pageContext }: Frame): Promise<string | undefined> | undefined {
  if (!pageContext) return undefined;
  pageContext.document ??= pageContext.session
    .send('Runtime.evaluate', { expression: 'document', uniqueContextId: pageContext.uniqueId })
    .then(({ result }) => result.objectId, ignore);
  return pageContext.document;
}

async function listenersUnder(
  { session }: World,
  objectId: string | undefined,
): Promise<Protocol.DOMDebugger.EventListener[]> {
  return objectId
    ? (await session.send('DOMDebugger.getEventListeners', { objectId, depth: -1, pierce: true })).listeners
    : [];
}

async function findListeners(frames: Frames, frame: Frame, world: World, document: string | undefined): Promise<void> {
  const listeners = await listenersUnder(world, document);
  const found = new Map<number, { hints: number; count: number }>();
  for (const { backendNodeId = 0, type } of listeners) {
    const { hints = 0, count = 0 } = found.get(backendNodeId) ?? {};
    found.set(backendNodeId, { hints: hints | (HINTS.get(type) ?? 0), count: count + 1 });
  }
  const known = taught.get(world) ?? new Map<number, number>();
  taught.set(world, known);
  const news: [number, number][] = [];
  for (const [node, { hints, count }] of found) {
    if (count > MAX_LISTENERS_OF_A_TARGET || hints === (known.get(node) ?? 0)) continue;
    known.set(node, hints);
    news.push([node, hints]);
  }
  if (news.length === 0) return;
  // The list includes the frames of this process. A node keeps the prototypes of the first document that it is
  // resolved in, and its own document's agent would then not know it for an element.
  const inner = frames.childrenOf(frame).filter(({ pageContext }) => pageContext?.session === world.session);
  const foreign = new Set(
    (await Promise.all(inner.map(async (child) => listenersUnder(world, await documentOf(child)).catch(() => []))))
      .flat()
      .map((listener) => listener.backendNodeId),
  );
  await world.teach(
    'listeners',
    news.filter(([node]) => !foreign.has(node)),
  );
}

function closedRootsUnder(root: Protocol.DOM.Node): [number][] {
  const closed: [number][] = [];
  const nodes = [root];
  for (const { shadowRootType, backendNodeId, children = [], shadowRoots = [] } of nodes) {
    if (shadowRootType === 'closed') closed.push([backendNodeId]);
    if (shadowRootType !== 'user-agent') for (const child of [...shadowRoots, ...children]) nodes.push(child);
  }
  return closed;
}

/** Markup is twenty times cheaper to get than the node tree, so the tree is fetched only when a closed root is new. */
async function findClosedRoots(world: World, objectId: string, whole: boolean): Promise<void> {
  const { outerHTML } = await world.session.send('DOM.getOuterHTML', { objectId, includeShadowDOM: true });
  const count = outerHTML.split(CLOSED_ROOT).length - 1;
  if (count === 0 || (whole && count === (await world.call('countClosedRoots')))) return;
  const { node } = await world.session.send('DOM.describeNode', { objectId, depth: -1, pierce: true });
  await world.teach('closedRoot', closedRootsUnder(node));
}

export async function linkFrames(frames: Frames, parent: Frame, world: World): Promise<void> {
  const unlinked = frames.childrenOf(parent).filter((frame) => frame.linkedTo !== world);
  const owners = await Promise.all(
    unlinked.map(async (frame): Promise<[number, string][]> => {
      const owner = await world.session.send('DOM.getFrameOwner', { frameId: frame.id }).catch(ignore);
      return owner ? [[owner.backendNodeId, frame.id]] : [];
    }),
  );
  await world.teach('frame', owners.flat());
  for (const frame of unlinked) frame.linkedTo = world;
}

/**
 * Changes whenever the browser has had to restyle or lay out anything, which no script can observe. While it
 * stays the same, a large page need not be drawn again. Undefined for a page that is quicker drawn than asked about.
 */
export async function styleVersion(world: World): Promise<string | undefined> {
  const { session } = world;
  if ((await world.call('layOut')) < LARGE_PAGE_ELEMENTS) return undefined;
  if (!counting.has(session)) await session.send('Performance.enable', {});
  counting.add(session);
  const { metrics } = await session.send('Performance.getMetrics');
  return metrics
    .flatMap(({ name, value }) => (name === 'RecalcStyleCount' || name === 'LayoutCount' ? value : []))
    .join();
}

/** Teaches the agent about the whole document, or about the elements that were added since it was last drawn. */
export async function probe(
  frames: Frames,
  frame: Frame,
  world: World,
  part: 'whole' | 'added' | 'listeners',
): Promise<void> {
  const added = part === 'added' ? await world.handle('takeAddedRoot') : undefined;
  const document = part !== 'added' || added ? await documentOf(frame) : undefined;
  const root = added ?? document;
  await Promise.all([
    // The browser cannot describe a tree that is very deep. The page is then read without these hints.
    root && findListeners(frames, frame, world, document).catch(ignore),
    root && part !== 'listeners' && findClosedRoots(world, root, part === 'whole').catch(ignore),
    linkFrames(frames, frame, world),
  ]);
  world.releaseHandles();
}
