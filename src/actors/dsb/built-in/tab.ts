import { BrowserError } from '../../../core/errors.ts';
import type { Modifier, RefTarget } from '../../../core/steps.ts';
import { CdpPage } from '../../../drivers/cdp/page.ts';
import type { World } from '../../../drivers/cdp/world.ts';
import type { Page } from '../../page.ts';

/**
 * A page, and what the protocol remembers about it. An index is another name for a ref. Within a document it is
 * never given to a second element, so one from an earlier reading is either still right or stale.
 */
export class Tab {
  readonly page: Page;
  /** The indexed text as last read. */
  text: string | undefined;
  pointer = { x: 0, y: 0 };
  buttons = 0;
  modifiers: Modifier[] = [];
  #document: World | undefined;
  #refs: string[] = [];
  #indices = new Map<string, number>();

  constructor(page: Page) {
    this.page = page;
  }

  /** Whether the indices belong to the document that is shown now. */
  get isNumbered(): boolean {
    const { driver } = this.page;
    return this.#document !== undefined && driver instanceof CdpPage && driver.frames.main.world === this.#document;
  }

  /** Indices start from 0 when a new document is first read. */
  number(document: World): void {
    if (document === this.#document) return;
    this.#document = document;
    this.#refs = [];
    this.#indices = new Map();
  }

  indexOf(ref: string): number {
    const index = this.#indices.get(ref) ?? this.#refs.push(ref) - 1;
    this.#indices.set(ref, index);
    return index;
  }

  targetAt(index: number): RefTarget {
    const ref = this.#refs[index];
    if (ref) return { ref };
    throw new BrowserError('STALE_REF', `No element has the index ${index}. Read the state for fresh indices.`);
  }

  withIndices(text: string): string {
    const numbered = this.isNumbered;
    return text
      .replaceAll('[index=', '[index\\=')
      .replace(/ \[ref=(\w+)\]/g, (_, ref: string) => (numbered ? ` [index=${this.indexOf(ref)}]` : ''));
  }
}
