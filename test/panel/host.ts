// The real tools and routes on a plain server, which also serves the built client inside a stand-in for DSH's page.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { Context } from '@deepseek-ai/cordis';
import { buildSync } from 'esbuild';
import { builtFile, packageRoot } from '../../src/core/assets.ts';
import { mountWeb } from '../../src/hosts/dsh/web/index.ts';
import { startTools } from '../support/tools.ts';

const PAGE = `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">
<style>body { margin: 0; --dsw-alias-bg-base: #fff } #root { display: grid; grid-template: 100vh / 1fr 520px } main { overflow: auto }</style>
<div id="root"></div><script src="shell.js"></script><script src="client.js"></script>`;

const bundleShell = () =>
  buildSync({
    entryPoints: [join(packageRoot, 'test/panel/shell-page.tsx')],
    bundle: true,
    minify: true,
    jsx: 'automatic',
    write: false,
  }).outputFiles[0].text;

/** `gate` stands for DSH's `connection` service, and `settings` for the place where it keeps the card's values. */
export async function startHost(config = {}, { gate = {}, settings = { config, store: () => undefined } } = {}) {
  const tools = await startTools(config);
  const files = {
    '/': ['text/html', () => PAGE],
    '/shell.js': ['text/javascript', bundleShell],
    '/client.js': ['text/javascript', () => readFileSync(builtFile('client.js'))],
  };
  const mounted = new Set();
  const server = createServer((req, res) => {
    const route = [...mounted].find(({ path }) => req.url.startsWith(`${path}/`));
    const [type, content] = files[req.url.split('?')[0]] ?? [];
    if (route) route.handler(req, res);
    else res.writeHead(type ? 200 : 404, { 'content-type': `${type}; charset=utf-8` }).end(content?.());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;

  const ctx = new Context();
  const registered = new Promise((resolve) => {
    ctx.provide('webServer', {
      register(route) {
        resolve(mounted.add(route));
        return () => mounted.delete(route);
      },
    });
  });
  ctx.provide('connection', gate);
  mountWeb(ctx, tools.runtime, settings);
  await registered;

  const { sessionId } = tools.session.owner;
  const request = (route, body = {}, signal = undefined) =>
    fetch(`${origin}/dsh-browser-actors/${route}`, {
      method: 'POST',
      body: JSON.stringify({ sessionId, ...body }),
      signal,
    });

  return {
    ...tools,
    origin,
    sessionId,
    request,
    /** Resolves to the reply, or rejects with `CODE: message`. */
    async post(route, body) {
      const response = await request(route, body);
      const reply = await response.json();
      if (!response.ok) throw new Error(`${reply.code}: ${reply.message}`);
      return reply;
    },
    async stop() {
      await ctx.fiber.dispose();
      server.close();
      server.closeAllConnections();
      await tools.stop();
    },
  };
}
