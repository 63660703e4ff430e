// @playwright/cli: one Node process per call, talking to a daemon.
import fs from 'node:fs';
import path from 'node:path';
import { run } from '../../lib/processes.mjs';
import { installed } from '../installed.mjs';
import { formScript, withResult } from './playwright-shared.mjs';

export function playwrightCli(box) {
  const cli = (...args) =>
    run(process.execPath, [installed('@playwright/cli/playwright-cli.js'), ...args], { cwd: box.dir, env: box.env });
  const call = async (...args) => ({ text: await cli(...args) });
  const config = path.join(box.dir, 'cli.config.json');
  fs.writeFileSync(
    config,
    JSON.stringify({
      browser: {
        browserName: 'chromium',
        launchOptions: { executablePath: box.chromium, headless: true },
        contextOptions: { viewport: { width: 1280, height: 720 } },
      },
    }),
  );
  let daemon;
  return {
    async open(url) {
      daemon = Number((await cli('open', url, `--config=${config}`, '--idle-timeout=900000')).match(/pid (\d+)/)[1]);
    },
    navigate: (url) => call('goto', url),
    snapshot: () => call('snapshot'),
    click: (ref) => call('click', ref),
    fill: (ref, text) => call('fill', ref, text),
    evaluate: async (expression) =>
      withResult(await call('run-code', `async page => page.evaluate(() => (${expression}))`)),
    async screenshot() {
      const reply = await call('screenshot');
      return { ...reply, image: () => fs.readFileSync(path.resolve(box.dir, reply.text.match(/\]\((.+?\.png)\)/)[1])) };
    },
    submitForm: (form, seen) => seen(call('run-code', `async page => { ${formScript(form)} }`)),
    schema: async () => fs.readFileSync(installed('@playwright/cli/skills/playwright-cli/SKILL.md'), 'utf8'),
    pids: () => (daemon ? [daemon] : []),
    close: () => cli('close'),
  };
}
