// The person's side: their own Chromium, and their hands on the live view.
import { chromium } from 'playwright-core';
import { resolveConfig } from '../../src/core/config.ts';
import { findBrowser } from '../../src/drivers/cdp/find-browser.ts';
import { LOOPBACK_ONLY } from '../support/tools.ts';

export const launchViewer = () =>
  chromium.launch({ executablePath: findBrowser(resolveConfig()), args: LOOPBACK_ONLY });

/** `scope` is the panel, as a locator. Points are in the watched page's viewport of 1280 by 720. */
export function handsOn(scope) {
  const page = scope.page();
  const canvas = scope.locator('[data-live] canvas');

  async function place([x, y]) {
    const box = await canvas.boundingBox();
    return [box.x + (x / 1280) * box.width, box.y + (y / 720) * box.height];
  }

  return {
    place,
    click: async (point, options) => page.mouse.click(...(await place(point)), options),
    /** The colour that the view shows at a point, as `[r, g, b]`. */
    colourAt: (point) =>
      canvas.evaluate((element, [x, y]) => {
        const { data } = element
          .getContext('2d')
          .getImageData((x / 1280) * element.width, (y / 720) * element.height, 1, 1);
        return [...data.slice(0, 3)];
      }, point),
    /** Types as an input method does: the letters are composed, then replaced by the chosen text. */
    async compose(letters, chosen) {
      const session = await page.context().newCDPSession(page);
      for (let length = 1; length <= letters.length; length++) {
        await session.send('Input.dispatchKeyEvent', {
          type: 'rawKeyDown',
          key: 'Process',
          windowsVirtualKeyCode: 229,
        });
        const text = letters.slice(0, length);
        await session.send('Input.imeSetComposition', { text, selectionStart: length, selectionEnd: length });
      }
      await session.send('Input.insertText', { text: chosen });
      await session.detach();
    },
    async paste(text) {
      await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
      await page.evaluate((content) => navigator.clipboard.writeText(content), text);
      await page.keyboard.press('ControlOrMeta+v');
    },
  };
}
