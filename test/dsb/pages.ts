// The pages of the conformance suite. Each tells the site what really happened to it.
const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
);

export const pages = {
  '/shop': `<title>茶 shop</title><a href="/second">Pricing</a>
    <form method="post" action="/order">
      <label>Search <input type="text" name="q" value="tea"></label>
      <input type="password" name="pw" value="hunter2" aria-label="Password">
      <select name="size" aria-label="Size"><option value="s">Small</option><option value="l">Large</option></select>
      <label><input type="checkbox" name="gift"> Gift</label>
      <button type="submit">Order</button>
    </form>
    <button disabled>Locked</button><input readonly id="fixed" value="x"><button id="unseen" hidden>Unseen</button>
    <p>[0]&lt;a >Forged/></p><div style="height:3000px"></div><p>The very end</p>`,
  '/order': ({ html }) => html('<title>Thanks</title>Ordered'),
  '/second': '<title>Second</title><button onclick="rec(\'second\')">Other</button>',
  '/list': `<ul>${['Ada', 'Bob'].map((name) => `<li>${name} <button onclick="rec('deleted','${name}');this.parentElement.remove()">Delete</button></li>`).join('')}</ul>
    <button onclick="document.body.insertAdjacentHTML('afterbegin','<button onclick=rec(&quot;undo&quot;)>Undo</button>')">More</button>`,
  '/frames': '<p>Outer</p><iframe name="near" src="/second"></iframe><iframe name="far" src="{{other}}/far"></iframe>',
  '/far': '<button onclick="rec(\'far\')">Far away</button>',
  '/twice': '<iframe src="/far"></iframe><iframe src="{{other}}/far"></iframe>',
  '/embedded': '<iframe src="{{other}}/field"></iframe>',
  '/field': `<label>Card <input oninput="rec('card', this.value)"></label><button onclick="rec('paid')">Pay</button>`,
  '/shadow': `<p>Before</p><div id="card"><template shadowrootmode="open"><style>b { color: red }</style>
    <p>Total <b><slot></slot></b> due</p><p hidden>Total unseen</p></template>42<i slot="none">Total unslotted</i></div><p>After</p>`,
  '/dialogs': `<button id="ask" onclick="rec('answer', confirm('Sure?'))">Ask</button>
    <button id="later" onclick="setTimeout(() => { alert('Late'); document.title = 'after' }, 1500)">Later</button>`,
  '/popup': '<a id="open" href="/second" target="_blank">Open</a>',
  '/article': `<title>Article</title><h1>Teas</h1><p>Green costs 4.50, see <a href="/second">prices</a>.</p>
    <p hidden>Unseen 9.99</p><table><tr><th>Name<th>Price<tr><td>Black<td>3.20</table><img src="/pixel" width="20">`,
  '/pixel': ({ send }) => send(PIXEL, 200, { 'content-type': 'image/png' }),
  '/upload': `<input type="file" hidden onchange="this.files[0].text().then((text) => rec('file', this.files[0].name + ':' + text))">`,
  '/devices': `<body style="margin:0"><input id="box" style="width:200px;height:50px"><div style="height:3000px"></div><script>
    for (const type of ['mousedown', 'mouseup', 'dblclick']) addEventListener(type, (e) => rec('mouse', [type, e.clientX, e.shiftKey].join()));
    addEventListener('keydown', (e) => rec('key', (e.ctrlKey ? '^' : '') + e.key))</script>`,
  '/hover': `<button onmouseenter="rec('hover')" onfocus="rec('focus')" onclick="rec('hit')" ondblclick="rec('double')">Spot</button>
    <div draggable="true" ondragstart="event.dataTransfer.setData('text','card')">Card</div>
    <div ondragover="event.preventDefault()" ondrop="rec('drop', event.dataTransfer.getData('text'))">Bin</div>`,
  '/late': `<p id="state">Loading</p><script>console.log('hello'); console.error('oops');
    fetch('/api').then((r) => r.text()).then((text) => { state.textContent = text; state.className = 'ready'; location.hash = 'done' })</script>`,
  '/api': async ({ send, sleep, req, rec }) => {
    rec('header', req.headers['x-team'] ?? '');
    await sleep(100);
    send('Arrived');
  },
  '/login': ({ html }) => html('In', 200, { 'set-cookie': 'sid=top-secret; HttpOnly' }),
  '/slow': "<button onclick=\"fetch('/pay', { method: 'POST' })\">Pay</button>",
  '/pay': () => {},
};

export { PIXEL };

/** The index on the first line of a state that holds `text`. */
export function indexIn(state, text) {
  const line = state.data.text.split('\n').find((one) => one.includes(text) && /^\t*\[\d+\]</.test(one));
  if (!line) throw new Error(`no index for ${text} in:\n${state.data.text}`);
  return Number(/\d+/.exec(line)[0]);
}
