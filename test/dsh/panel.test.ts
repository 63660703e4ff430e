// The panel in DSH's own page, used as a person uses it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { LOGIN_POINTS, PASSWORD, startShop } from '../panel/shop.ts';
import { handsOn, launchViewer } from '../panel/viewer.ts';
import { installPlugin } from '../support/dsh-full.ts';
import { pageIdIn } from '../support/dsh-model.ts';

const SLOW = { timeout: 60_000 };
const REASON = 'Please sign in, so that I can finish your order.';
/** On the shop's first page a green button is here, and on its login page is not. */
const BASKET_BUTTON = [460, 460];

let shop, dsh, web, browser, page;
const errors = [];

beforeAll(async () => {
  shop = await startShop();
  dsh = await installPlugin('web');
  browser = await launchViewer();
  page = await browser.newPage({ viewport: { width: 1440, height: 860 }, locale: 'en-US' });
  page.on('pageerror', (error) => errors.push(error));
});

async function boot() {
  const first = web === undefined;
  await web?.stop();
  web = await dsh.web();
  await page.goto(web.url);
  if (first) await button('Continue').click();
}

afterAll(async () => {
  await browser?.close();
  await web?.stop();
  dsh?.remove();
  shop?.close();
});

const button = (name, scope = page) => scope.getByRole('button', { name, exact: true });
const open = () => ({ name: 'browser_open', arguments: { url: shop.url() } });
const onPage = (name, input) => (results) => ({ name, arguments: { pageId: pageIdIn(results), ...input } });

/** Sends a message, which the model answers with these calls. */
async function say(text, ...turns) {
  web.model.play(...turns);
  await page.locator('textarea').first().fill(text);
  await page.keyboard.press('Enter');
}

test('a person watches the agent, logs in for it through the view, and it finishes as that user', async () => {
  await boot();
  await say('Find the Longjing.', open(), onPage('browser_screenshot'));
  const picture = page.getByRole('img', { name: 'Screenshot' });
  await expect.poll(() => picture.evaluate((image) => image.naturalWidth), SLOW).toBe(1280);
  expect(await page.locator('.dba-panel').count()).toBe(0);

  await button('Browser').click();
  const watching = handsOn(page.locator('.dba-panel'));
  const red = async () => (await watching.colourAt(BASKET_BUTTON))[0];
  await expect.poll(red, SLOW).toBeLessThan(80);
  await say(
    'Order it.',
    onPage('browser_click', { ref: '#checkout' }),
    onPage('browser_handoff', { reason: REASON }),
    onPage('browser_click', { ref: '#order' }),
  );
  await expect.poll(red, SLOW).toBeGreaterThan(230);
  await page.locator('.dba-panel').getByText(REASON).waitFor();

  await page.mouse.move(...(await watching.place(LOGIN_POINTS.name)));
  await button('Take over').click();
  const large = page.locator('.dba-large');
  const hands = handsOn(large);
  await hands.click(LOGIN_POINTS.name);
  await hands.compose('zhangsan', '张三');
  await hands.click(LOGIN_POINTS.password);
  await page.keyboard.type(PASSWORD.slice(0, -2));
  await hands.paste(PASSWORD.slice(-2));
  await hands.click(LOGIN_POINTS.submit);
  await button('Hand back', large).click();

  await expect.poll(() => web.model.results, SLOW).toHaveLength(5);
  expect(shop.values('login')).toEqual([{ name: '张三', password: PASSWORD }]);
  expect(shop.values('order')).toEqual(['张三']);
  expect(web.model.results[3]).toContain('Welcome, 张三');
  expect(JSON.stringify(web.model.requests)).not.toContain('Tr0ub4dor');
  await page.locator('.dba-entry', { hasText: 'Place order' }).waitFor();

  await button('Close', page.locator('.dba-panel')).click();
  await page.locator('.dba-panel').waitFor({ state: 'detached' });
  expect(errors).toEqual([]);
});

test('a saved setting applies at once and after a restart, and a reset removes it', async () => {
  const stored = () => parse(readFileSync(join(dsh.root, 'home', 'settings.yaml'), 'utf8'))['dsh-browser-actors'];
  async function save() {
    await button('Save').click();
    await page.getByText('Saved.').waitFor();
  }
  async function openCard() {
    await button('Settings').click();
    await page.getByText('Plugins', { exact: true }).first().click();
    await page.locator('.dba-settings summary').click();
  }
  async function tryToOpen() {
    const before = web.model.results.length;
    await expect
      .poll(async () => (await fetch(`${web.url}/dsh-browser-actors/status`, { method: 'POST' })).ok, SLOW)
      .toBe(true);
    web.model.play(open());
    await web.prompt(await web.newSession());
    await expect.poll(() => web.model.results.length, SLOW).toBe(before + 1);
    return web.model.results.at(-1);
  }

  await boot();
  await openCard();
  await page.getByLabel('Block these origins').fill(shop.origin);
  await save();
  expect(stored()).toEqual({ blockedOrigins: [shop.origin] });
  expect(await tryToOpen()).toContain('BLOCKED');

  await boot();
  expect(await tryToOpen()).toContain('BLOCKED');

  await openCard();
  await button('Reset').click();
  await save();
  expect(stored() ?? {}).toEqual({});
  expect(await tryToOpen()).toContain('Spring Longjing');
});
