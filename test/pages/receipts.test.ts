import { describe, expect, test } from 'vitest';
import { isTelemetry } from '../../src/drivers/cdp/telemetry.ts';
import { refIn } from '../support/tools.ts';
import { gate, useBrowser } from '../support/user.ts';

const visit = useBrowser();
const slowly =
  (ms, text) =>
  ({ send, sleep }) =>
    sleep(ms).then(() => send(text));

describe('an action waits for', () => {
  test.each([
    ['its request', `out.textContent = await (await fetch('/a')).text()`],
    [
      'a chain of requests',
      `await fetch('/a', { method: 'POST' }); out.textContent = await (await fetch('/a?again')).text()`,
    ],
    [
      'an XHR',
      `const x = new XMLHttpRequest(); x.onload = () => out.textContent = x.response; x.open('GET', '/a'); x.send()`,
    ],
    ['a body that trails its headers', `out.textContent = await (await fetch('/trailing')).text()`],
    [
      'a render in the next frame',
      `const text = await (await fetch('/a')).text(); requestAnimationFrame(() => out.textContent = text)`,
    ],
    ['a timer behind a busy sign', `out.textContent = 'Saving…'; setTimeout(() => out.textContent = 'Shipped', 400)`],
    ['a request behind a timer', `setTimeout(async () => out.textContent = await (await fetch('/a')).text(), 400)`],
    ['a script that it loads', `await import('/chunk.js')`],
    ['content that fades in', `out.textContent = 'Shipped'; out.animate({ opacity: [0, 0, 1] }, 200)`],
    [
      'a reveal that its finish event completes',
      `out.textContent = 'Shipped'; out.style.opacity = 0;
      out.animate({ opacity: [0, 1] }, 200).onfinish = () => out.style.opacity = 1`,
    ],
    [
      'a step back within the document',
      `history.pushState(0, '', '#b'); onpopstate = () => out.textContent = 'Shipped'; history.back()`,
    ],
    ['a navigation that follows its request', `await fetch('/a', { method: 'POST' }); location = '/next'`],
  ])('%s', async (_, script) => {
    const user = await visit({
      '/': `<button id="b">Go</button><p id="out">Idle</p><script>b.onclick = async () => { ${script} }</script>`,
      '/a': slowly(120, 'Shipped'),
      '/trailing': ({ res, sleep }) => res.writeHead(200).write('Ship') && sleep(200).then(() => res.end('ped')),
      '/chunk.js': ({ send, sleep }) =>
        sleep(120).then(() => send(`out.textContent = 'Shipped'`, 200, { 'content-type': 'text/javascript' })),
      '/next': `<p id="out">Loading</p><script>fetch('/a').then(r => r.text()).then(t => out.textContent = t)</script>`,
    });
    const receipt = await user.click('Go');
    expect(receipt.outcome).toBe('done');
    expect(receipt.changes).toContain('- text: Shipped');
  });

  test.each(['open', 'closed'])('a menu that a script fades out inside a shadow root that is %s', async (mode) => {
    const user = await visit(`<button id="b">Close</button><div id="host"></div><script>
      const root = host.attachShadow({ mode: '${mode}' }); root.innerHTML = '<p>Large</p>'; const menu = root.firstChild;
      b.onclick = () => menu.animate({ opacity: [1, 0.5], scale: [1, 0.9] }, 300).onfinish = () => menu.hidden = true</script>`);
    expect((await user.click('Close')).changes).toMatch(/gone: .*Large/);
  });

  test('a client-side route, and back returns from it without a reload', async () => {
    const user = await visit({
      '/': `<a href="/orders" onclick="history.pushState(0, '', this.href); route(); return false">Orders</a><main id="view"></main><script>rec('loaded');
        async function route() { view.textContent = location.pathname === '/' ? 'Welcome' : await (await fetch('/api')).text(); } (onpopstate = route)();</script>`,
      '/api': slowly(300, 'Order 5521'),
    });
    expect(await user.click('Orders')).toMatchObject({
      url: user.site.url('/orders'),
      changes: expect.stringContaining('Order 5521'),
    });
    expect((await user.call('navigate', { type: 'back' })).changes).toContain('Welcome');
    await expect(user.call('navigate', { type: 'back' })).rejects.toThrow(/no page to go back/);
    await user.recorded('loaded', true);
  });
});

