// chrome-devtools-mcp. Its default snapshot is already its most compact one.
import { McpClient } from '../../lib/mcp.mjs';
import { installed } from '../installed.mjs';

export function devtoolsMcp(box) {
  const mcp = new McpClient();
  const call = (name, args) => mcp.call(name, { pageId: 1, ...args });
  const navigate = (url) => call('navigate_page', { url });
  const click = (uid, { see = false } = {}) => call('click', { uid, includeSnapshot: see });
  return {
    ...mcp.common(),
    async open(url) {
      const args = [
        '--headless',
        '--isolated',
        '--no-usage-statistics',
        '--no-performance-crux',
        '--executablePath',
        box.chromium,
        '--viewport',
        '1280x720',
      ];
      await mcp.start(process.execPath, [installed('.bin/chrome-devtools-mcp'), ...args], {
        cwd: box.dir,
        env: box.env,
      });
      await navigate(url);
    },
    navigate,
    snapshot: () => call('take_snapshot'),
    click,
    fill: (uid, value) => call('fill', { uid, value }),
    async evaluate(expression) {
      const reply = await call('evaluate_script', { function: `() => (${expression})`, waitForStableDom: false });
      return { ...reply, value: JSON.parse(reply.text.match(/```json\n(.*)\n```/s)[1]) };
    },
    screenshot: () => call('take_screenshot'),
    waitText: (text) => call('wait_for', { text: [text] }),
    async submitForm({ fields, checkbox, submit }, seen) {
      const elements = [...fields, { ...checkbox, value: 'true' }].map(({ ref, value }) => ({ uid: ref, value }));
      await seen(call('fill_form', { elements }));
      return seen(click(submit.ref, { see: true }));
    },
  };
}
