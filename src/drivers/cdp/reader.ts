// Reads a page through all its frames.
import { ignore, within } from '../../core/async.ts';
import { BrowserError } from '../../core/errors.ts';
import { printed } from '../../core/snapshot-lines.ts';
import type { Target } from '../../core/steps.ts';
import type { Drawn } from '../../injected/settle.ts';
import type { Outline } from '../contract.ts';
import { ChangeLog } from './change-log.ts';
import type { Frame, Frames } from './frames.ts';
import { probe, styleVersion } from './probe.ts';
import { DocumentGone, type World } from './world.ts';

/** A frame gets this long to show that it is alive. Drawing it may then take longer. */
const FRAME_PATIENCE_MS = 1000;
const FRAME_LIMIT_MS = 5000;
const STUCK = 'note: this frame does not respond';
const EMPTY = 'note: this frame has not loaded';

export class Reader {
  readonly changes = new ChangeLog();
  readonly #frames: Frames;
  readonly #drawn = new WeakSet<World>();
  readonly #partial = new WeakMap<World, boolean>();
  readonly #styles = new WeakMap<World, string | undefined>();

  constructor(frames: Frames) {
    this.#frames = frames;
  }

  /** Whether changes can be told for this document, because it has been drawn before. */
  knows(world: World | undefined): boolean {
    return world !== undefined && this.#drawn.has(world);
  }

  async snapshot(frame: Frame, world: World, target: Target | undefined, urls: boolean): Promise<Outline> {
    const earlier = target ? undefined : this.#styles.get(world);
    const asked = target ? undefined : styleVersion(world);
    const sameStyles = earlier !== undefined && earlier === (await asked);
    const [styles] = await Promise.all([asked, probe(this.#frames, frame, world, sameStyles ? 'listeners' : 'whole')]);
    if (!target) frame.changed = false;
    const { text, focusLine, frames, shown } = await world.call('snapshot', target, urls, sameStyles);
    if (!target) {
      this.#drawn.add(world);
      this.#styles.set(world, styles);
      this.#noteShown(frame, shown);
      if (frame === this.#frames.main) this.changes.clear();
    }
    if (frames.length === 0) return { text, focusLine };
    const lines = text.split('\n');
    let shift = 0;
    await Promise.all(
      frames.map(async ({ frameId, line, depth }) => {
        const inner = await this.#frameText(this.#frames.get(frameId), urls);
        const indented = inner ? inner.split('\n').map((innerLine) => ' '.repeat(depth + 1) + innerLine) : [];
        lines[line] = [lines[line], ...indented].join('\n');
        if (line < focusLine) shift += indented.length;
      }),
    );
    return { text: lines.join('\n'), focusLine: focusLine + shift };
  }

  /** Records a frame's changes, drawing them first if the agent has left that to us. */
  async record(frame: Frame, world: World, drawn?: Drawn): Promise<void> {
    frame.changed = false;
    if (!drawn) await probe(this.#frames, frame, world, this.knows(world) ? 'added' : 'whole');
    const { frames, partial = false, ...changes } = drawn ?? (await world.call('draw'));
    this.#drawn.add(world);
    this.#noteShown(frame, frames);
    this.#partial.set(world, partial);
    this.changes.add(changes);
  }

  /** Before a receipt says that nothing has changed, looks at the parts that no mutation pointed to. */
  async confirmStillness(frame: Frame, world: World): Promise<void> {
    if (!this.changes.isEmpty || !this.#partial.get(world)) return;
    await world.call('redrawAll');
    await this.record(frame, world);
  }

  /** Records the changes of the visible frames that have reported any, outermost first. */
  async recordFrames(parent: Frame = this.#frames.main): Promise<void> {
    const shown = this.#frames.childrenOf(parent).filter((frame) => frame.shown);
    await Promise.all(
      shown.map(async (frame) => {
        const { world } = frame;
        if (frame.changed && world?.unanswered === 0)
          await within(FRAME_PATIENCE_MS, this.record(frame, world).catch(ignore));
        await this.recordFrames(frame);
      }),
    );
  }

  /** The frames that a person can see, outermost first. */
  visibleFrames(): Frame[] {
    return this.#frames.all.filter((frame) => this.#frames.lineage(frame).every(({ shown }) => shown));
  }

  /** Whether a frame's process answers at all. */
  async responds(world: World): Promise<boolean> {
    if (world.session === this.#frames.main.world?.session) return true;
    return world.responds(world.unanswered > 0 ? FRAME_PATIENCE_MS / 10 : FRAME_PATIENCE_MS);
  }

  #noteShown(parent: Frame, shown: string[]): void {
    for (const child of this.#frames.childrenOf(parent)) child.shown = shown.includes(child.id);
  }

  async #frameText(frame: Frame | undefined, urls: boolean): Promise<string> {
    const world = frame?.world;
    if (!frame || !world) return printed(EMPTY, 0);
    try {
      const outline =
        (await this.responds(world)) && (await within(FRAME_LIMIT_MS, this.snapshot(frame, world, undefined, urls)));
      if (!outline) return printed(STUCK, 0);
      return outline.text || (frame.loadingSince === undefined ? '' : printed(EMPTY, 0));
    } catch (error) {
      if (error instanceof DocumentGone) return printed(EMPTY, 0);
      return printed(
        error instanceof BrowserError && error.code === 'LIMIT_EXCEEDED' ? 'note: this frame is too large' : STUCK,
        0,
      );
    }
  }
}