test('polling, streams, clocks and analytics neither hold an action up nor get it refused', async () => {
  const user = await visit({
    '/': `<p id="clock"></p><button id="b">Count</button><script>let n = 0;
      b.onclick = () => { rec('count', ++n); navigator.sendBeacon('/never'); fetch('/analytics/event', { method: 'POST' }); fetch('/unread', { method: 'POST' }); };
      new EventSource('/events'); setInterval(() => fetch('/never', { method: 'POST', signal: AbortSignal.timeout(30) }).catch(() => {}), 15);
      (function tick() { clock.textContent = Date.now(); requestAnimationFrame(tick); })();
      (async () => { for (;;) await fetch('{{other}}/never', { mode: 'no-cors' }); })();</script>`,
    '/never': () => {},
    '/analytics/event': () => {},
    '/unread': ({ send }) => send('a body that nobody reads'),
    '/events': ({ res }) => res.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: hello\n\n'),
  });
  expect(user.opened.outcome).toBe('done');
  const first = await user.click('Count');
  expect(first.outcome).toBe('done');
  expect(first.requests.map(({ url }) => new URL(url).pathname).sort()).toEqual(['/_rec', '/unread']);
});

test.each([
  ['POST', '/g/collect', true],
  ['GET', '/pixel.gif', true],
  ['POST', '/api/analytics/event', true],
  ['GET', '/api/analytics', false],
  ['GET', '/api/stats', false],
  ['DELETE', '/api/logs/7', false],
  ['POST', '/log-in', false],
  ['POST', '/payments/collect', false],
])('whether %s %s only reports on the visit: %s', (method, path, expected) => {
  expect(isTelemetry({ method, url: `https://shop.example${path}`, type: 'Fetch' })).toBe(expected);
});

test('a page that never finishes loading can be used', async () => {
  const user = await visit({
    '/': `<button onclick="rec('hit')">Go</button><script src="/never"></script>`,
    '/never': () => {},
  });
  expect(user.opened.text).toContain('still loading');
  expect((await user.click('Go')).outcome).toBe('done');
  await user.recorded('hit', true);
});

