// The shop that `dsh-browser demo` orders from. It keeps its own record, which the demo checks at the end.

import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { portOf } from '../../core/http.ts';

/** Long enough that a click which did not wait would miss the confirmation. */
const CHECKOUT_MS = 300;

const PAGE = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Tea shop</title><link rel="icon" href="data:,">
<style>
  body { font: 16px/1.6 system-ui, sans-serif; max-width: 32rem; margin: 3rem auto; color: #23302a }
  li, label { display: flex; justify-content: space-between; margin: .6rem 0 }
  ul { padding: 0 } button, input, select { font: inherit; padding: .2rem .7rem }
  [role=status] { color: #17663a; font-weight: 600 }
</style>
<h1>Tea shop</h1>
<ul>
  <li>Longjing, ¥68 <button value="Longjing">Add Longjing</button></li>
  <li>Pu-erh, ¥120 <button value="Pu-erh">Add Pu-erh</button></li>
</ul>
<form hidden>
  <h2>Checkout</h2>
  <label>Tea <input name="tea" readonly></label>
  <label>Name <input name="name" required></label>
  <label>Delivery <select name="delivery"><option>Standard<option>Express</select></label>
  <label>Gift wrap <input name="gift" type="checkbox"></label>
  <button>Place order</button>
</form>
<p role="status"></p>
<script>
  const form = document.forms[0];
  for (const button of document.querySelectorAll('li button')) {
    button.onclick = () => {
      form.elements.tea.value = button.value;
      form.hidden = false;
    };
  }
  form.onsubmit = async (event) => {
    event.preventDefault();
    const response = await fetch('/orders', { method: 'POST', body: new URLSearchParams(new FormData(form)) });
    document.querySelector('[role=status]').textContent = await response.text();
    form.hidden = true;
  };
</script>`;

export interface Shop {
  url: string;
  orders: Record<string, string>[];
  close(): void;
}

export async function openShop(): Promise<Shop> {
  const orders: Shop['orders'] = [];

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.method !== 'POST') return void response.writeHead(200, { 'content-type': 'text/html' }).end(PAGE);
    const order = Object.fromEntries(new URLSearchParams(await text(request)));
    const number = orders.push(order);
    await sleep(CHECKOUT_MS);
    response.writeHead(201, { 'content-type': 'text/plain; charset=utf-8' });
    response.end(`Order ${number} is confirmed: ${order.tea} for ${order.name}.`);
  }

  const server = createServer((request, response) => answer(request, response).catch(() => response.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${portOf(server)}/`,
    orders,
    close: () => server.close().closeAllConnections(),
  };
}
