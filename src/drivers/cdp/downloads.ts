import { messageOf } from '../../core/errors.ts';
import { inert } from '../../core/text.ts';

/** The downloads that a page starts. */
export class Downloads {
  readonly #keep: (staged: string, name: string) => Promise<string>;
  readonly #tell: (note?: string) => void;
  readonly #names = new Map<string, string>();
  readonly #saved: { path: string }[] = [];
  /** When the latest one began. */
  began = Number.NEGATIVE_INFINITY;

  constructor(keep: (staged: string, name: string) => Promise<string>, tell: (note?: string) => void) {
    this.#keep = keep;
    this.#tell = tell;
  }

  /** The names of those that are not saved yet. */
  get unfinished(): string[] {
    return [...this.#names.values()].map(inert);
  }

  begin(guid: string, name: string): void {
    this.began = performance.now();
    this.#names.set(guid, name);
    this.#tell();
  }

  /** Without a staged file, the download has failed. */
  async end(guid: string, staged: string | undefined): Promise<void> {
    const name = this.#names.get(guid) ?? '';
    let failure = staged ? undefined : 'it was interrupted';
    try {
      if (staged) this.#saved.push({ path: await this.#keep(staged, name) });
    } catch (error) {
      failure = messageOf(error);
    }
    this.#names.delete(guid);
    this.#tell(failure && `The download ${JSON.stringify(inert(name))} failed: ${failure}.`);
  }

  takeSaved(): { path: string }[] {
    return this.#saved.splice(0);
  }
}
