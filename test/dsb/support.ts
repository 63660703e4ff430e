import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { resolveConfig } from '../../src/core/config.ts';
import { serve } from '../../src/hosts/http/serve.ts';
import { scratch, startTools } from '../support/tools.ts';

export async function startServe(config = {}) {
  const place = scratch();
  const served = await serve(resolveConfig({ ...place.config, ...config }), { port: 0, workspace: place.workspace });
  return { ...served, place, stop: () => served.close().then(place.remove) };
}

/** The dsb tools on the built-in service, directly or through `serve`. `config` goes to both ends. */
export async function startDsb(way, config = {}) {
  const served = way === 'serve' ? await startServe(config) : undefined;
  const outside = served && { baseUrl: served.url, token: served.token };
  const tools = await startTools({ toolset: 'dsb', ...config, ...outside });
  const browserRuntime = (served ?? tools).runtime;
  return { ...tools, ...shorthands(tools), browserRuntime, stop: () => tools.stop().then(served?.stop) };
}

export function shorthands({ call }) {
  const attempt = (method, params) => call('dsb_command', { method, params });
  return {
    attempt,
    /** The data of a command that must succeed. */
    async run(method, params) {
      const reply = await attempt(method, params);
      expect(reply, `${method}: ${reply.msg}`).toMatchObject({ ok: true });
      return reply.data;
    },
    async finish(submitted) {
      const ask = () => call('dsb_job', { jobId: submitted.data.jobId, includeResult: true });
      await expect.poll(async () => (await ask()).data.status, { timeout: 30_000 }).not.toBe('running');
      return (await ask()).data;
    },
  };
}

/**
 * A service that records its traffic and answers by script. `script[method]` gets `{request, res}` and returns the
 * envelope, or nothing once it has dealt with the response itself.
 */
export async function startScripted(script = {}, port = 0) {
  const wire = [];
  const server = createServer(async (req, res) => {
    const body = await text(req);
    const request = body ? JSON.parse(body) : { method: req.url.split('/').at(-1) };
    wire.push({ verb: req.method, url: req.url, headers: req.headers, body, ...request });
    const reply = await (script[request.method] ?? (() => ({ ok: true, code: 1, data: {} })))({ request, res });
    if (reply) res.end(JSON.stringify(reply));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    script,
    wire,
    port: server.address().port,
    url: `http://127.0.0.1:${server.address().port}`,
    methods: () => wire.map(({ method }) => method),
    async close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
