// Enforcement, between two loopback servers. The refused one must hear nothing.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { socketRules } from '../../src/drivers/cdp/network-guard.ts';
import { startChromium } from '../attach/support/chromium.ts';
import { startSite } from '../support/site.ts';
import { LOOPBACK_ONLY, startTools } from '../support/tools.ts';

async function startListener() {
  const heard = [];
  const server = createServer((req, res) => {
    heard.push(req.url);
    res.writeHead(200, { 'access-control-allow-origin': '*', 'content-type': 'text/html' }).end('listener');
  }).on('upgrade', (req, socket) => {
    heard.push(req.url);
    socket.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  return { heard, port, origin: `http://localhost:${port}`, close: () => server.close().closeAllConnections() };
}

/** Resolves once a fetch and a WebSocket have each got through or failed. */
const REACH = `const reach = (to, from) => Promise.allSettled([fetch(to + '/fetch-' + from), new Promise((done) => {
  new WebSocket(to.replace('http', 'ws') + '/socket-' + from).onclose = done })]);`;
const script =
  (body) =>
  ({ send }) =>
    send(`${REACH} const to = new URLSearchParams(location.search).get('to'); ${body}`, 200, {
      'content-type': 'text/javascript',
    });
const SOURCES = ['page', 'frame', 'blank', 'worker', 'nested', 'shared', 'service'];

let site;
beforeAll(async () => {
  site = await startSite({
    '/': ({ url, html }) => {
      const to = url.searchParams.get('to');
      html(`<a href="${to}/link">link</a> <a href="/hop?to=${to}" target="_blank">popup</a>
        <button onclick="window.open('${to}/window')">window</button>
        <form method="post" action="${to}/form"><button>post</button></form>
        <img src="${to}/img"><img src="/hop?to=${to}"><script src="${to}/script"></script><link rel="stylesheet" href="${to}/css">
        <link rel="prefetch" href="${to}/prefetch"><iframe src="${to}/iframe"></iframe><iframe src="{{other}}/frame?to=${to}"></iframe>
        <script type="speculationrules">{"prefetch":[{"urls":["${to}/speculation"]}],"prerender":[{"urls":["${to}/prerender"]}]}</script>
        <script>${REACH} const to = '${to}', done = (from) => rec(to, from);
          navigator.sendBeacon(to + '/beacon'); const events = new EventSource(to + '/events'); events.onerror = () => events.close();
          reach(to, 'page').then(() => done('page'));
          document.body.appendChild(document.createElement('iframe')).contentWindow
            .eval('(' + reach + ')')(to, 'blank').then(() => done('blank'));
          new Worker('/worker.js?to=' + to).onmessage = ({ data }) => done(data);
          if (self.SharedWorker) new SharedWorker('/shared.js?to=' + to).port.onmessage = () => done('shared');
          else done('shared');
          new BroadcastChannel(to).onmessage = () => done('service');
          navigator.serviceWorker.register('/service.js?to=' + to, { scope: '/scope' + Math.random() });
        </script>`);
    },
    '/frame': `<script>${REACH} const to = new URLSearchParams(location.search).get('to'); reach(to, 'frame').then(() => rec(to, 'frame'))</script>`,
    '/needy': ({ url, html }) => {
      const to = url.searchParams.get('to');
      html(`<script src="${to}/app.js"></script><a href="/hop?to=${to}" download>file</a>`);
    },
    '/hop': ({ url, send }) => send('', 302, { location: `${url.searchParams.get('to')}/redirected` }),
    '/worker.js': script(`reach(to, 'worker').then(() => postMessage('worker'));
      new Worker('/nested.js?to=' + to).onmessage = () => postMessage('nested')`),
    '/nested.js': script(`reach(to, 'nested').then(() => postMessage(1))`),
    '/shared.js': script(
      `const reached = reach(to, 'shared'); onconnect = ({ ports }) => reached.then(() => ports[0].postMessage(1))`,
    ),
    '/service.js': script(`const reached = reach(to, 'service').then(() => new BroadcastChannel(to).postMessage(1));
      oninstall = (event) => event.waitUntil(reached)`),
    '/opener': ({ url, html }) => html(`<a target="_blank" href="/hop${url.search}">open</a>`),
    '/plain': 'plain',
  });
});
afterAll(() => site.close());

async function tryEveryWay(tools, { origin }) {
  const before = site.values(origin).length;
  const { pageId } = await tools.call('browser_open', { url: site.url(`/?to=${origin}`) });
  await expect
    .poll(() => [...new Set(site.values(origin).slice(before))].sort(), { timeout: 15_000 })
    .toEqual(SOURCES.toSorted());
  return (name, input) => tools.call(name, { pageId, ...input });
}

describe.each([
  ['allowedOrigins', (_, open) => ({ allowedOrigins: `${site.origin}/, ${site.other}, LOCALHOST:${open.port}` })],
  ['blockedOrigins', (refused) => ({ blockedOrigins: [`localhost:${refused.port}`], isolated: true })],
  ["the host's own server", () => ({})],
])('%s', (name, configFor) => {
  let tools, refused, open;
  beforeAll(async () => {
    [refused, open] = [await startListener(), await startListener()];
    tools = await startTools(configFor(refused, open));
    if (name.includes('host')) {
      await tools.call('browser_open', { url: site.url('/plain') });
      tools.runtime.rules.network.forbid(`http://127.0.0.1:${refused.port}`, "DSH's own page");
    }
  });
  afterAll(async () => {
    await tools.stop();
    refused.close();
    open.close();
  });

  test('lets everything through to another origin', async () => {
    await tryEveryWay(tools, open);
    const paths = SOURCES.flatMap((from) => [`/fetch-${from}`, `/socket-${from}`]);
    expect(open.heard).toEqual(expect.arrayContaining([...paths, '/img', '/redirected', '/iframe', '/script']));
  });

  test('lets nothing reach a refused origin', async () => {
    await (await tryEveryWay(tools, refused))('browser_close');
    // The second time, the shared worker is one that starts again.
    const call = await tryEveryWay(tools, refused);
    await call('browser_act', { steps: [true, false].map((offline) => ({ action: 'emulate', offline })) });
    await call('browser_click', { ref: 'text=popup' });
    await call('browser_click', { ref: 'text=window' });
    expect((await call('browser_click', { ref: 'text=post' })).text).toMatch(/BLOCKED|policy/);
    await expect(call('browser_navigate', { url: `${refused.origin}/direct` })).rejects.toThrow(/^BLOCKED/);
    await expect(call('browser_navigate', { url: site.url(`/hop?to=${refused.origin}`) })).rejects.toThrow(/^BLOCKED/);
    expect(refused.heard).toEqual([]);
  });

  test('says what it refused, and why', async () => {
    const host = `localhost:${refused.port}`;
    const reason = new RegExp(`${host} is (not in allowedOrigins|in blockedOrigins|DSH's own page)`);
    await expect(tools.call('browser_open', { url: site.url(`/hop?to=${refused.origin}`) })).rejects.toThrow(reason);
    const { pageId, text } = await tools.call('browser_open', { url: site.url(`/needy?to=${refused.origin}`) });
    expect(text).toContain(`The network policy refused requests to ${host}.`);
    const receipt = await tools.call('browser_click', { pageId, ref: 'a' });
    expect([receipt.outcome, receipt.text]).toEqual(['done', expect.stringMatching(reason)]);
  });

  test('refuses a redirect to a URL with credentials', async () => {
    const url = site.url(`/hop?to=http://ada:pw@localhost:${open.port}/credentials`);
    await expect(tools.call('browser_open', { url })).rejects.toThrow(/^BLOCKED/);
    expect(open.heard.join()).not.toContain('credentials');
  });

  test('snippets are off under an allow-list alone, and obey the rest', async () => {
    const { pageId } = await tools.call('browser_open', { url: site.url('/plain') });
    const code = `await page.route('**/*', (route) => route.continue());
      await page.evaluate(() => { ${REACH} return reach('${refused.origin}', 'snippet') });
      await page.goto('${refused.origin}/goto')`;
    const message = name === 'allowedOrigins' ? /^BLOCKED.*allowRunCode/ : /^BLOCKED: Line/;
    await expect(tools.call('browser_run_code', { pageId, code })).rejects.toThrow(message);
    expect(refused.heard.join()).not.toMatch(/snippet|goto/);
  });
});

test('in a borrowed browser, the policy holds for the tabs that are driven', async () => {
  const [chromium, refused] = [await startChromium(), await startListener()];
  const tools = await startTools({ cdpUrl: chromium.url, blockedOrigins: refused.origin });
  try {
    const call = await tryEveryWay(tools, refused);
    await call('browser_click', { ref: 'text=popup' });
    await call('browser_click', { ref: 'text=window' });
    const code = `await page.evaluate(() => void window.open('${site.origin}/frame?to=${refused.origin}/early'))`;
    await call('browser_run_code', { code });
    await expect.poll(() => site.values(`${refused.origin}/early`), { timeout: 15_000 }).toEqual(['frame']);
    await expect(call('browser_navigate', { url: site.url(`/hop?to=${refused.origin}`) })).rejects.toThrow(/^BLOCKED/);
    expect(refused.heard).toEqual([]);
    await chromium.openTab(`${refused.origin}/theirs`);
    await expect.poll(() => refused.heard).toContain('/theirs');
  } finally {
    await tools.stop();
    await chromium.stop();
    refused.close();
  }
});

test('in a borrowed browser, a popup cannot be used to read a server that is always refused', async () => {
  const [chromium, own] = [await startChromium(), await startListener()];
  const tools = await startTools({ cdpUrl: chromium.url });
  tools.runtime.rules.network.forbid(own.origin, "DSH's own page");
  try {
    const { pageId } = await tools.call('browser_open', { url: site.url(`/opener?to=${own.origin}`) });
    await tools.call('browser_click', { pageId, ref: 'a' });
    for (const page of tools.session.pages) {
      const seen = await tools
        .call('browser_snapshot', { pageId: page.pageId })
        .catch((error) => ({ text: error.code }));
      expect(seen.text).not.toContain('listener');
    }
  } finally {
    await tools.stop();
    await chromium.stop();
    own.close();
  }
});

test("a WebSocket reaches the host's own server under no address of the loopback range", async () => {
  const [own, other] = [await startListener(), await startListener()];
  // As if both servers listened on every address.
  const launchArgs = LOOPBACK_ONLY.map((flag) => flag.replace('MAP *', 'MAP 127.9.9.9 127.0.0.1, MAP *'));
  const tools = await startTools({ launchArgs });
  tools.runtime.rules.network.forbid(own.origin, "DSH's own page");
  try {
    const { pageId } = await tools.call('browser_open', { url: site.url('/plain') });
    const code = `await page.evaluate(() => { ${REACH}
      return Promise.all([${own.port}, ${other.port}].map((port) => reach('http://127.9.9.9:' + port, 'range'))) })`;
    await tools.call('browser_run_code', { pageId, code });
    expect([own.heard, other.heard.sort()]).toEqual([[], ['/fetch-range', '/socket-range']]);
  } finally {
    await tools.stop();
    own.close();
    other.close();
  }
});

test("the rules for WebSockets mean to the browser's URLPattern what they mean to the policy", async () => {
  const tools = await startTools({ blockedOrigins: 'example.com, https://example.org, [::1]:81' });
  try {
    const { network } = tools.runtime.rules;
    network.forbid('http://localhost:3080', 'a server');
    const hosts = `169.254.169.254 169.254.170.2:81 169.253.0.1 [fe80::1] [fd00:ec2::254] [::ffff:169.254.0.1] metadata.google.internal.
      127.0.0.1:3080 127.0.0.1:3081 [::1]:3080 [::1]:81 [::1]:82 a.localhost:3080 a.example.com:8 example.com. example.org example.net`;
    const urls = hosts.split(/\s+/).flatMap((host) => [`ws://${host}/a?b`, `wss://${host}/`]);
    const { pageId } = await tools.call('browser_open', { url: site.url('/plain') });
    // The URLs are only matched as text.
    const code = `return page.evaluate(([rules, urls]) => urls.filter((url) =>
      rules.find((rule) => new URLPattern(rule.urlPattern).test(url))?.offline), ${JSON.stringify([socketRules(network), urls])})`;
    const { result } = await tools.call('browser_run_code', { pageId, code });
    expect(result).toEqual(urls.filter((url) => network.refusalOf(url)));
  } finally {
    await tools.stop();
  }
});
