// The product's MCP server, with its default config. It finds the confined Chromium on its PATH.
import fs from 'node:fs';
import { McpClient } from '../../lib/mcp.mjs';
import { CLI } from '../../lib/rig.mjs';

/** The adapter for the browser_* protocol, which the floors speak too. */
export function browserTools(command, args, options) {
  const mcp = new McpClient();
  let pageId;
  const call = (name, input) => mcp.call(name, { pageId, ...input });
  return {
    ...mcp.common(),
    call,
    async open(url) {
      await mcp.start(command, args, options);
      ({ pageId } = (await mcp.call('browser_open', { url })).data);
    },
    navigate: (url) => call('browser_navigate', { url }),
    async snapshot() {
      const reply = await call('browser_snapshot');
      return {
        ...reply,
        full: () => (reply.data?.truncated ? fs.readFileSync(reply.data.snapshotPath, 'utf8') : reply.text),
      };
    },
    click: (ref) => call('browser_click', { ref }),
    fill: (ref, text) => call('browser_fill', { ref, text }),
    async evaluate(expression) {
      const reply = await call('browser_run_code', { code: `return await page.evaluate(() => (${expression}));` });
      return { ...reply, value: reply.data.result };
    },
    async screenshot() {
      const reply = await call('browser_screenshot');
      return { ...reply, image: () => fs.readFileSync(reply.data.path) };
    },
  };
}

export function ours(box) {
  const { OURS } = process.env;
  const tools = OURS
    ? browserTools('sh', ['-c', `exec env ${OURS}`], { env: box.env })
    : browserTools(process.execPath, [CLI, 'mcp'], { cwd: box.dir, env: box.env });
  const submitForm = ({ fields, checkbox, submit }, seen) =>
    seen(
      tools.call('browser_act', {
        steps: [
          ...fields.map(({ ref, value }) => ({ action: 'fill', ref, text: value })),
          { action: 'check', ref: checkbox.ref, checked: true },
          { action: 'click', ref: submit.ref },
        ],
      }),
    );
  return { ...tools, submitForm };
}
