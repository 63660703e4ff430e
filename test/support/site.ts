// A loopback site that keeps its own record of what happened. Tests judge by that record.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

// In a page, `rec(name, value)` adds to the record. Each entry carries its moment, since requests may overtake each other.
const HEAD = `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><script>
let recorded = 0;
const rec = (name, value = true) => void fetch('/_rec', { method: 'POST', keepalive: true,
  body: JSON.stringify({ name, value, at: Date.now() + ++recorded / 1000 }) }).catch(() => {});
</script>`;

/**
 * `pages` maps a path to HTML or to a handler. In HTML, `{{origin}}` is this server and `{{other}}` is the same
 * server as another site.
 */
export async function startSite(pages = {}) {
  const record = [];
  const hits = [];
  const server = createServer((req, res) => serve(req, res).catch(() => res.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const site = {
    pages,
    origin: `http://127.0.0.1:${port}`,
    other: `http://localhost:${port}`,
    url: (path = '/') => new URL(path, site.origin).href,
    rec: (name, value = true) => void record.push({ name, value, at: Date.now() }),
    values: (name) =>
      record
        .filter((entry) => entry.name === name)
        .sort((a, b) => a.at - b.at)
        .map(({ value }) => value),
    /** The requests for a path, as `METHOD body`. */
    hits: (path) => hits.filter((hit) => hit.path === path).map(({ method, body }) => `${method} ${body}`.trim()),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };

  async function serve(req, res) {
    const url = new URL(req.url, site.origin);
    const body = await text(req);
    const send = (content = '', status = 200, headers = {}) =>
      void res
        .writeHead(status, { 'content-type': 'text/plain; charset=utf-8', 'cache-control': 'no-store', ...headers })
        .end(content);
    const html = (content, status = 200, headers = {}) =>
      send(HEAD + content.replaceAll('{{origin}}', site.origin).replaceAll('{{other}}', site.other), status, {
        'content-type': 'text/html; charset=utf-8',
        ...headers,
      });
    if (url.pathname === '/_rec') {
      record.push(JSON.parse(body));
      return send('', 204);
    }
    hits.push({ path: url.pathname, method: req.method, body });
    const page = site.pages[url.pathname];
    if (page === undefined) return send('not found', 404);
    return typeof page === 'string' ? html(page) : page({ req, res, url, body, send, html, sleep, rec: site.rec });
  }
  return site;
}

/** An origin on which nothing listens. */
export async function closedOrigin() {
  const site = await startSite();
  site.close();
  return site.origin;
}
