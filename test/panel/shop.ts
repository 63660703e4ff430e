// A shop with a login, for a person to help with.
import { startSite } from '../support/site.ts';

const STYLE = `<style>
body { margin: 0; background: #f6f3ee; color: #26221c; font: 20px/1.5 system-ui, sans-serif }
nav { display: flex; gap: 32px; align-items: center; height: 76px; padding: 0 56px; background: #fff; color: #6f675b }
nav b { margin-right: auto; color: #1f6b4f; font-size: 26px }
main { position: absolute; top: 130px; left: 400px; box-sizing: border-box; width: 480px; height: 480px; padding: 32px 40px;
  border-radius: 20px; background: #fff; box-shadow: 0 8px 30px #0000000f }
h1 { margin: 0; font-size: 32px }
label, button { position: absolute; left: 40px; width: 400px }
input { box-sizing: border-box; width: 100%; height: 52px; padding: 0 16px; border: 1px solid #cfc8bc; border-radius: 10px; font: inherit }
button { top: 370px; height: 56px; border: 0; border-radius: 10px; background: #1f6b4f; color: #fff; font: inherit }
</style><nav><b>Hillside Tea</b><span>Green</span><span>Oolong</span><span>Teaware</span></nav>`;

/** Where the controls of the login page are, in its viewport. */
export const LOGIN_POINTS = { name: [640, 296], password: [640, 406], submit: [640, 528] };
export const PASSWORD = 'Tr0ub4dor&3-秘密';

const userOf = (req) => decodeURIComponent(/user=([^;]+)/.exec(req.headers.cookie ?? '')?.[1] ?? '');

export function startShop() {
  return startSite({
    '/': `<title>Hillside Tea</title>${STYLE}<main><h1>Spring Longjing</h1><p>250 g, picked in April. <span id="cart"></span></p>
      <button id="add" style="top: 296px" onclick="fetch('/cart', { method: 'POST' }).then(() => cart.textContent = 'In your basket.')">Add to basket</button>
      <form action="/account"><button id="checkout">Check out</button></form></main>`,
    '/cart': ({ send }) => send('ok'),
    '/login': `<title>Sign in</title>${STYLE}<main><h1>Sign in</h1><form method="post" action="/session">
      <label style="top: 110px">Name<input name="name" autocomplete="off"></label>
      <label style="top: 220px">Password<input name="password" type="password"></label><button>Sign in</button></form></main>`,
    '/session': ({ body, send, rec }) => {
      const { name, password } = Object.fromEntries(new URLSearchParams(body));
      rec('login', { name, password });
      const cookie = password === PASSWORD ? { 'set-cookie': `user=${encodeURIComponent(name)}` } : {};
      send('', 303, { location: '/account', ...cookie });
    },
    '/account': ({ req, send, html }) =>
      userOf(req)
        ? html(`<title>Your basket</title>${STYLE}<main><h1>Welcome, ${userOf(req)}</h1><p>Spring Longjing, 250 g</p>
            <form method="post" action="/order"><button id="order">Place order</button></form></main>`)
        : send('', 303, { location: '/login' }),
    '/order': ({ req, html, rec }) => {
      rec('order', userOf(req));
      html(`<title>Thank you</title>${STYLE}<main><h1>Thank you</h1><p>Your order is on its way.</p></main>`);
    },
  });
}
