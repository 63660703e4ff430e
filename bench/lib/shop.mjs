// The site on which the peers are compared: a form, a table, a checkout and a page of Python's manual.
import { randomInt } from 'node:crypto';
import { join } from 'node:path';
import { text as readBody } from 'node:stream/consumers';
import { listen, unpack } from './serving.mjs';

export const TABLE_ROWS = 2000;
const FETCH_DELAY_MS = 150;
const DOCS_PAGE = 'library/stdtypes.html';

// Pages record only trusted input, so a synthetic element.click() does not pass verification.
const page = (title, body) => `<!doctype html><html lang="en"><meta charset="utf-8"><title>${title}</title>
<link rel="icon" href="data:,"><style>body{font:15px sans-serif;margin:24px}label{display:block;margin:8px 0}td{padding:2px 8px}</style>
<script>window.clicks = []; addEventListener('click', e => e.isTrusted && clicks.push(e.target.textContent));
window.typed = {}; addEventListener('input', e => { if (e.isTrusted) typed[e.target.name] = e.target.value; });</script>
<nav><a href="/form">Contact</a> <a href="/table">Orders</a> <a href="/app">Shop</a></nav><main><h1>${title}</h1>${body}</main></html>`;

const FORM = page(
  'Contact us',
  `<p>Tell us who you are and we will answer within two working days.</p>
<form method="post" action="/submit">
<label>Full name <input name="name"></label><label>Email <input name="email" type="email"></label>
<label>Message <textarea name="message"></textarea></label>
<label>Topic <select name="topic"><option>Sales</option><option>Support</option><option>Billing</option></select></label>
<label><input type="checkbox" name="agree"> Accept terms</label>
<button type="button" onclick="draft.textContent = 'Drafts saved: ' + ++draft.dataset.count">Save draft</button> <button>Send</button>
</form><p id="draft" data-count="0">Drafts saved: 0</p>`,
);

const CUSTOMERS = ['Ada Moreno', 'Ben Okafor', 'Chen Wei', 'Dana Novak', 'Eli Haddad', 'Freya Lund', 'Gita Rao'];
const row = (
  n,
) => `<tr><td>${10000 + n}</td><td>${CUSTOMERS[n % 7]}</td><td>$${(((n * 37) % 90000) / 100).toFixed(2)}</td>
<td>${['Open', 'Paid', 'Shipped'][n % 3]}</td><td><a href="/orders/${n}">View ${n}</a></td><td><button>Edit ${n}</button></td></tr>`;
const table = (rows) =>
  page(
    'Orders',
    `<p id="editing">Nothing selected</p>
<script>addEventListener('click', e => { editing.textContent = 'Selected: ' + e.target.textContent; });</script><table>
<thead><tr><th>Order</th><th>Customer</th><th>Total</th><th>Status</th><th>Details</th><th>Action</th></tr></thead>
<tbody>${Array.from({ length: rows }, (_, i) => row(i + 1)).join('')}</tbody></table>`,
  );

const APP = page(
  'Checkout',
  `<ul><li>Notebook, 2 at $4.50</li><li>Fountain pen, 1 at $21.00</li></ul><p>Total $30.00</p>
<button id="order">Place order</button><p id="result" role="status">Not ordered yet</p>
<script>order.onclick = async () => {
  result.textContent = 'Working';
  result.textContent = 'Order confirmed ' + await (await fetch('/api/order' + location.search, { method: 'POST' })).text();
};</script>`,
);

const newCode = () => `K${randomInt(100000, 1000000)}`;

export async function startShop({ docs = false, rows = TABLE_ROWS } = {}) {
  const manual =
    docs && join(unpack('python3.11-doc', 'libjs-jquery', 'libjs-underscore'), 'usr/share/doc/python3.11/html');
  const pages = { '/form': FORM, '/table': table(rows), '/app': APP };
  /** The confirmation code, by visit. */
  const orders = new Map();
  /** The fields and the confirmation code, by full name. */
  const submissions = new Map();
  const { visit, close } = await listen(async ({ request, url: { pathname, searchParams }, send, sendFile }) => {
    if (pages[pathname]) return send(pages[pathname]);
    if (pathname === '/api/order') {
      const code = newCode();
      orders.set(searchParams.get('v'), code);
      return setTimeout(send, FETCH_DELAY_MS, code, 'text/plain');
    }
    if (pathname === '/submit') {
      const fields = { ...Object.fromEntries(new URLSearchParams(await readBody(request))), code: newCode() };
      submissions.set(fields.name, fields);
      return send(page('Thank you', `<p id="result">Message received ${fields.code}</p>`));
    }
    sendFile(manual && pathname.startsWith('/docs/') && join(manual, pathname.slice('/docs/'.length)));
  });
  return { orders, submissions, close, visit: (name) => visit(name === 'docs' ? `docs/${DOCS_PAGE}` : name) };
}
