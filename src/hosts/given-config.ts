import { closest, distance } from 'fastest-levenshtein';
import { type Config, ConfigSchema, resolveConfig } from '../core/config.ts';
import { BrowserError } from '../core/errors.ts';
import { parseBaseUrl } from '../drivers/service/base-url.ts';
import { isObject } from '../drivers/service/envelope.ts';
import { builtCards } from './built-cards.ts';

/** With these, dsh-plugin-deepseek-browser-use fetches and builds its Java service. There is nothing here to apply them to. */
export const JAVA_CHECKOUT_KEYS = [
  'backendAutoUpdate',
  'backendInstallDependencies',
  'backendRepoDir',
  'backendRepository',
];

/** ` Did you mean …?`, when one of the known words is near enough. */
export function suggestion(word: string, known: string[]): string {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_\s]/g, '');
  const nearest = closest(plain(word), known.map(plain));
  const match = known.find((candidate) => plain(candidate) === nearest);
  return match && distance(plain(word), nearest) <= Math.max(2, word.length / 3) ? ` Did you mean ${match}?` : '';
}

function unknownKeys(given: unknown, schemas: object | undefined, path: string): string[] {
  const known = Object.keys(schemas ?? {});
  return Object.keys(isObject(given) ? given : {})
    .filter((key) => !known.includes(key))
    .map((key) => `Unknown key ${JSON.stringify(path + key)}.${suggestion(key, known)}`);
}

/** People quote numbers, and write `yes` for true. */
function asMeant(key: string, value: unknown): unknown {
  if (typeof value !== 'string') return value;
  const type = ConfigSchema.dict?.[key]?.type;
  if (type === 'number' && /^\s*\d+\s*$/.test(value)) return Number(value);
  if (type === 'boolean' && /^(true|yes|on|false|no|off)$/i.test(value)) return /^(true|yes|on)$/i.test(value);
  return value;
}

/** A misspelt name would leave its tool on. */
function checkDisabledTools({ disabledTools, toolPrefix }: Config): void {
  const names = builtCards().flatMap(({ name }) => [name, toolPrefix + name]);
  const unknown = disabledTools.find((name) => !names.includes(name));
  if (unknown)
    throw new BrowserError(
      'INVALID_CONFIG',
      `disabledTools names ${unknown}, which is no tool.${suggestion(unknown, names)}`,
    );
}

/** Resolves a config as a person wrote it. An unknown key is an error: a misspelt `allowedOrigins` would allow everything. */
export function readGivenConfig(given: unknown): Config {
  if (!isObject(given)) throw new BrowserError('INVALID_CONFIG', 'The config must be a mapping of keys to values.');
  const raw = Object.fromEntries(Object.entries(given).filter(([key]) => !JAVA_CHECKOUT_KEYS.includes(key)));
  const secrets = Object.entries(isObject(raw.secrets) ? raw.secrets : {});
  const faults = [
    ...unknownKeys(raw, ConfigSchema.dict, ''),
    ...secrets.flatMap(([name, source]) =>
      unknownKeys(source, ConfigSchema.dict?.secrets?.inner?.dict, `secrets.${name}.`),
    ),
  ];
  // A model's API refuses the whole request for one tool with another kind of name.
  if (!/^[\w-]{0,40}$/.test(String(raw.toolPrefix ?? ''))) {
    faults.push('toolPrefix takes at most 40 letters, digits, "_" and "-".');
  }
  if (faults.length > 0) throw new BrowserError('INVALID_CONFIG', `${faults.join(' ')} See docs/config.md.`);
  // In YAML, a key with nothing after it is null.
  const filled = Object.entries(raw).filter(([, value]) => value !== null);
  const config = resolveConfig(Object.fromEntries(filled.map(([key, value]) => [key, asMeant(key, value)])));
  // A wrong address is told at the start, not in the middle of a task.
  if (config.baseUrl) parseBaseUrl(config.baseUrl);
  if (config.disabledTools.length > 0) checkDisabledTools(config);
  return config;
}
