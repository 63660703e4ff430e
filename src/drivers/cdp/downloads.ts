import { messageOf } from '../../core/errors.ts';
import { inert } from '../../core/text.ts';
import type { Owner } from '../contract.ts';

/** Downloads outlive their page. What comes of them is then told by any page of that session. */
const ofClosedPages = new WeakMap<Owner, Downloads[]>();

/** The downloads that a page starts. */
export class Downloads {
  readonly #owner: Owner;
  readonly #keep: (staged: string, name: string) => Promise<string>;
  readonly #changed: () => void;
  readonly #names = new Map<string, string>();
  readonly #ended: ({ path: string } | { failure: string })[] = [];
  /** When the latest one began. */
  began = Number.NEGATIVE_INFINITY;

  constructor(owner: Owner, keep: (staged: string, name: string) => Promise<string>, changed: () => void) {
    this.#owner = owner;
    this.#keep = keep;
    this.#changed = changed;
  }

  /** The names of those that are not saved yet. */
  get unfinished(): string[] {
    return [...this.#names.values()].map(inert);
  }

  get unfinishedNote(): string | undefined {
    if (this.#names.size === 0) return undefined;
    return `Still downloading ${this.unfinished.join(', ')}. Its path comes with a later result.`;
  }

  begin(guid: string, name: string): void {
    this.began = performance.now();
    this.#names.set(guid, name);
    this.#changed();
  }

  /** Without a staged file, the download has failed. */
  async end(guid: string, staged: string | undefined): Promise<void> {
    const name = this.#names.get(guid) ?? '';
    const failed = (why: string): { failure: string } => ({
      failure: `The download ${JSON.stringify(inert(name))} failed: ${why}.`,
    });
    try {
      this.#ended.push(staged ? { path: await this.#keep(staged, name) } : failed('it was interrupted'));
    } catch (error) {
      this.#ended.push(failed(messageOf(error)));
    }
    this.#names.delete(guid);
    this.#changed();
  }

  outlivePage(): void {
    if (this.#names.size + this.#ended.length > 0)
      ofClosedPages.set(this.#owner, [...(ofClosedPages.get(this.#owner) ?? []), this]);
  }

  take(): { saved: { path: string }[]; failures: string[] } {
    const orphans = ofClosedPages.get(this.#owner) ?? [];
    const ended = [this, ...orphans].flatMap((downloads) => downloads.#ended.splice(0));
    const unfinished = orphans.filter((downloads) => downloads.#names.size > 0);
    if (orphans.length > 0) ofClosedPages.set(this.#owner, unfinished);
    return {
      saved: ended.filter((end) => 'path' in end),
      failures: ended.flatMap((end) => ('failure' in end ? end.failure : [])),
    };
  }
}
