// Serves bare CDP under the names of the browser_* tools. It checks nothing, so it is a lower bound and no product.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { pipeEngine } from './pipe.mjs';

const [kind, chromium] = process.argv.slice(2);
const AsyncFunction = (async () => {}).constructor;
const reply = (text, structuredContent) => ({ content: [{ type: 'text', text: text ?? 'ok' }], structuredContent });
let engine;

const TOOLS = {
  async browser_open({ url }) {
    engine = await pipeEngine(chromium, { diff: kind === 'cdp-diff' });
    await engine.navigate(url);
    return reply('opened', { pageId: 'p1' });
  },
  browser_navigate: async ({ url }) => {
    await engine.navigate(url);
    return reply();
  },
  browser_snapshot: async () => reply(await engine.snapshot()),
  browser_click: async ({ ref }) => reply(await engine.click(ref)),
  browser_fill: async ({ ref, text }) => reply(await engine.fill(ref, text)),
  async browser_run_code({ code }) {
    const result = await new AsyncFunction('page', code)(engine.page);
    return reply(JSON.stringify(result), { result });
  },
  async browser_screenshot() {
    const file = path.join(os.tmpdir(), 'screenshot.png');
    fs.writeFileSync(file, await engine.screenshot());
    return reply(file, { path: file });
  },
};

const METHODS = {
  initialize: async ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'floor', version: '0' },
  }),
  'tools/list': async () => ({ tools: Object.keys(TOOLS).map((name) => ({ name, inputSchema: { type: 'object' } })) }),
  'tools/call': ({ name, arguments: input }) =>
    TOOLS[name](input).catch((error) => ({ ...reply(error.message), isError: true })),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined)
    process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, result: await METHODS[method](params) })}\n`);
}
await engine?.close();
