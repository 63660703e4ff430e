import type { Caller } from '../core/caller.ts';
import type { SecretSource } from '../core/config.ts';
import { BrowserError } from '../core/errors.ts';
import { PAGE_ID } from '../core/page-id.ts';
import { clip } from '../core/text.ts';
import { disguisesOf } from './disguises.ts';
import { originMatcher } from './origins.ts';

/** A regular expression has a size limit, so a longer value is matched piece by piece. */
const PIECE = /.{1,128}(?:.{1,32}$)?/gsu;
const MIN_STUB_CHARS = 4;
const MARK = /(\[secret:[^\]\n]{1,100}\])/;
/** Values of our own making, which a short secret could match by chance. */
const OWN_KEYS = new Set(['outcome', 'snapshotPath']);

interface Secret extends SecretSource {
  isFor(origin: string): boolean;
}

/** A text that was cut short in the page may end in the start of the value. */
function withoutStubs(text: string, value: string, mark: string): string {
  const start = value.slice(0, MIN_STUB_CHARS);
  const parts = text.split('…');
  const mended = parts.map((part, index) => {
    const at = index < parts.length - 1 ? part.indexOf(start, part.length - value.length) : -1;
    return at >= 0 && value.startsWith(part.slice(at)) ? part.slice(0, at) + mark : part;
  });
  return mended.join('…');
}

/** Values that the model may use by name and never see. */
export class Secrets {
  readonly #sources = new Map<string, Secret>();
  /** Longest first, since one value may hold another. */
  readonly #known: { value: string; mark: string; patterns: RegExp[] }[] = [];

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
      for (const pattern of patterns) {
        if (clean.search(pattern) < 0) continue;
        const isMark = (part: string): boolean => this.#known.some((known) => known.mark === part);
        clean = clean
          .split(MARK)
          .map((part) => (isMark(part) ? part : part.replace(pattern, () => mark)))
          .join('');
      }
      if (clean.includes('…')) clean = withoutStubs(clean, value, mark);
    }
    return clean;
  }

  /** Redacts every string in a JSON value. Keys are ours: where a page chose them, redact them first. */
  redactJson<T>(value: T): T {
    if (this.#known.length === 0) return value;
    return JSON.parse(JSON.stringify(value), (key, item: unknown) =>
      typeof item === 'string' && !(OWN_KEYS.has(key) || PAGE_ID.test(item)) ? this.redact(item) : item,
    );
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
    const pieces = (value.match(PIECE) ?? []).filter((piece) => piece.trim());
    this.#known.push({ value, mark: `[secret:${name}]`, patterns: pieces.map(disguisesOf) });
    this.#known.sort((a, b) => b.value.length - a.value.length);
  }
}
