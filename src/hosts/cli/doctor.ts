import { existsSync } from 'node:fs';
import type { Config } from '../../core/config.ts';
import { BrowserError, messageOf } from '../../core/errors.ts';
import { findBrowser } from '../../drivers/cdp/find-browser.ts';
import { Artifacts } from '../../files/artifacts.ts';
import { dataFolder } from '../../files/folders.ts';
import { PageRules } from '../../policy/page-rules.ts';
import { selectTools } from '../../tools/catalog.ts';
import { suggestion } from '../given-config.ts';
import { loadConfig } from './config-file.ts';
import { withSession } from './local-session.ts';

/** Resolves to what it found, or throws a message that ends with the remedy. */
type Check = () => Promise<string> | string;

function nodeIsAtLeast(major: number, minor: number): boolean {
  const [hasMajor = 0, hasMinor = 0] = process.versions.node.split('.').map(Number);
  return hasMajor > major || (hasMajor === major && hasMinor >= minor);
}

function checkNode(): string {
  if (!nodeIsAtLeast(20, 19)) throw new Error(`${process.version} is too old. Install Node 20.19 or later.`);
  return nodeIsAtLeast(22, 19) ? process.version : `${process.version} (enough for MCP; DSH itself needs 22.19)`;
}

async function checkConfig(config: Config): Promise<string> {
  new PageRules(config);
  const offered = await selectTools(config);
  const every = await selectTools({ ...config, toolset: 'both', disabledTools: [] });
  const names = every.flatMap(({ name }) => [name, config.toolPrefix + name]);
  const unknown = config.disabledTools.find((name) => !names.includes(name));
  if (unknown) throw new Error(`disabledTools names ${unknown}, which is no tool.${suggestion(unknown, names)}`);
  const unset = Object.entries(config.secrets).find(([, { env }]) => env && !process.env[env]);
  if (unset) throw new Error(`The secret ${unset[0]} has no value. Set the environment variable ${unset[1].env}.`);
  return `${offered.length} tools are offered`;
}

const attaches = (config: Config): boolean =>
  config.target === 'attach' ||
  (config.target === 'auto' && Boolean(config.cdpUrl || config.webdriverUrl || config.cdpPortFile !== 'auto'));

/** In a throwaway context, so that a profile in use is left alone. */
async function checkBrowser(config: Config): Promise<string> {
  if (attaches(config)) return 'none is launched, since the config attaches to one';
  const executable = findBrowser(config);
  await withSession({ ...config, target: 'launch', isolated: true, confirmOrigins: [] }, async ({ call }) => {
    const { value } = await call('browser_open', { url: 'about:blank' });
    await call('browser_snapshot', { pageId: String(value.pageId) });
  }).catch((error) => {
    const remedy = 'Run that program by hand to see what it lacks, or set executablePath to another browser.';
    throw new Error(messageOf(error).replace('Run `dsh-browser doctor`.', remedy));
  });
  return `${executable} starts and opens a page`;
}

function checkEndpoint(config: Config): Promise<string> | string {
  if (!attaches(config)) return 'none is configured';
  return withSession(config, async ({ call }) => {
    const { value, text } = await call('browser_status', { action: 'attach' });
    if (!value.attached) throw new Error(text);
    return `attached to ${value.cdpUrl}`;
  });
}

function checkService(config: Config): Promise<string> | string {
  if (!config.baseUrl) return 'built in';
  return withSession(config, async ({ call }) => {
    await call('dsb_health', {});
    return `${config.baseUrl} answers`;
  });
}

async function checkData(config: Config): Promise<string> {
  const folder = dataFolder(config);
  await new Artifacts(config).save('doctor', 'txt', '').catch((cause) => {
    throw new BrowserError('INVALID_CONFIG', `${messageOf(cause)}. Make ${folder} writable, or set dataDir.`);
  });
  return `${folder} is writable`;
}

function checkProfile(config: Config): string {
  if (config.isolated) return 'none is kept, since isolated is on';
  const folder = dataFolder(config);
  return existsSync(folder)
    ? `${folder} holds this workspace's logins. To clear them, close its browser and delete that folder.`
    : `${folder} will hold this workspace's logins. Deleting that folder clears them.`;
}

async function report(topic: string, check: Check): Promise<void> {
  const print = (verdict: string, text: string): void =>
    console.log(`${verdict.padEnd(6)}${topic.padEnd(13)}${text.replaceAll('\n', `\n${' '.repeat(19)}`)}`);
  try {
    print('ok', await check());
  } catch (error) {
    print('FAULT', messageOf(error));
    process.exitCode = 1;
  }
}

export async function doctor(configFile: string | undefined): Promise<void> {
  await report('Node', checkNode);
  const loading = loadConfig(configFile);
  await report('Config', async () => `${configFile ?? 'the defaults'}: ${await checkConfig(await loading)}`);
  // With a broken file the defaults stand in, so that the rest is still checked.
  const config = await loading.then((loaded) => new PageRules(loaded).config).catch(() => loadConfig(undefined));
  await report('Browser', () => checkBrowser(config));
  await report('Endpoint', () => checkEndpoint(config));
  await report('dsb service', () => checkService(config));
  await report('Data', () => checkData(config));
  await report('Profile', () => checkProfile(config));
}
