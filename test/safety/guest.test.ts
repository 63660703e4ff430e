// Snippets in a guest page, inside a stand-in for the Desktop window.
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { bridgeOf } from '../../src/actors/attach/bridge.ts';
import { PATIENT } from '../attach/support/chromium.ts';
import { startDesktop } from '../attach/support/desktop.ts';
import { startHost } from '../attach/support/host.ts';
import { startSite } from '../support/site.ts';

let desktop, site, host;
beforeAll(async () => {
  site = await startSite({
    '/': `<input oninput="rec('typed', this.value)"><button onclick="rec('asked', confirm('Sure?') && confirm('Really?'))">Ask</button>`,
  });
  desktop = await startDesktop();
  vi.stubEnv('DSH_DESKTOP_USER_DATA_DIR', desktop.chromium.profile);
  host = await startHost({}, { inDesktop: true });
  desktop.mount(host.runtime);
  await desktop.shell.run('shell.reset(), shell.unloadPlugin(), shell.loadPlugin()');
  await vi.waitUntil(() => bridgeOf(host.runtime).isLive, PATIENT);
});
afterAll(async () => {
  vi.unstubAllEnvs();
  await host.stop();
  await desktop.stop();
  site.close();
});

test('a snippet types into its guest, reloads only that, and leaves its dialog open', async () => {
  const { pageId } = await host.call('browser_open', { url: site.url() });
  const run = (code) => host.call('browser_run_code', { pageId, code });
  await desktop.shell.run(`(window.composer = document.body.appendChild(document.createElement('input'))).focus()`);
  await run(`await page.fill('input', 'Ada')`);
  await expect.poll(() => site.values('typed'), PATIENT).toEqual(['Ada']);
  await run('await page.reload()');
  expect([await desktop.shell.run('composer.value'), site.hits('/')]).toEqual(['', ['GET', 'GET']]);
  await expect(run('await page.setViewportSize({ width: 99, height: 99 })')).rejects.toThrow(/belongs to DSH/);
  await expect(run(`await page.goto('${desktop.chromium.url}/json')`)).rejects.toThrow(/^BLOCKED.*debugging port/);
  // Unless the shell says that it will answer, this element cancels every dialog at once.
  await desktop.shell.run(
    `document.querySelector('controlledframe').addEventListener('dialog', (event) => (window.kept = event).preventDefault())`,
  );
  await expect(run(`await page.click('button')`)).rejects.toThrow(/^DIALOG_OPEN/);
  expect((await host.call('browser_dialog', { pageId, accept: true })).dialog.message).toBe('Really?');
  await host.call('browser_dialog', { pageId, accept: true });
  await expect.poll(() => site.values('asked'), PATIENT).toEqual([true]);
});