describe('a slow write', () => {
  test('is pending, is not repeated by click or key even on a redrawn button, and its answer comes later', async () => {
    const pay = gate();
    const user = await visit({
      '/': `<div id="box"></div><button onclick="rec('other')">Other</button><script>const draw = () => box.innerHTML = '<button id="pay">Pay</button>'; draw();
        box.onclick = async () => { draw(); pay.focus(); await fetch('/pay', { method: 'POST' }); box.after('Paid'); }</script>`,
      '/pay': pay.handler,
    });
    expect(await user.click('Pay')).toMatchObject({
      outcome: 'pending',
      requests: [{ method: 'POST', url: user.site.url('/pay') }],
    });
    await expect(user.click('Pay')).rejects.toThrow(/^REQUEST_PENDING/);
    await expect(user.press('Enter')).rejects.toThrow(/^REQUEST_PENDING/);
    expect((await user.click('Other')).outcome).toBe('done');
    expect(user.site.hits('/pay')).toHaveLength(1);

    pay.release();
    const later = await user.wait('Paid');
    expect(later.text).toContain('Answered since: POST /pay 200');
    await user.click('Pay');
    expect(user.site.hits('/pay')).toHaveLength(2);
  });

  test.each([
    ['an answer that comes after the result', `await fetch('/token', { method: 'POST' })`],
    ['work that makes no request', 'await new Promise((resolve) => (onmessage = resolve))'],
  ])('that follows %s is told and held too', async (_, first) => {
    const [token, pay] = [gate(), gate()];
    const user = await visit({
      '/': `<button id="b">Pay</button><script>b.onclick = async () => { ${first}; await fetch('/pay', { method: 'POST' }) }
        new EventSource('/token').onmessage = () => postMessage('ready')</script>`,
      '/token': async (request) => {
        await token.handler({ send: () => {} });
        request.send('data: go\n\n', 200, { 'content-type': 'text/event-stream' });
      },
      '/pay': pay.handler,
    });
    await user.click('Pay');
    token.release();
    await expect.poll(async () => (await user.call('snapshot')).text).toContain('POST /pay unanswered');
    await expect(user.click('Pay')).rejects.toThrow(/^REQUEST_PENDING/);
    await expect.poll(() => user.site.hits('/pay')).toHaveLength(1);
    pay.release();
    await expect.poll(async () => (await user.call('snapshot')).text).toContain('Answered since: POST /pay 200');
  });

  test('is held when its row is drawn afresh with another status, and may have been done if the page leaves', async () => {
    const user = await visit({
      '/': `<table id="t"></table><script>const draw = (status) => (t.innerHTML = ['INV-1<td>' + status, 'INV-2<td>Open']
          .map((cells) => '<tr><td>' + cells + '<td><button>Pay</button>').join('')); draw('Open');
        t.onclick = () => { draw('Sending'); fetch('/pay', { method: 'POST' }) }</script>`,
      '/pay': gate().handler,
    });
    expect((await user.click('Pay')).outcome).toBe('pending');
    await expect(user.click('Pay')).rejects.toThrow(/^REQUEST_PENDING/);
    expect((await user.call('navigate', { type: 'reload' })).text).toMatch(/POST \/pay .*the server may have acted/);
    expect(user.site.hits('/pay')).toHaveLength(1);
  });

  test('by a form into a new tab is pending and held, until that tab has its answer', async () => {
    const pay = gate();
    const user = await visit({
      '/': '<form method="post" action="/pay" target="_blank"><button>Pay</button></form>',
      '/pay': pay.handler,
    });
    expect(await user.click('Pay')).toMatchObject({ outcome: 'pending', opened: [expect.any(String)] });
    await expect(user.click('Pay')).rejects.toThrow(/^REQUEST_PENDING/);
    expect(user.site.hits('/pay')).toHaveLength(1);
    pay.release();
    await expect.poll(async () => (await user.call('snapshot')).text).toContain('Answered since: POST /pay 200');
  });

  test('by a form is one request, a success, and never sent again by a reload', async () => {
    const pay = gate(({ html }) => html('<p>Payment received</p>'));
    const user = await visit({
      '/': '<form method="post" action="/pay"><input type="hidden" name="sum" value="25"><button>Pay now</button></form>',
      '/pay': pay.handler,
    });
    expect((await user.click('Pay now')).outcome).toBe('pending');
    await expect(user.call('click', { ref: 'button' })).rejects.toThrow(/^REQUEST_PENDING/);
    const snapshot = user.call('snapshot');
    pay.release();
    expect(await snapshot).toMatchObject({
      snapshot: '- text: Payment received',
      requests: [{ status: 200, late: true }],
    });
    await expect(user.call('navigate', { type: 'reload' })).rejects.toThrow(/send that form again/);
    expect(user.site.hits('/pay')).toEqual(['POST sum=25']);
  });
});

