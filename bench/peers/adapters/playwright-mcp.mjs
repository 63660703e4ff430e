// @playwright/mcp. "Tuned" drops the 500 ms settle, the code echo and the snapshot after each action.
import { McpClient } from '../../lib/mcp.mjs';
import { installed } from '../installed.mjs';
import { formScript, withResult } from './playwright-shared.mjs';

const TUNED = ['--timeout-settle', '0', '--codegen', 'none', '--snapshot-mode', 'none'];

export function playwrightMcp(box, { tuned }) {
  const mcp = new McpClient();
  const navigate = (url) => mcp.call('browser_navigate', { url });
  return {
    ...mcp.common(),
    async open(url) {
      const args = [
        '--headless',
        '--isolated',
        '--executable-path',
        box.chromium,
        '--viewport-size',
        '1280x720',
        ...(tuned ? TUNED : []),
      ];
      await mcp.start(process.execPath, [installed('@playwright/mcp/cli.js'), ...args], { cwd: box.dir, env: box.env });
      await navigate(url);
    },
    navigate,
    snapshot: () => mcp.call('browser_snapshot'),
    click: (target) => mcp.call('browser_click', { target }),
    fill: (target, text) => mcp.call('browser_type', { target, text }),
    evaluate: async (expression) =>
      withResult(await mcp.call('browser_evaluate', { function: `() => (${expression})` })),
    screenshot: () => mcp.call('browser_take_screenshot'),
    waitText: (text) => mcp.call('browser_wait_for', { text }),
    submitForm: (form, seen) =>
      seen(mcp.call('browser_run_code_unsafe', { code: `async page => { ${formScript(form)} }` })),
  };
}
