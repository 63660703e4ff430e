import type { Caller } from '../core/caller.ts';
import type { SecretSource } from '../core/config.ts';
import { BrowserError } from '../core/errors.ts';
import { originMatcher } from './origins.ts';

/** Values that the model may use by name and never see. */
export class Secrets {
  readonly #sources: Map<string, SecretSource>;
  readonly #known = new Map<string, string>();

  constructor(sources: Record<string, SecretSource>) {
    this.#sources = new Map(Object.entries(sources));
  }

  /** The value, if it may be typed into a document of this origin. */
  async reveal(name: string, origin: string, caller: Caller): Promise<string> {
    const source = this.#sources.get(name);
    if (!source) throw new BrowserError('INVALID_INPUT', `No secret is called ${name}.`);
    if (!originMatcher(source.origins, 'secrets')(origin))
      throw new BrowserError('BLOCKED', `${name} is not for ${origin}.`);
    const value = source.env ? process.env[source.env] : await caller.credential?.(source.credential ?? name);
    if (!value) throw new BrowserError('INVALID_CONFIG', `The secret ${name} has no value.`);
    this.#known.set(value, name);
    return value;
  }

  /** An environment for child processes. */
  withoutSecrets(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
    const names = new Set([...this.#sources.values()].map((source) => source.env));
    return Object.fromEntries(Object.entries(env).filter(([name]) => !names.has(name)));
  }

  redact(text: string): string {
    let clean = text;
    for (const [value, name] of this.#known) clean = clean.replaceAll(value, `[secret:${name}]`);
    return clean;
  }

  /** Redacts every string in a JSON value. */
  redactJson<T>(value: T): T {
    if (this.#known.size === 0) return value;
    return JSON.parse(JSON.stringify(value), (_key, item: unknown) =>
      typeof item === 'string' ? this.redact(item) : item,
    );
  }
}
