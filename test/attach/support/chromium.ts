// A Chromium that stands for the person's own: started here, with a debugging port of its choosing.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { connectSocket } from '../../../src/drivers/attach/socket.ts';
import { findBrowser } from '../../../src/drivers/cdp/find-browser.ts';
import { scratch, THEIR_FLAGS } from '../../support/tools.ts';

export const PATIENT = { timeout: 15_000, interval: 50 };

export async function startChromium(flags = []) {
  const place = scratch();
  const profile = join(place.root, 'profile');
  const portFile = join(profile, 'DevToolsActivePort');
  const common = [...THEIR_FLAGS, '--remote-debugging-port=0', `--user-data-dir=${profile}`];
  const child = spawn(findBrowser({ browser: 'auto' }), [...common, ...flags, 'about:blank'], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(child, 'exit');
  let log = '';
  child.stderr.on('data', (text) => {
    log += text;
  });
  await vi.waitUntil(() => existsSync(portFile) && readFileSync(portFile, 'utf8').includes('/devtools'), PATIENT);
  const [port, path] = readFileSync(portFile, 'utf8').split('\n');
  const socketUrl = `ws://127.0.0.1:${port}${path}`;
  const connection = await connectSocket(new URL(socketUrl), AbortSignal.timeout(PATIENT.timeout));
  const { root } = connection;

  /** The person's hands on a tab. */
  async function tabOf(targetId) {
    const session = connection.session(
      (await root.send('Target.attachToTarget', { targetId, flatten: true })).sessionId,
    );
    async function run(expression) {
      const reply = await session.send('Runtime.evaluate', { expression, returnByValue: true, awaitPromise: true });
      if (reply.exceptionDetails) throw new Error(reply.result.description);
      return reply.result.value;
    }
    const select = () => root.send('Target.activateTarget', { targetId });
    return { targetId, session, run, select, close: () => root.send('Target.closeTarget', { targetId }) };
  }

  async function quit() {
    root.send('Browser.close').catch(() => {});
    const timer = setTimeout(() => child.kill('SIGKILL'), 5000);
    await exited;
    clearTimeout(timer);
  }

  return {
    profile,
    portFile,
    socketUrl,
    url: `http://127.0.0.1:${port}`,
    root,
    log: () => log,
    tabOf,
    targets: async () => (await root.send('Target.getTargets', {})).targetInfos,
    async openTab(url, options = {}) {
      const tab = await tabOf((await root.send('Target.createTarget', { url, ...options })).targetId);
      const isLoaded = () => tab.run(`location.href !== 'about:blank' && document.readyState === 'complete'`);
      await vi.waitUntil(() => isLoaded().catch(() => false), PATIENT);
      return tab;
    },
    async stop() {
      await quit();
      place.remove();
    },
  };
}
