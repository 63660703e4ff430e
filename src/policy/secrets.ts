import { sep } from 'node:path';
import type { Caller } from '../core/caller.ts';
import type { SecretSource } from '../core/config.ts';
import { BrowserError } from '../core/errors.ts';
import { PAGE_ID } from '../core/page-id.ts';
import { clip } from '../core/text.ts';
import { disguisesOf, withoutStubs } from './disguises.ts';
import { originMatcher } from './origins.ts';

/** A regular expression has a size limit, so a longer value is matched piece by piece. */
const PIECE = /.{1,128}(?:.{1,32}$)?/gsu;
/** A page may put each line of a key into an element of its own. */
const LONG_LINE = /^.{16,128}$/gmu;
const MARK = /(\[secret:[^\]\n]{1,100}\])/;

interface Secret extends SecretSource {
  isFor(origin: string): boolean;
}

/** Values that the model may use by name and never see. */
export class Secrets {
  readonly #sources = new Map<string, Secret>();
  /** Longest first, since one value may hold another. */
  readonly #known: { value: string; mark: string; patterns: RegExp[] }[] = [];
  readonly #ownFolders = new Set<string>();

  constructor(sources: Record<string, SecretSource>) {
    for (const [name, source] of Object.entries(sources)) {
      if (source.origins.length === 0)
        throw new BrowserError('INVALID_CONFIG', `secrets.${name} has no origins. Say where it may be typed.`);
      if (source.env && source.credential)
        throw new BrowserError('INVALID_CONFIG', `secrets.${name} has both env and credential. Keep one.`);
      this.#sources.set(name, { ...source, isFor: originMatcher(source.origins, `secrets.${name}.origins`, 'secure') });
      // A page may show it before it is ever typed, from an earlier login.
      this.#learn(name, source.env && process.env[source.env]);
    }
  }

  get knowsAny(): boolean {
    return this.#known.length > 0;
  }

  /** The value, if it may be typed into a document of this origin. */
  async reveal(written: string, origin: string, caller: Caller): Promise<string> {
    const [name, source] = this.#find(written);
    if (!source.isFor(origin)) {
      throw new BrowserError(
        'BLOCKED',
        `The secret ${name} is for ${source.origins.join(', ')}, and this field is in a document of ${/^https?:/.test(origin) ? origin : 'no origin'}. Nothing was typed.`,
      );
    }
    const credential = source.credential ?? name;
    const value = source.env ? process.env[source.env] : await caller.credential?.(credential);
    if (!value) {
      const missing = source.env ? `the environment variable ${source.env}` : `the DSH credential ${credential}`;
      throw new BrowserError('INVALID_CONFIG', `The secret ${name} has no value. Ask the person to set ${missing}.`);
    }
    this.#learn(name, value);
    return value;
  }

  /** An environment for child processes. Windows ignores the case of a variable's name. */
  withoutSecrets(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
    const names = new Set([...this.#sources.values()].map((source) => source.env?.toUpperCase()));
    return Object.fromEntries(Object.entries(env).filter(([name]) => !names.has(name.toUpperCase())));
  }

  /** Text may pass here more than once: marks that it already has are left alone. */
  redact(text: string): string {
    let clean = text;
    for (const { value, mark, patterns } of this.#known) {
      // First, since a stub is no longer known once a piece of it has gone.
      if (clean.includes('…')) clean = withoutStubs(clean, value, mark);
      for (const pattern of patterns) {
        if (clean.search(pattern) < 0) continue;
        const isMark = (part: string): boolean => this.#known.some((known) => known.mark === part);
        clean = clean
          .split(MARK)
          .map((part) => (isMark(part) ? part : part.replace(pattern, () => mark)))
          .join('');
      }
    }
    return clean;
  }

  /** Redacts every string in a JSON value. Keys are ours: where a page chose them, redact them first. */
  redactJson<T>(value: T): T {
    if (this.#known.length === 0) return value;
    return JSON.parse(JSON.stringify(value), (key, item: unknown) =>
      typeof item === 'string' && !this.#isOurs(key, item) ? this.redact(item) : item,
    );
  }

  /** Paths in this folder are left as they are. No name in it may hold a secret. */
  spare(folder: string): void {
    this.#ownFolders.add(folder + sep);
  }

  /** A mark that is copied from a result would reach the page as those very characters. */
  refuseMarks(text: string, advice: string): void {
    const copied = this.#known.find(({ mark }) => text.includes(mark));
    if (copied) throw new BrowserError('INVALID_INPUT', `${copied.mark} only stands for a hidden value. ${advice}`);
  }

  /** Values of our own making, which a short secret could match by chance. */
  #isOurs(key: string, value: string): boolean {
    if (key === 'outcome' || PAGE_ID.test(value)) return true;
    return /path$/i.test(key) && [...this.#ownFolders].some((folder) => value.startsWith(folder));
  }

  /** Models also write `$NAME`, `${NAME}`, `{{NAME}}`, `[secret:NAME]`, and the name in another case. */
  #find(written: string): [string, Secret] {
    const bare = written.replace(/^(\[secret:|[\s${]+)|[\s}\]]+$/g, '').toLowerCase();
    const all = [...this.#sources];
    const alike = all.filter(([name]) => name.toLowerCase() === bare);
    const found = all.find(([name]) => name === written) ?? (alike.length === 1 ? alike[0] : undefined);
    if (found) return found;
    const known =
      all.length > 0 ? `There are: ${clip(all.map(([name]) => name).join(', '), 500)}.` : 'None is configured.';
    // What was written is not repeated: it may be a password, put there by mistake.
    throw new BrowserError('INVALID_INPUT', `No secret has that name. ${known} For a plain value, use text.`);
  }

  #learn(name: string, value: string | undefined): void {
    if (!value?.trim() || this.#known.some((known) => known.value === value)) return;
    const lines = value.trim().includes('\n') ? (value.match(LONG_LINE) ?? []) : [];
    const pieces = [...(value.match(PIECE) ?? []), ...lines].filter((piece) => piece.trim());
    this.#known.push({ value, mark: `[secret:${name}]`, patterns: pieces.map(disguisesOf) });
    this.#known.sort((a, b) => b.value.length - a.value.length);
  }
}
