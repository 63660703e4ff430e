// The built client in a real browser, watching and driving another.
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { startSite } from '../support/site.ts';
import { startHost } from './host.ts';
import { handsOn, launchViewer } from './viewer.ts';

const SLOW = { timeout: 20_000 };
const MARKUP = '<img src=x onerror="document.title=1">';
const FILL = 'position: fixed; left: 0; top: 0; width: 640px; height: 360px';
const [INSIDE, OUTSIDE] = [
  [320, 180],
  [960, 540],
];

let site, host, browser, page, panel, hands, agent, errors;
const saved = [];

beforeAll(async () => {
  site = await startSite({
    '/lamp': `<title>${MARKUP.replaceAll('<', '&lt;')}</title><body style="background: #f00">
      <button style="${FILL}" onclick="document.body.style.background = '#00f'">Switch</button>`,
    '/field': `<textarea style="${FILL}" oninput="rec('value', value)" onkeydown="rec('key', event.key)"></textarea>
      <script>addEventListener('compositionend', (event) => rec('composed', event.data))</script>`,
    '/code': `<input style="${FILL}" onpaste="event.preventDefault(); rec('pasted', event.clipboardData.getData('text'))" oninput="rec('typed')">
      <input type="file" style="${FILL}; left: 640px; top: 360px">`,
    '/framed': `<iframe style="${FILL}" src="{{other}}/select"></iframe>`,
    '/select': `<select style="${FILL}" onchange="rec('country', value)"><option>+1<option disabled>+7<option>+86</select>`,
    '/phone': `<select style="${FILL}" onchange="number.focus()"><option>+1<option>+86</select>
      <textarea id="number" oninput="rec('number', value)"></textarea>`,
    '/pointer': `<body style="height: 3000px" onscroll="rec('scroll', scrollY)" ondblclick="rec('double')"
      oncontextmenu="rec('menu'); return false"><input type="range" value="0" style="${FILL}" onchange="rec('slider', +value)">`,
    '/ask': `<button style="${FILL}" onclick="rec('answer', prompt('Your name?', 'Ada'))">Ask</button>`,
    '/opener': `<button style="${FILL}" onclick="window.open('/popup', '', 'width=500,height=400')">Sign in</button>
      <script>onmessage = ({ data }) => document.body.append(data)</script>`,
    '/popup': `<title>Provider</title><body style="background: #0f0; height: 100vh" onclick="opener.postMessage('Signed in'); window.close()">`,
    '/slow': `<button onclick="fetch('/never', { method: 'POST' })">Pay</button>`,
    '/never': () => {},
  });
  const store = {
    layers: () => ({ inherited: {}, overrides: { isolated: true } }),
    write: async (changes) => void saved.push(changes),
  };
  [host, browser] = await Promise.all([
    startHost({}, { settings: { config: {}, store: () => store } }),
    launchViewer(),
  ]);
  page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  page.on('pageerror', (error) => errors.push(error));
});

afterAll(async () => {
  await Promise.all([browser?.close(), host?.stop()]);
  site?.close();
});

beforeEach(() => {
  errors = [];
  agent = host.newSession();
});

afterEach(async () => {
  await agent.end();
  expect(errors).toEqual([]);
});

const button = (name, scope = panel) => scope.getByRole('button', { name, exact: true });
const visit = (lang = 'en') => page.goto(`${host.origin}/?session=${agent.session.owner.sessionId}&lang=${lang}`);

async function watch(path) {
  const { pageId } = await agent.call('browser_open', { url: site.url(path) });
  await visit();
  await button('Browser', page).click();
  panel = page.locator('aside');
  hands = handsOn(panel);
  return pageId;
}

async function enterLargePanel() {
  panel = page.locator('dialog');
  hands = handsOn(panel);
  await panel.locator('[data-driving][data-live]').waitFor();
}

async function drive(path) {
  const pageId = await watch(path);
  await button('Take over').click();
  await enterLargePanel();
  return pageId;
}

const shows = (point, channel) => expect.poll(async () => (await hands.colourAt(point))[channel], SLOW);

