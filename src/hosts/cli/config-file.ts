import { readFile } from 'node:fs/promises';
import type { Config } from '../../core/config.ts';
import { BrowserError, messageOf } from '../../core/errors.ts';
import { readGivenConfig } from '../given-config.ts';

/** JSON is YAML, so one parser reads both, and it refuses a key that is given twice. */
async function parseConfig(text: string): Promise<unknown> {
  const { parse } = await import('yaml');
  return parse(text, { logLevel: 'error' });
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
    throw new BrowserError('INVALID_CONFIG', `${file}: ${problem}`, { cause });
  }
}
