// One small page and five large ones, each hard in a different way.
import { on, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { WebSocketServer } from 'ws';
import { listen, unpack } from '../lib/serving.mjs';
import { PROBE, script } from './probe.mjs';

const ANSWER_MS = 20_000;
const FRAMES = 30;
const WATCH = '<script>watchProbe(document.getElementById("probe"))</script>';

/** By page, a text near its end, which a reading of the whole page must hold. */
export const LAST_TEXT = {
  small: 'two working days',
  docs: 'existing hidden file',
  react: 'Customer 300',
  frames: `Frame ${FRAMES} item 40`,
  shadow: 'Tree 60 level 25',
  busy: 'Quote 1000',
};

const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1)).join('');

const page = (title, body, lines = ['top', 'probe']) => `<!doctype html><html lang="en"><meta charset="utf-8">
<title>${title}</title><link rel="icon" href="data:,">${script(...lines)}
<body style="font:15px sans-serif;min-height:${lines.includes('top') ? 2000 : 0}px">${body}</body></html>`;

/** Runs in the page: 60 trees, each 25 shadow roots deep, with the probe at the bottom of the first. */
function growTrees() {
  for (let tree = 1; tree <= 60; tree++) {
    let host = document.querySelector('main').appendChild(document.createElement('div'));
    for (let level = 1; level <= 25; level++) {
      const root = host.attachShadow({ mode: 'open' });
      root.innerHTML = `<p><slot></slot> <button>Open ${tree}.${level}</button></p><div></div>`;
      host.textContent = `Tree ${tree} level ${level}`;
      host = root.lastChild;
    }
    if (tree > 1) continue;
    host.append(document.querySelector('template').content);
    window.watchProbe(host.firstChild);
  }
}

/** Runs in the page: each frame changes 20 prices, and ten times a second the feed gains a line and loses one. */
function keepChanging() {
  const prices = document.querySelectorAll('.price');
  const feed = document.getElementById('feed');
  let changes = 0;
  const tick = () => {
    for (let n = 0; n < 20; n++) prices[(++changes * 37) % prices.length].textContent = (changes % 9973) / 100;
    requestAnimationFrame(tick);
  };
  tick();
  setInterval(() => {
    feed.lastChild.remove();
    feed.insertAdjacentHTML('afterbegin', `<li>Trade ${changes}</li>`);
  }, 100);
}

/** Odd frames, the probe's among them, come from `localhost`: another site, and so another process. */
function framesPage(url, port) {
  const frame = (n) =>
    `<iframe title="Frame ${n}" width="600" height="300" src="http://${n % 2 ? 'localhost' : '127.0.0.1'}:${port}/${n === 1 ? 'probe-frame' : 'frame'}${url.search}&n=${n}"></iframe>`;
  return page('Frames', `<main><h1>Frames</h1>${repeat(FRAMES, frame)}</main>`, ['top']);
}

function framePage({ searchParams }) {
  const n = Number(searchParams.get('n'));
  const item = (i) => `<li>Frame ${n} item ${i} <a href="#${i}">Details</a> <button>Add</button></li>`;
  return page(`Frame ${n}`, `<ul>${repeat(40, item)}</ul>`, []);
}

const quote = (n) => `<tr><td>Quote ${n}</td><td class="price">0</td><td><button>Buy ${n}</button></td></tr>`;

const FIXED = {
  '/small': page('Small', `<main><h1>Contact</h1>${PROBE}<p>We answer within two working days.</p></main>${WATCH}`),
  '/probe-frame': page('Probe frame', PROBE + WATCH, ['probe']),
  '/react': page('React', `<template>${PROBE}</template><div id="app"></div><script src="/react.js"></script>${WATCH}`),
  '/shadow': page('Shadow', `<template>${PROBE}</template><main></main><script>(${growTrees})()</script>`),
  '/busy': page(
    'Busy',
    `<main>${PROBE}<ul id="feed">${repeat(10, (n) => `<li>Trade ${n}</li>`)}</ul>
<table style="table-layout:fixed;width:600px">${repeat(1000, quote)}</table></main>${WATCH}<script>(${keepChanging})()</script>`,
  ),
};

async function bundleReactApp() {
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, 'react-app.jsx')],
    bundle: true,
    minify: true,
    write: false,
    jsx: 'automatic',
    define: { 'process.env.NODE_ENV': '"production"' },
  });
  return outputFiles[0].text;
}

/** Node's manual of `fs`, with the probe added and its web font, which is not on loopback, taken out. */
const docsPage = (manual) =>
  readFileSync(join(manual, 'fs.html'), 'utf8')
    .replace(/<link[^>]*href="https:[^>]*>/g, '')
    .replace('<div id="apicontent">', (start) => start + script('top', 'probe') + PROBE + WATCH);

export async function startSite(pages) {
  const manual = pages.includes('docs') && join(unpack('nodejs-doc'), 'usr/share/doc/nodejs/api');
  const fixed = { ...FIXED, '/docs': manual && docsPage(manual) };
  const reactApp = pages.includes('react') && (await bundleReactApp());
  const site = await listen(({ url, send, sendFile }) => {
    const { pathname } = url;
    if (fixed[pathname]) return send(fixed[pathname]);
    if (pathname === '/react.js') return send(reactApp, 'text/javascript; charset=utf-8');
    if (pathname === '/frames') return send(framesPage(url, site.port));
    if (pathname === '/frame') return send(framePage(url));
    if (pathname === '/ping') return send('pong', 'text/plain');
    sendFile(manual && pathname.startsWith('/assets/') && join(manual, pathname));
  });

  const lines = new Map();
  const sockets = new WebSocketServer({ server: site.server }).on('connection', (socket, { url }) => {
    lines.set(url, socket.on('error', socket.terminate));
  });

  return {
    visit: site.visit,
    /** After this, only a document that arrives at the visit's address anew can answer. */
    forget({ id }) {
      for (const name of ['top', 'probe']) lines.delete(`/${id}/${name}`);
    },
    /** Resolves to the value of an expression in the visit's `top` or `probe` document. */
    async ask({ id }, name, expression) {
      const key = `/${id}/${name}`;
      const signal = AbortSignal.timeout(ANSWER_MS);
      if (!lines.has(key)) for await (const _ of on(sockets, 'connection', { signal })) if (lines.has(key)) break;
      lines.get(key).send(expression);
      const { value, error } = JSON.parse((await once(lines.get(key), 'message', { signal }))[0]);
      if (error) throw new Error(`the page could not answer: ${error}`);
      return value;
    },
    /** Resolves once the visit's document is gone. */
    async left({ id }) {
      const socket = lines.get(`/${id}/top`);
      if (socket.readyState !== socket.CLOSED) await once(socket, 'close', { signal: AbortSignal.timeout(ANSWER_MS) });
    },
    close() {
      for (const socket of sockets.clients) socket.terminate();
      site.close();
    },
  };
}