test("the view follows the agent's page, marks its click, and shows its title as text", async () => {
  const pageId = await watch('/lamp');
  await shows(OUTSIDE, 0).toBeGreaterThan(240);
  await hands.click(INSIDE);
  await agent.call('browser_click', { pageId, ref: 'button' });
  await shows(OUTSIDE, 2).toBeGreaterThan(240);

  const mark = await panel.locator('.dba-mark').boundingBox();
  const [x, y] = await hands.place(INSIDE);
  expect(Math.hypot(mark.x + mark.width / 2 - x, mark.y + mark.height / 2 - y)).toBeLessThan(3);
  expect(await panel.getByRole('tab', { name: MARKUP }).count()).toBe(1);
  await panel.getByText('button "Switch"').waitFor();
  expect(await page.locator('img').count()).toBe(0);
});

test('keys, shortcuts, an input method, paste and copy work in the view, and F6 leaves it', async () => {
  await drive('/field');
  await hands.click(INSIDE);
  await page.keyboard.type('wrong');
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.type('Hi /?x');
  await page.keyboard.press('Backspace');
  await hands.compose('nihao', '你好');
  await page.keyboard.insertText('，');
  await hands.paste('世界\n😀');
  await page.keyboard.press('Escape');
  await expect.poll(() => site.values('key').at(-1), SLOW).toBe('Escape');
  await expect.poll(() => site.values('value').at(-1), SLOW).toBe('Hi /?你好，世界\n😀');
  await expect.poll(() => site.values('composed'), SLOW).toEqual(['你好']);

  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.press('ControlOrMeta+c');
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText()), SLOW).toMatch(/^Hi \/\?你好/);

  await page.keyboard.press('F6');
  await page.keyboard.press('Enter');
  await page.locator('aside button:focus', { hasText: 'Take over' }).waitFor();
});

test('a page that handles a paste itself gets it once, and one that wants a file is explained', async () => {
  await drive('/code');
  await hands.click(INSIDE);
  await hands.paste('123456');
  await expect.poll(() => site.values('pasted'), SLOW).toEqual(['123456']);
  await hands.click(OUTSIDE);
  await panel.getByText('A file cannot be chosen here').waitFor();
  await button('Hand back').click();
  await panel.waitFor({ state: 'detached' });
  expect(site.values('typed')).toEqual([]);
});

test('drag, double click, right click and wheel reach the page', async () => {
  await drive('/pointer');
  await page.mouse.move(...(await hands.place([10, 180])));
  await page.mouse.down();
  await page.mouse.move(...(await hands.place([700, 180])), { steps: 4 });
  await page.mouse.up();
  await hands.click(OUTSIDE, { clickCount: 2 });
  await hands.click(OUTSIDE, { button: 'right' });
  await page.mouse.wheel(0, 400);
  await expect.poll(() => site.values('scroll').at(-1), SLOW).toBe(400);
  await expect.poll(() => ['slider', 'double', 'menu'].map(site.values), SLOW).toEqual([[100], [true], [true]]);
});

test("the list of a select in another site's frame is offered in the view", async () => {
  await drive('/framed');
  await hands.click(INSIDE);
  await panel.getByRole('option', { name: '+86' }).click();
  await expect.poll(() => site.values('country'), SLOW).toEqual(['+86']);
});

test('the Enter that picks an option is not typed into the page', async () => {
  await drive('/phone');
  await hands.click(INSIDE);
  await panel.locator('select:focus').waitFor();
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await panel.locator('textarea:focus').waitFor();
  await page.keyboard.type('7');
  await expect.poll(() => site.values('number').at(-1), SLOW).toMatch(/7$/);
  expect(site.values('number')).toEqual(['7']);
});

test("the page's dialog is answered in the view", async () => {
  await drive('/ask');
  await hands.click(INSIDE);
  const field = panel.getByRole('textbox', { name: 'Your name?' });
  expect(await field.inputValue()).toBe('Ada');
  await field.fill('李雷');
  await page.keyboard.press('Enter');
  await expect.poll(() => site.values('answer'), SLOW).toEqual(['李雷']);
});

