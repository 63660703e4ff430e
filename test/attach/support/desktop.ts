// A stand-in for DSH Desktop. An Isolated Web App's <controlledframe> is a real `webview` target, as in Electron.
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { vi } from 'vitest';
import { builtFile } from '../../../src/core/assets.ts';
import { bridgeRoutes } from '../../../src/hosts/dsh/bridge/routes.ts';
import { createRouter } from '../../../src/hosts/dsh/web/router.ts';
import { PATIENT, startChromium } from './chromium.ts';

const MANIFEST = {
  id: '/',
  name: 'shell',
  version: '1.0.0',
  start_url: '/shell.html',
  display: 'standalone',
  icons: [{ src: '/icon.svg', sizes: 'any', type: 'image/svg+xml' }],
  permissions_policy: { 'controlled-frame': ['self'], 'cross-origin-isolated': ['self'] },
};

async function shellFiles() {
  const entryPoints = [fileURLToPath(new URL('shell.js', import.meta.url))];
  const { outputFiles } = await build({ entryPoints, bundle: true, write: false, minify: true });
  return {
    '/.well-known/manifest.webmanifest': ['application/manifest+json', JSON.stringify(MANIFEST)],
    '/icon.svg': [
      'image/svg+xml',
      '<svg xmlns="http://www.w3.org/2000/svg" width="256" height="256"><rect width="256" height="256"/></svg>',
    ],
    '/shell.html': [
      'text/html',
      '<!doctype html><meta charset="utf-8"><body><script src="shell.js"></script><script src="client.js"></script>',
    ],
    '/shell.js': ['text/javascript', outputFiles[0].text],
    '/client.js': ['text/javascript', readFileSync(builtFile('client.js'))],
  };
}

/** The app's origin is random, and is written only to the profile. */
function appOrigin(profile) {
  const folder = join(profile, 'Default', 'Sync Data', 'LevelDB');
  const logs = readdirSync(folder).filter((name) => name.endsWith('.log'));
  return /isolated-app:\/\/[a-z2-7]{56}/.exec(
    logs.map((name) => readFileSync(join(folder, name), 'latin1')).join(),
  )?.[0];
}

export async function startDesktop() {
  const files = await shellFiles();
  let router;
  let unmount;
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, origin);
    if (request.method === 'POST') return router ? router(request, response) : response.writeHead(404).end();
    if (files[pathname]) return response.writeHead(200, { 'content-type': files[pathname][0] }).end(files[pathname][1]);
    if (!searchParams.has('body') || desktop.drops(pathname)) return response.writeHead(404).end();
    const left = new AbortController();
    response.on('close', () => left.abort());
    fetch(origin + pathname, { method: 'POST', body: searchParams.get('body'), signal: left.signal })
      .then(async (reply) => response.writeHead(reply.status).end(await reply.text()))
      .catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  const desktop = { drops: () => false };

  const chromium = await startChromium([
    '--enable-features=IsolatedWebApps,IsolatedWebAppDevMode,ControlledFrame',
    `--install-isolated-web-app-from-url=${origin}`,
    '--enable-logging=stderr',
  ]);
  await vi.waitUntil(() => chromium.log().includes('installation successful'), PATIENT);
  const home = await vi.waitUntil(() => appOrigin(chromium.profile), PATIENT);
  await chromium.root.send('Target.createTarget', { url: `${home}/shell.html` });
  const findShell = async () => (await chromium.targets()).find(({ url }) => url.startsWith(home));
  const shell = await chromium.tabOf((await vi.waitUntil(findShell, PATIENT)).targetId);
  await vi.waitUntil(
    () => shell.run('Boolean(window.shell) && document.readyState === "complete"').catch(() => false),
    PATIENT,
  );

  return Object.assign(desktop, {
    chromium,
    shell,
    /** Serves the bridge of this runtime, or of none. */
    mount(runtime) {
      unmount?.abort();
      unmount = new AbortController();
      router = runtime && createRouter({ routes: () => bridgeRoutes(runtime), unmounted: unmount.signal });
    },
    guests: async () => (await chromium.targets()).filter(({ type }) => type === 'webview'),
    /** The person opens a tab. */
    async openTab(url) {
      const before = (await desktop.guests()).map(({ targetId }) => targetId);
      await shell.run(`shell.sidebarRight.openTab('browser', { params: { url: ${JSON.stringify(url)} } })`);
      const isNew = (guest) => guest.url === url && !before.includes(guest.targetId);
      const tab = await chromium.tabOf(
        (await vi.waitUntil(async () => (await desktop.guests()).find(isNew), PATIENT)).targetId,
      );
      await vi.waitUntil(() => tab.run(`location.protocol === 'http:' && document.readyState === 'complete'`), PATIENT);
      return tab;
    },
    async stop() {
      await chromium.stop();
      server.close();
      server.closeAllConnections();
    },
  });
}
