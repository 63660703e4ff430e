// The server that judges a fault run: it counts each order, and knows which page sent it.
import { startSite } from '../support/site.ts';

export const BUTTONS = 40;

const pageNamed = (name) => `<title>${name}</title><output></output>
<form method="post" action="/submit?page=${name}"><input name="order" aria-label="Order"></form>
${Array.from({ length: BUTTONS }, (_, n) => `<button id="b${n}" onclick="buy(${n})">Buy ${n}</button>`).join('')}
<script>const buy = (n) => fetch('/click?page=${name}&order=${name}.' + n, { method: 'POST' })
  .then(() => { document.querySelector('output').value = 'Bought ' + n; }, () => {});</script>`;

export async function startShop() {
  /** For each order, the pages that it came from. */
  const received = new Map();
  const stalls = new Map();
  const route = (answer) => async (exchange) => {
    const page = exchange.url.searchParams.get('page');
    const order = exchange.url.searchParams.get('order') ?? new URLSearchParams(exchange.body).get('order');
    if (order !== null) received.set(order, [...(received.get(order) ?? []), page]);
    await stalls.get(page);
    answer(exchange, page);
  };
  const site = await startSite({
    '/page': route(({ html }, page) => html(pageNamed(page))),
    '/click': route(({ send }) => send('ok')),
    '/submit': route(({ send }, page) => send('', 303, { location: `/page?page=${page}` })),
  });
  return {
    received,
    url: (page, order) => site.url(`/page?page=${page}${order ? `&order=${order}` : ''}`),
    /** Answers nothing for that page until the returned function is called. */
    stall(page) {
      const { promise, resolve } = Promise.withResolvers();
      stalls.set(page, promise);
      return resolve;
    },
    close: site.close,
  };
}

/** Compares what each call said with what the server received. `told` is `done`, `not sent` or `maybe`. */
export function judge(orders, received) {
  const problems = { repeated: [], wrongPage: [], misreported: [] };
  for (const [order, pages] of received) {
    const story = JSON.stringify({ order, pages, ...orders.get(order) });
    if (pages.length > 1) problems.repeated.push(story);
    if (pages.some((page) => page !== orders.get(order)?.page)) problems.wrongPage.push(story);
  }
  for (const [order, facts] of orders) {
    if (facts.told === (received.has(order) ? 'not sent' : 'done'))
      problems.misreported.push(JSON.stringify({ order, ...facts }));
  }
  return problems;
}