test('a cancel after the input leaves the outcome unknown: actions, queued ones too, wait for a fresh read', async () => {
  const save = gate();
  const user = await visit({
    '/': `<button id="a" onclick="fetch('/save', { method: 'POST' })">Save</button><button id="b" onclick="rec('other')">Other</button>`,
    '/save': save.handler,
  });
  const cancel = new AbortController();
  const results = Promise.allSettled([
    user.call('click', { ref: '#a' }, { signal: cancel.signal }),
    user.call('click', { ref: '#b' }),
  ]);
  await expect.poll(() => user.site.hits('/save'), { interval: 5 }).toHaveLength(1);
  cancel.abort();
  expect((await results).map(({ reason }) => reason.code)).toEqual(['OUTCOME_UNKNOWN', 'OUTCOME_UNKNOWN']);
  await expect(user.call('click', { ref: '#b' })).rejects.toThrow(/^OUTCOME_UNKNOWN: This action was not sent/);
  await user.snapshot();
  await expect(user.click('#a')).rejects.toThrow(/^REQUEST_PENDING/);
  await user.click('#b');
  await user.recorded('other', true);
  expect(user.site.hits('/save')).toHaveLength(1);
});

test('a failed request, a console error and a refused form are told', async () => {
  const user = await visit({
    '/': `<button onclick="fetch('/save', { method: 'POST' }).then(() => missing())">Save</button><form><input aria-label="Mail" required><button>Send</button></form>
      <script>console.log('%cuser %s', 'color:red', 'ada', { id: 7 })</script>`,
    '/save': ({ send }) => send('no', 500),
  });
  expect((await user.click('Save')).text).toMatch(/POST \/save 500\n\d new console errors?/);
  expect((await user.click('Send')).changes).toMatch(/textbox "Mail".*\[invalid="/);
  expect((await user.call('console')).messages).toMatch(/\[INFO\] user ada \{id: 7\}[\s\S]*missing is not defined/);
  expect((await user.call('console', { level: 'error' })).messages).not.toContain('ada');
});

test('what a field saves as the next one takes the focus is waited for and told', async () => {
  const user = await visit({
    '/': `<input aria-label="Name" onchange="fetch('/save', { method: 'POST', body: value })"><input aria-label="City">`,
    '/save': slowly(120, 'ok'),
  });
  await user.fill('Name', 'Ada');
  expect((await user.fill('City', 'Porto')).requests).toEqual([
    { method: 'POST', url: user.site.url('/save'), status: 200 },
  ]);
  expect(user.site.hits('/save')).toEqual(['POST Ada']);
});

test.each([
  [
    'list items',
    'ul',
    '<li><input type="checkbox"> NAME <button>Edit</button> <button onclick="drop(this)">Delete</button>',
  ],
  ['table rows', 'table', '<tr><td>NAME<td><a href="/edit">Edit</a><td><button onclick="drop(this)">Delete</button>'],
  ['plain boxes', 'div', '<div><p>NAME</p><button onclick="drop(this)">Delete</button></div>'],
])('%s that are drawn afresh keep the text that tells their controls apart', async (_, tag, row) => {
  const user = await visit(`<${tag} id="list"></${tag}><script>
    const items = ['Buy milk', 'Order food', 'Call home'];
    const draw = () => list.innerHTML = items.map((item) => '${row}'.replace('NAME', item)).join('');
    async function drop(button) {
      rec('dropped', items.splice([...list.querySelectorAll('[onclick]')].indexOf(button), 1)[0]);
      draw();
      await new Promise(requestAnimationFrame);
      draw();
    }
    draw();
  </script>`);
  const { changes } = await user.click(await user.ref('Delete', 'Order food'));
  expect(changes.match(/Buy milk|Call home|gone: .*Order food/g)).toEqual([
    'Buy milk',
    'Call home',
    expect.stringMatching(/^gone/),
  ]);
  expect(changes.match(/gone: button "Delete"/g)).toHaveLength(1);
  await user.click(refIn(changes, 'Delete', 'Call home'));
  await user.recorded('dropped', 'Order food', 'Call home');
});

test('a drawer that slides in from beyond the edge comes with the receipt', async () => {
  const user = await visit(`<button onclick="drawer.style.transform = 'none'">Menu</button>
    <nav id="drawer" style="position:fixed;top:0;right:0;width:200px;transform:translateX(100%);transition:transform .3s step-end"><a href="/me">Account</a></nav>`);
  expect((await user.click('Menu')).changes).toContain('link "Account"');
});

test('Enter in a field and a click on the button of its form are one action, held while its write is unanswered', async () => {
  const order = gate();
  const user = await visit({
    '/': `<form onsubmit="fetch('/order', { method: 'POST' }); return false">
      <input aria-label="Name"><input aria-label="City"><button>Order</button></form>`,
    '/order': order.handler,
  });
  expect((await user.fill('Name', 'Ada', { submit: true })).outcome).toBe('pending');
  await expect(user.click('Order')).rejects.toThrow('REQUEST_PENDING');
  await expect(user.act({ action: 'press', ref: await user.ref('City'), key: 'Enter' })).rejects.toThrow(
    'REQUEST_PENDING',
  );
  order.release();
  await expect.poll(() => user.site.hits('/order')).toEqual(['POST']);
});

test('a row that one step changes and the next redraws is told once, above its control', async () => {
  const user = await visit(`<table id="list"></table><script>
    const counts = { Tea: 1, Jam: 1 };
    const draw = () => list.innerHTML = Object.entries(counts).map(([name, count]) =>
      \`<tr><td>\${name}<td>\${count}<td><button id="\${name}" onclick="counts[id]++; draw()">Add</button>\`).join('');
    draw();
  </script>`);
  const { changes } = await user.act({ action: 'click', ref: '#Tea' }, { action: 'click', ref: '#Jam' });
  expect(changes.match(/- (row .*|button)/g)).toEqual(['- row |Tea|2', '- button', '- row |Jam|2', '- button']);
});

test('an alert that comes and goes within one call is told, and so is one that is cleared and shown again', async () => {
  const user = await visit(`<p id="message" role="alert"></p>
    <button id="pay" onclick="message.textContent = 'Card declined'">Pay</button>
    <button id="wipe" onclick="message.textContent = ''">Clear</button>`);
  const [pay, wipe] = ['#pay', '#wipe'].map((ref) => ({ action: 'click', ref }));
  expect((await user.act(pay, wipe)).changes).toBe('came and went: alert: Card declined');
  await user.act(pay);
  expect((await user.act(wipe, pay)).changes).toBe('- alert: Card declined');
});

test('a reply that is still streaming is not passed off as whole', async () => {
  const user = await visit({
    '/': `<button onclick="fetch('/ask', { method: 'POST' }).then(({ body }) => body.getReader().read())">Ask</button>`,
    '/ask': ({ res }) => res.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: The total is\n\n'),
  });
  expect((await user.click('Ask')).text).toContain('still streaming');
});

test('on a large page, what changes far away without a mutation is told', async () => {
  const filler = `<div>${'<p></p>'.repeat(500)}</div>`;
  const user = await visit(`<style>#terms:not(:target) { display: none }</style>
    <p><input type="checkbox" aria-label="All" onchange="row.checked = checked">
    <p><button onclick="code.value = 'K77'">Generate</button>
    <p><a href="#terms" onclick="this.ariaCurrent = true">Terms</a></p>${filler}
    <p><input id="row" type="checkbox" aria-label="Ann"><p><input id="code" aria-label="Code"><p id="terms">No refunds</p>`);
  expect((await user.click('All')).changes).toMatch(/checkbox "Ann" .*\[checked\]/);
  expect((await user.click('Generate')).changes).toContain('K77');
  expect((await user.click('Terms')).changes).toContain('No refunds');
});

test('a long poll that starts after an action has shown its result is not held against that action', async () => {
  const [start, poll] = [gate(), gate()];
  const user = await visit({
    '/': `<button onclick="count.textContent++">Next</button><p id="count">0</p>
      <script>new EventSource('/start').onerror = ({ target }) => [target.close(), fetch('/sync', { method: 'POST' })]</script>`,
    '/start': start.handler,
    '/sync': poll.handler,
  });
  await user.click('Next');
  start.release();
  await expect.poll(() => user.site.hits('/sync')).toHaveLength(1);
  expect((await user.click('Next')).text).toMatch(/^done\n- text: 2/);
});
