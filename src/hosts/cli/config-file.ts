import { readFile } from 'node:fs/promises';
import type { Config } from '../../core/config.ts';
import { BrowserError, messageOf } from '../../core/errors.ts';
import { readGivenConfig } from '../given-config.ts';

/** JSON is YAML, so one parser reads both, and it refuses a key that is given twice. */
async function parseConfig(text: string): Promise<unknown> {
  const { parse } = await import('yaml');
  const parsed: unknown = parse(text.replace(/\r\n?/g, '\n'), { logLevel: 'error' });
  // An empty file is more likely a failed write than a wish to drop every rule.
  if (parsed === null) throw new Error('It is empty. For the defaults, write {} or leave --config out.');
  return parsed;
}

/** Windows PowerShell's `>` writes UTF-16. The decoder drops the byte order mark. */
const decode = (bytes: Buffer): string =>
  new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8', { fatal: true }).decode(bytes);

export async function loadConfig(file: string | undefined): Promise<Config> {
  if (file === undefined) return readGivenConfig({});
  try {
    return readGivenConfig(await parseConfig(decode(await readFile(file))));
  } catch (cause) {
    // After its first line the parser quotes the file, which may hold a token.
    const [problem] = messageOf(cause).split(/:?\n/);
    const advice = problem?.startsWith('Unresolved alias') ? '. Put a value that starts with * in quotes.' : '';
    throw new BrowserError('INVALID_CONFIG', `${file}: ${problem}${advice}`, { cause });
  }
}
