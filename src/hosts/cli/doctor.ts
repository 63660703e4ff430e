import { rm } from 'node:fs/promises';
import { planOf } from '../../actors/attach/plan.ts';
import { reconnect, status } from '../../actors/attach/status.ts';
import type { Config } from '../../core/config.ts';
import { messageOf } from '../../core/errors.ts';
import { findBrowser } from '../../drivers/cdp/find-browser.ts';
import { Artifacts } from '../../files/artifacts.ts';
import { dataFolder } from '../../files/folders.ts';
import { listProfiles, profileFolder } from '../../files/profiles.ts';
import { PageRules } from '../../policy/page-rules.ts';
import { selectTools } from '../../tools/catalog.ts';
import { loadConfig } from './config-file.ts';
import { type LocalSession, withSession } from './local-session.ts';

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
  const unset = Object.entries(config.secrets).find(([, { env }]) => env && !process.env[env]);
  if (unset) throw new Error(`The secret ${unset[0]} has no value. Set the environment variable ${unset[1].env}.`);
  return `${offered.length} tools are offered`;
}

async function openBlankPage({ call }: LocalSession): Promise<void> {
  const { value } = await call('browser_open', { url: 'about:blank' });
  await call('browser_snapshot', { pageId: String(value.pageId) });
}

/** In a throwaway context, so that a profile in use is left alone. */
function checkBrowser(config: Config): Promise<string> {
  return withSession({ ...config, isolated: true, confirmOrigins: [] }, async (local) => {
    if (planOf(local.session.runtime) !== 'launch') return 'none is launched, since the config names an endpoint';
    const executable = findBrowser(config);
    await openBlankPage(local).catch((error) => {
      const remedy = 'Run that program by hand to see what it lacks, or set executablePath to another browser.';
      throw new Error(messageOf(error).replace('Run `dsh-browser doctor`.', remedy));
    });
    return `${executable} starts and opens a page`;
  });
}

/** A browser that is attached to is somebody's, so no page is opened in it. */
function checkEndpoint(config: Config): Promise<string> {
  return withSession({ ...config, confirmOrigins: [] }, async (local) => {
    const { runtime } = local.session;
    const plan = planOf(runtime);
    if (plan === 'launch') return "none is configured. To check DSH Desktop's, use a config with target: attach.";
    if (plan === 'webdriver')
      return openBlankPage(local).then(() => 'webdriverUrl lends a browser, which opens a page');
    const problem = await reconnect(runtime, undefined, AbortSignal.timeout(config.attachTimeoutMs));
    if (problem) throw new Error(problem);
    const { cdpUrl, cli } = await status(runtime, undefined);
    if (cli?.error) throw new Error(cli.error);
    return `${cdpUrl} accepts a connection`;
  });
}

function checkService(config: Config): Promise<string> | string {
  if (!config.baseUrl) return 'built in';
  return withSession(config, async ({ call }) => {
    await call('dsb_health', {});
    return 'baseUrl answers';
  });
}

async function checkData(config: Config): Promise<string> {
  await rm(await new Artifacts(config).save('doctor', 'txt', ''));
  return `${dataFolder(config)} is writable`;
}

async function checkProfile(config: Config): Promise<string> {
  const [own, stored] = await Promise.all([profileFolder(config, process.cwd()), listProfiles(config)]);
  const lines = stored.map(
    ({ folder, workspace, inUse }) => `${folder} is for ${workspace}${inUse ? ' (in use)' : ''}`,
  );
  return [
    config.isolated ? 'isolated is on, so no logins are kept.' : `This workspace's logins are kept in ${own}`,
    ...lines,
    "To clear a workspace's logins, delete its folder while it is not in use.",
  ].join('\n');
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
