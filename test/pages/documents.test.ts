// Documents that are not ordinary HTML pages, or that fight back.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { gate, useBrowser } from '../support/user.ts';

const visit = useBrowser({ timeoutMs: 10_000 });
const form = '<form action="/done"><input name="id" aria-label="Code"><button onclick="void 0">Send</button></form>';
const done = ({ url, rec, html }) => rec('code', url.searchParams.get('id')) ?? html('Received');

test.each([
  ['a frame that may run no script', `<iframe sandbox="allow-forms" src="/form"></iframe>`],
  ['such a frame of the same origin', `<iframe sandbox="allow-forms allow-same-origin" src="/form"></iframe>`],
  ['a srcdoc frame', `<iframe srcdoc='${form}'></iframe>`],
  [
    'a frame that was written into',
    `<iframe id="f"></iframe><script>f.contentDocument.write('${form}'); f.contentDocument.close()</script>`,
  ],
  [
    'a frame in a shadow root',
    `<div><template shadowrootmode="closed"><iframe src="{{other}}/form"></iframe></template></div>`,
  ],
  ['a frameset', `<frameset cols="50%,50%"><frame src="about:blank"><frame src="/form"></frameset>`],
  ['an object', `<object data="/form" width="400" height="200"></object>`],
  [
    'a page that has broken its own built-ins',
    `${form}<script>JSON.stringify = Array.prototype.map = Element.prototype.getBoundingClientRect = window.Promise = window.getComputedStyle = null</script>`,
  ],
  ['a modal dialog', `<p>Behind</p><dialog id="d">${form}</dialog><script>d.showModal()</script>`],
  [
    'a right-to-left page that is scrolled sideways',
    `<html dir="rtl"><div style="width:4000px;display:flex;justify-content:end">${form}</div>`,
  ],
  ['a meta refresh', '<meta http-equiv="refresh" content="0;url=/form">'],
])('a form is filled and sent in %s', async (_, html) => {
  const user = await visit({ '/': html, '/form': form, '/done': done });
  await user.fill('Code', 'A7');
  expect((await user.click('Send')).changes).toContain('Received');
  await user.recorded('code', 'A7');
});

test.each(["default-src 'none'; require-trusted-types-for 'script'", 'sandbox allow-forms'])(
  'a page with the policy %s is used like any other',
  async (policy) => {
    const user = await visit({
      '/': ({ html }) => html(form, 200, { 'content-security-policy': policy }),
      '/done': done,
    });
    await user.fill('Code', 'A7', { submit: true });
    await user.recorded('code', 'A7');
  },
);

test.each([
  ['application/json', '{"total": 42}', '"total": 42'],
  ['text/plain', 'first\n  second', 'first\\n  second'],
  [
    'image/svg+xml',
    '<svg xmlns="http://www.w3.org/2000/svg"><a href="/x"><text y="20">Chart</text></a></svg>',
    'link "Chart"',
  ],
  ['text/xml', '<order><total>42</total></order>', '42'],
])('a document of type %s is read', async (type, body, shown) => {
  const user = await visit({ '/': ({ send }) => send(body, 200, { 'content-type': type }) });
  expect(await user.snapshot()).toContain(shown);
});

test('a demand for HTTP authentication is told', async () => {
  const user = await visit({
    '/': 'Start',
    '/private': ({ html }) => html('Who are you?', 401, { 'www-authenticate': 'Basic realm="x"' }),
  });
  expect((await user.go('/private')).text).toMatch(/401/);
  expect((await user.go('/')).changes).toContain('Start');
});

test('a link with no content to go to, or to another program, leaves the page usable', async () => {
  const user = await visit({
    '/': `<a href="/nothing">Vote</a> <a href="javascript:void 0">Noop</a> <a href="#end">Down</a>`,
    '/nothing': ({ send }) => send('', 204),
  });
  for (const name of ['Vote', 'Noop', 'Down', 'Vote']) expect((await user.click(name)).outcome).toBe('done');
  expect(user.site.hits('/nothing')).toHaveLength(2);
});

test('a blank popup that its opener writes into is read and used', async () => {
  const user = await visit(
    `<button onclick="window.open('').document.write('<button onclick=opener.hit()>Inside</button>')">Open</button><script>window.hit = () => rec('hit')</script>`,
  );
  await user.on((await user.click('Open')).opened[0]).click('Inside');
  await user.recorded('hit', true);
});

test.each([
  ['whose server is slow to begin', '<a href="/file" download>Export</a>'],
  ['through a hidden frame', `<iframe name="sink" hidden></iframe><a href="/file" target="sink">Export</a>`],
])('a download %s comes with the click', async (_, html) => {
  const user = await visit({
    '/': html,
    '/file': ({ send, sleep }) =>
      sleep(700).then(() => send('rows', 200, { 'content-disposition': 'attachment; filename=a.csv' })),
  });
  expect(readFileSync((await user.click('Export')).downloads[0].path, 'utf8')).toBe('rows');
});

test('a frame that was read while still blank is told and used once its document comes', async () => {
  const widget = gate(({ html }) =>
    html(`<div id="pay">Pay</div><script>pay.addEventListener('click', () => rec('paid')); rec('ready')</script>`),
  );
  const user = await visit({
    '/': `<button onclick="const frame = document.createElement('iframe'); frame.src = '/widget';
      document.body.append(frame); frame.contentWindow.settings = {}">Load</button>`,
    '/widget': widget.handler,
  });
  await user.click('Load');
  await user.snapshot();
  widget.release();
  await user.recorded('ready', true);
  expect((await user.wait('Pay')).changes).toContain('clickable "Pay"');
  await user.click('Pay');
  await user.recorded('paid', true);
});

test.each([
  ['an editable body', '{{origin}}', '<body contenteditable role="textbox" aria-label="Article">'],
  [
    'a document in design mode, on another site',
    '{{other}}',
    `<body role="textbox" aria-label="Article"><script>document.designMode = 'on'</script>`,
  ],
])('text for a frame with %s goes there, and not into the field that had the focus', async (_, origin, body) => {
  const user = await visit({
    '/': `<form onsubmit="rec('sent'); return false"><input aria-label="Title" oninput="rec('title', value)"></form><iframe src="${origin}/editor"></iframe>`,
    '/editor': `<style>body { min-height: 100px }</style>${body}`,
  });
  await user.fill('Title', 'One');
  await user.fill('Article', 'Dear all');
  await user.fill('Title', 'Two');
  await user.type('Article', ',\nbye');
  expect(await user.snapshot()).toMatch(/Dear all,.*bye/);
  await user.recorded('title', 'One', 'Two');
  await user.recorded('sent');
});

test('keys for a frame are withheld from the page around it, when that has taken the focus back', async () => {
  const user = await visit({
    '/': `<input id="outer" aria-label="Search" oninput="rec('outer')"><iframe src="/inner"></iframe>`,
    '/inner': `<input aria-label="Card" onfocus="queueMicrotask(() => parent.outer.focus())">`,
  });
  await expect(user.fill('Card', '4242')).rejects.toThrow(/^NOT_ACTIONABLE/);
  await user.recorded('outer');
});
