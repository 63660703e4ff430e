// The built product behind each of its three hosts. `dsh` and `mcp` have `call(tool, input)`; `serve` has `post`.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { McpClient } from './mcp.mjs';
import { shutDown } from './processes.mjs';
import { CLI } from './rig.mjs';

const configIn = (box, extra) => ({
  target: 'launch',
  executablePath: box.chromium,
  dataDir: join(box.dir, 'data'),
  ...extra,
});

function commandLine(box, command, extra) {
  const file = join(box.dir, 'config.json');
  writeFileSync(file, JSON.stringify(configIn(box, extra)));
  return [CLI, command, '--config', file];
}

export const HOSTS = {
  async dsh(box, extra) {
    const dsh = await (await import('./dsh.mjs')).startDsh();
    await dsh.loadPlugin(configIn(box, extra));
    return { ...dsh, call: await dsh.newSession(box.dir) };
  },

  async mcp(box, extra) {
    const mcp = new McpClient();
    await mcp.start(process.execPath, commandLine(box, 'mcp', extra), { cwd: box.dir, env: box.env });
    const common = mcp.common();
    return {
      call: (name, input) => mcp.call(name, input),
      toolNames: async () => (await mcp.request('tools/list', {})).tools.map(({ name }) => name),
      pids: common.pids,
      close: () => shutDown(common),
    };
  },

  async serve(box, extra) {
    const token = randomUUID();
    const args = [...commandLine(box, 'serve', { ...extra, token }), '--port', '0'];
    const child = spawn(process.execPath, args, { cwd: box.dir, env: box.env, stdio: ['ignore', 'pipe', 'inherit'] });
    const { value: url } = await createInterface({ input: child.stdout })[Symbol.asyncIterator]().next();
    assert.ok(url, 'serve ended without printing its address');
    const options = { method: 'POST', headers: { authorization: `Bearer ${token}` } };
    return {
      post: (method, params) =>
        new Promise((resolve, reject) => {
          request(new URL('/playwright/command', url), options, (response) => resolve(json(response)))
            .on('error', reject)
            .end(JSON.stringify({ id: 1, method, params, responseMode: 'compact' }));
        }),
      close: () => shutDown({ pids: () => [child.pid], close: async () => child.kill() }),
    };
  },
};
