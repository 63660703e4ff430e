// Cookies, local storage and emulation.
import type { Protocol } from 'devtools-protocol';
import { z } from 'zod';
import { ignore } from '../../../../core/async.ts';
import { BrowserError } from '../../../../core/errors.ts';
import type { StepOf } from '../../../../core/steps.ts';
import { clip } from '../../../../core/text.ts';
import { parseUrl } from '../../../../core/urls.ts';
import { ProtocolError } from '../../../../drivers/cdp/connection.ts';
import type { CdpPage } from '../../../../drivers/cdp/page.ts';
import type { Visit } from '../../../../drivers/cdp/visit.ts';
import { filled, flag, method, number, text } from '../method.ts';
import type { Turn } from '../turn.ts';
import { inPage } from './clicks.ts';

const side = number(z.int().min(1).max(10_000));
const headersSchema = z.record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), z.string().regex(/^[^\r\n\0]*$/));

function allowedUrl({ frames, setting }: CdpPage, given: string | undefined): string {
  const url = given ? parseUrl(given) : frames.main.url;
  setting.rules.network.checkNavigation(url);
  return url;
}

/** Only the cookies of one site: the profile holds the person's logins to others. */
async function cookiesAt(page: CdpPage, url: string | undefined): Promise<Protocol.Network.Cookie[]> {
  const all = url ? [allowedUrl(page, url)] : undefined;
  return (await page.session.send('Network.getCookies', { urls: all })).cookies;
}

function asRefusal(error: unknown): never {
  throw error instanceof ProtocolError
    ? new BrowserError('VALUE_REJECTED', `The browser refused it: ${error.message}.`)
    : error;
}

async function change(turn: Turn, name: string, act: (visit: Visit) => Promise<unknown>): Promise<void> {
  await turn.act(() => [inPage(name, undefined, (visit) => act(visit).catch(asRefusal))]);
}

const store = async (visit: Visit, entry?: [string, string]): Promise<void> =>
  (await visit.main()).world.call('dsbStore', entry);

async function emulate(settings: Omit<StepOf<'emulate'>, 'action'>, turn: Turn): Promise<object> {
  await turn.act(() => [{ action: 'emulate', ...settings }]);
  return settings;
}

function parseHeaders(json: string): Record<string, string> {
  try {
    return headersSchema.parse(JSON.parse(json));
  } catch {
    throw new BrowserError('INVALID_INPUT', 'headersJson must be a JSON object of header names and one-line strings.');
  }
}

/** Site by site, as this tab visits them: a grant to all would show the real position to the tabs of other sessions. */
async function permitGeolocation({ session, habitat, targetId, frames, network, setting }: CdpPage): Promise<void> {
  // In the person's own browser, the permission is theirs to give.
  if (!habitat.ours) return;
  const { root } = session.connection;
  const { targetInfo } = await root.send('Target.getTargetInfo', { targetId });
  const browserContextId = setting.rules.config.isolated ? targetInfo.browserContextId : undefined;
  const grant = async (url: string): Promise<void> => {
    const { origin } = new URL(url);
    await root.send('Browser.setPermission', {
      permission: { name: 'geolocation' },
      setting: 'granted',
      origin,
      browserContextId,
    });
  };
  network.events.on('started', ({ type, frameId, url }) => {
    if (type === 'Document' && frameId === targetId) grant(url).catch(ignore);
  });
  await grant(frames.main.url).catch(ignore);
}

export const settingMethods = {
  get_cookies: method({ url: text.optional() }, ({ url }, turn) =>
    turn.read(async ({ page }) => {
      // The site keeps these from scripts because they are the login itself.
      const cookies = (await cookiesAt(page, url)).map(
        ({ name, value, domain, path, expires, httpOnly, secure, sameSite }) => ({
          name,
          value: httpOnly ? '[redacted]' : value,
          domain,
          path,
          expires,
          httpOnly,
          secure,
          sameSite,
        }),
      );
      return { count: cookies.length, cookies };
    }),
  ),
  set_cookie: method({ name: filled, value: text, url: text.optional() }, async ({ name, value, url: given }, turn) => {
    const action = `set the cookie ${JSON.stringify(clip(name, 100))}`;
    await turn.act(async ({ page, operation }) => {
      const url = allowedUrl(page, given);
      if (given) await page.setting.rules.confirm(action, [url], operation);
      const cookie = { name, value, url, path: '/' };
      return [inPage(action, undefined, () => page.session.send('Network.setCookie', cookie).catch(asRefusal))];
    });
    return { name };
  }),
  clear_cookies: method({}, async (_, turn) => {
    let count = 0;
    await change(turn, "clear this page's cookies", async ({ page }) => {
      for (const { name, domain, path, partitionKey } of await cookiesAt(page, undefined)) {
        await page.session.send('Network.deleteCookies', { name, domain, path, partitionKey });
        count++;
      }
    });
    return { count };
  }),
  get_local_storage: method({ key: text.optional() }, ({ key }, turn) =>
    turn.read(async (visit) => {
      const all = await (await visit.main()).world.call('dsbStorage');
      return { value: key ? new Map(Object.entries(all)).get(key) : JSON.stringify(all) };
    }),
  ),
  set_local_storage: method({ key: filled, value: text.default('') }, async ({ key, value }, turn) => {
    await change(turn, `set ${JSON.stringify(clip(key, 100))} in local storage`, (visit) => store(visit, [key, value]));
    return { key };
  }),
  clear_local_storage: method({}, async (_, turn) => {
    await change(turn, 'clear local storage', store);
    return { cleared: true };
  }),
  set_viewport: method({ width: side, height: side }, emulate),
  set_media: method({ colorScheme: z.enum(['light', 'dark']) }, emulate),
  set_offline: method({ offline: flag.default(false) }, emulate),
  set_headers: method({ headersJson: filled }, async ({ headersJson }, turn) => {
    const headers = parseHeaders(headersJson);
    await turn.applyToTask('headers', ({ session }) => session.send('Network.setExtraHTTPHeaders', { headers }));
    return { count: Object.keys(headers).length };
  }),
  set_geolocation: method(
    { latitude: number(z.number().min(-90).max(90)), longitude: number(z.number().min(-180).max(180)) },
    async (position, turn) => {
      await turn.applyToTask('position', ({ session }) =>
        session.send('Emulation.setGeolocationOverride', { ...position, accuracy: 1 }),
      );
      await turn.applyToTask('permission', permitGeolocation);
      return position;
    },
  ),
};
