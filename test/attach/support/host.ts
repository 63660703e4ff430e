import { createRequire } from 'node:module';
import { startAttaching } from '../../../src/actors/attach/start.ts';
import { startTools } from '../../support/tools.ts';

export const PLAYWRIGHT_CLI = createRequire(import.meta.url).resolve('@playwright/cli/playwright-cli.js');

/** The tools as a host starts them. Sessions that are to outlive a reload come from `newSession`. */
export async function startHost(config, circumstances) {
  const tools = await startTools({ autoAttach: false, timeoutMs: 60_000, ...config });
  startAttaching(tools.runtime, circumstances);
  return { ...tools, ...tools.newSession({}, 'main') };
}

/** A form whose every use is on the site's record. */
export const FORM = `<title>Form</title><input id="name" aria-label="Name" oninput="rec('input', this.value)"
  onkeydown="rec('key', event.key)"><button id="save" onclick="rec('save', window.label ?? location.search)">Save</button>
  <a id="popup" href="/form?popup" target="_blank">More</a><script>rec('load', location.search)</script>`;