test('the address bar goes where the policy allows, and says why not elsewhere', async () => {
  await drive('/ask');
  const address = panel.getByRole('textbox', { name: 'Address' });
  await address.fill(site.url('/lamp').replace('http://', 'ftp://'));
  await address.press('Enter');
  await panel.getByRole('alert').waitFor();
  await address.fill(` ${site.url('/lamp').replace('http://', '')} `);
  await address.press('Enter');
  await shows(OUTSIDE, 1).toBeLessThan(20);
  await button('Back').click();
  await expect.poll(() => address.inputValue(), SLOW).toBe(site.url('/ask'));
});

test('a request for help shows with the panel closed, and a sign-in window can be used', async () => {
  const { pageId } = await agent.call('browser_open', { url: site.url('/opener') });
  await visit();
  await page.waitForResponse((reply) => /attention/.test(reply.url()) && !reply.request().postDataJSON().leaving);
  const handoff = agent.call('browser_handoff', { pageId, reason: MARKUP });
  await page.getByRole('alert').getByText(MARKUP).waitFor();
  expect(await page.locator('.dba-panel').count()).toBe(0);

  await button('Take over', page).click();
  await enterLargePanel();
  await hands.click(INSIDE);
  await panel.getByRole('tab', { name: 'Provider', selected: true }).waitFor();
  await shows(INSIDE, 0).toBeLessThan(20);
  await hands.click(INSIDE);
  await panel.getByRole('tab', { name: 'Provider' }).waitFor({ state: 'detached' });
  await button('Hand back').click();
  expect((await handoff).changes).toContain('Signed in');
});

test('a pending action stands out, and the sections are reached by keyboard, in Chinese too', async () => {
  const { pageId } = await agent.call('browser_open', { url: site.url('/slow') });
  await Promise.all([visit('zh'), agent.call('browser_click', { pageId, ref: 'button' })]);
  await button('浏览器', page).click();
  const entry = await page.locator('.dba-entry[data-tone=warning]').innerText();
  expect(entry).toMatch(/等待响应[\s\S]*button "Pay"[\s\S]*POST\s+\/never\s+未响应/);

  await page.getByRole('tab', { name: '时间线' }).press('ArrowRight');
  await page.getByText('智能体专用浏览器').waitFor();
  await page.keyboard.press('End');
  await page.locator('summary', { hasText: pageId }).press('Enter');
  await page.getByText('write.opened').waitFor();
});

test('a panel that fails leaves the page around it standing, and recovers', async () => {
  await page.route('**/view', (route) => route.fulfill({ json: { pages: null } }));
  await watch('/lamp');
  await panel.getByText('The browser panel failed').waitFor();
  expect(await page.getByLabel('Message').isVisible()).toBe(true);
  await page.unroute('**/view');
  await button('Try again').click();
  await shows(OUTSIDE, 0).toBeGreaterThan(240);
  errors = [];
});

test('the set-up card names what is missing, with a line to copy', async ({ onTestFinished }) => {
  const bare = await startHost({ target: 'attach', cdpPortFile: `${host.root}/DevToolsActivePort` });
  onTestFinished(bare.stop);
  await page.goto(`${bare.origin}/?session=${bare.sessionId}`);
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await button('Browser', page).click();
  await button('Copy', page).click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText()), SLOW).toBe('--remote-debugging-port=0');
  await page.getByRole('tab', { name: 'Status' }).click();
  await page.getByText('No port is recorded').waitFor();
  await button('Reconnect', page).click();
  await page.getByRole('alert').waitFor();
});

test('the settings card saves what was changed or reset, and nothing else', async () => {
  await visit();
  await page.locator('.dba-settings summary').click();
  await page.getByLabel('A call (ms)').fill('soon');
  expect(await button('Save', page).isDisabled()).toBe(true);
  await page.getByLabel('A call (ms)').fill('３０,000');
  await page.getByLabel('Block these origins').fill('a.test， b.test');
  await page.getByLabel('Log diagnostics').dblclick();
  await page.locator('.dba-field', { hasText: 'isolated' }).getByRole('button', { name: 'Reset' }).click();
  await button('Save', page).click();
  await page.getByText('Saved.').waitFor();
  expect(saved).toEqual([{ timeoutMs: 30_000, blockedOrigins: ['a.test', 'b.test'], isolated: null }]);
});
