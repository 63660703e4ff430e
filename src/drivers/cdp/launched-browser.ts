import { type ChildProcess, spawn } from 'node:child_process';
import { Readable, Writable } from 'node:stream';
import { abortable, ignore, within } from '../../core/async.ts';
import type { Config } from '../../core/config.ts';
import { BrowserError, messageOf } from '../../core/errors.ts';
import { acquireProfile, profileFolder } from '../../files/profiles.ts';
import type { PageRules } from '../../policy/page-rules.ts';
import type { BrowserConnection, BrowserSource, Owner } from '../contract.ts';
import { CdpConnection } from './connection.ts';
import { findBrowser } from './find-browser.ts';
import { withResolverRules } from './network-guard.ts';
import { OwnBrowser } from './own-browser.ts';
import { pipeTransport } from './pipe-transport.ts';

/** Long enough to write cookies out, and short enough for the five seconds that DSH allows at exit. */
const EXIT_WAIT_MS = 3000;

const DISABLED_FEATURES = [
  'Translate',
  'MediaRouter',
  'OptimizationHints',
  'PaintHolding',
  'RenderDocument',
  'HttpsUpgrades',
  'AutofillServerCommunication',
  'WebUIOmniboxPopup',
  'WebUIOmniboxAimPopup',
  // After input, it would hold a page's timers back until the next frame.
  'DeferRendererTasksAfterInput',
];

function flagsFor(config: Config, profile: string): string[] {
  return [
    '--remote-debugging-pipe',
    `--user-data-dir=${profile}`,
    '--no-startup-window',
    '--no-first-run',
    '--no-default-browser-check',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    '--disable-extensions',
    '--disable-default-apps',
    '--disable-component-extensions-with-background-pages',
    '--disable-field-trial-config',
    '--disable-breakpad',
    '--disable-back-forward-cache',
    '--disable-background-timer-throttling',
    '--disable-backgrounding-occluded-windows',
    '--disable-renderer-backgrounding',
    '--disable-ipc-flooding-protection',
    '--disable-hang-monitor',
    '--disable-smooth-scrolling',
    '--disable-search-engine-choice-screen',
    '--hide-crash-restore-bubble',
    '--password-store=basic',
    '--use-mock-keychain',
    // On Windows the browser would otherwise start itself again, without our pipe.
    '--edge-skip-compat-layer-relaunch',
    '--do-not-de-elevate',
    '--enable-features=CDPScreenshotNewSurface',
    `--disable-features=${DISABLED_FEATURES.join()}`,
    ...(config.headless ? ['--headless', '--hide-scrollbars', '--mute-audio'] : []),
    // Chromium refuses to start as root with its sandbox on.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ...config.launchArgs,
  ];
}

function connectTo(child: ChildProcess): CdpConnection {
  const [, , , toBrowser, fromBrowser] = child.stdio ?? [];
  if (toBrowser instanceof Writable && fromBrowser instanceof Readable)
    return new CdpConnection(pipeTransport(toBrowser, fromBrowser));
  throw new Error('no pipe could be opened');
}

async function launch(rules: PageRules, workspace: string, signal: AbortSignal): Promise<BrowserConnection> {
  const executable = findBrowser(rules.config);
  const profile = await acquireProfile(rules.config, workspace);
  const flags = [...profile.flags, ...flagsFor(rules.config, profile.folder)];
  const child = spawn(executable, withResolverRules(flags, rules.network), {
    stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
    env: rules.secrets.withoutSecrets(process.env),
    windowsHide: rules.config.headless,
    // Linux shares the cores out by session. In the host's own, every busy page would weigh as much as the host.
    detached: process.platform === 'linux',
  });
  let complaint = '';
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    complaint = (complaint + text).slice(-600);
  });
  const exited = new Promise<true>((resolve) => {
    child.once('exit', () => resolve(true));
    child.on('error', (error) => {
      complaint = error.message;
      resolve(true);
    });
  });
  const released = exited.then(() => profile.release()).catch(ignore);
  const end = async (graceMs: number): Promise<void> => {
    if (!(await within(graceMs, exited))) child.kill('SIGKILL');
    await released;
    child.stderr?.destroy();
  };
  try {
    const connection = connectTo(child);
    const browser = new OwnBrowser(connection, rules, profile, () => end(EXIT_WAIT_MS));
    await abortable(browser.start(), signal);
    return browser;
  } catch (cause) {
    await end(100);
    const advice = rules.config.headless
      ? 'Run `dsh-browser doctor`.'
      : 'A headed browser needs a display: set headless to true if there is none.';
    throw new BrowserError(
      'BROWSER_UNAVAILABLE',
      `${executable} did not start: ${complaint.trim() || messageOf(cause)} ${advice}`,
      { cause },
    );
  }
}

/** A browser of our own: one per workspace, or one for all isolated sessions. */
export async function launchedBrowser(rules: PageRules, { workspace }: Owner): Promise<BrowserSource> {
  return {
    key: rules.config.isolated ? 'launch' : `launch:${await profileFolder(rules.config, workspace)}`,
    borrowed: false,
    connect: (signal) => launch(rules, workspace, signal),
  };
}
