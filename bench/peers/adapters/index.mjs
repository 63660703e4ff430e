// An adapter is made from a sandbox. Its calls resolve to a reply whose `text` is what the model receives.
//   required: open(url) navigate(url) snapshot(mode) click(ref, {see}) fill(ref, text) pids() close()
//             evaluate(expression) -> reply.value    screenshot() -> reply.image()
//   optional: modes prepare() schema() waitText(text) clickWaitSnapshot(ref, text) submitForm(form, seen)
//   A truncated snapshot gives its complete text through reply.full().
import { agentBrowserCli } from './agent-browser-cli.mjs';
import { agentBrowserMcp } from './agent-browser-mcp.mjs';
import { devtoolsMcp } from './devtools-mcp.mjs';
import { floor } from './floor.mjs';
import { ours } from './ours.mjs';
import { playwrightCli } from './playwright-cli.mjs';
import { playwrightMcp } from './playwright-mcp.mjs';

const FLOORS = ['cdp', 'cdp-diff'];

export const CONTESTANTS = {
  ours: { kind: 'ours', create: ours },
  'ab-cli': { kind: 'peer', create: agentBrowserCli },
  'ab-mcp': { kind: 'peer', create: agentBrowserMcp },
  'pw-mcp': { kind: 'peer', create: (box) => playwrightMcp(box, { tuned: false }) },
  'pw-mcp-tuned': { kind: 'peer', create: (box) => playwrightMcp(box, { tuned: true }) },
  devtools: { kind: 'peer', create: devtoolsMcp },
  'pw-cli': { kind: 'peer', create: playwrightCli },
  ...Object.fromEntries(FLOORS.map((engine) => [engine, { kind: 'floor', create: (box) => floor(box, engine) }])),
};
