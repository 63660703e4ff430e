import type { StateValue } from 'xstate';
import type { Config } from '../../core/config.ts';
import { BrowserError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { plural } from '../../core/text.ts';
import { openShop, type Shop } from './demo-shop.ts';
import { type LocalSession, withSession } from './local-session.ts';

const LOOPBACK_ONLY = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1';

type Narrated = (name: string, input: JsonObject) => Promise<{ pageId: string; text: string }>;

function describeState(state: StateValue | undefined): string {
  if (typeof state !== 'object') return state ?? '';
  return Object.entries(state)
    .map(([region, inner]) => `${region}.${describeState(inner)}`)
    .join(' ');
}

/** Calls a tool, and prints the call, what a model would read, and the states that the page's actor went through. */
function narrate({ session, call }: LocalSession): Narrated {
  const activity: string[] = [];
  return async (name, input) => {
    console.log(`\n> ${name} ${JSON.stringify(input)}`);
    const watching = session.pages[0]?.actor?.subscribe({
      next: ({ value }) => activity.push(describeState(value.activity)),
      error: () => activity.push('failed'),
    });
    const startedAt = performance.now();
    const { value, text } = await call(name, input).finally(() => watching?.unsubscribe());
    const took = Math.round(performance.now() - startedAt);
    const pageId = String(value.pageId);
    const path = activity.splice(0).filter((state, index, all) => state !== all[index - 1]);
    const state = describeState(session.page(pageId).state);
    console.log(text.replace(/^/gm, '  '));
    console.log(`  [${took} ms] page actor: ${path.length > 1 ? `${path.join(' -> ')}; now ` : ''}${state}`);
    return { pageId, text };
  };
}

/** Finds a control as a model would: by its name, in the text of a result. */
function refOf(text: string, name: string): string {
  const ref = text.split(`"${name}" [ref=`)[1]?.split(']')[0];
  if (ref) return ref;
  throw new BrowserError('NOT_FOUND', `The shop shows no "${name}".`);
}

async function order(call: Narrated, shop: Shop): Promise<void> {
  const { pageId, text: shelf } = await call('browser_open', { url: shop.url });
  const { text: form } = await call('browser_click', { pageId, ref: refOf(shelf, 'Add Longjing') });
  await call('browser_fill', { pageId, ref: refOf(form, 'Name'), text: '李明 "Ming"' });
  await call('browser_act', {
    pageId,
    steps: [
      { action: 'fill', ref: refOf(form, 'Delivery'), text: 'Express' },
      { action: 'check', ref: refOf(form, 'Gift wrap'), checked: true },
    ],
  });
  await call('browser_click', { pageId, ref: refOf(form, 'Place order') });
  await call('browser_screenshot', { pageId });
  console.log(`\nThe shop's server recorded ${plural(shop.orders.length, 'order')}: ${JSON.stringify(shop.orders)}`);
  if (shop.orders.length !== 1) process.exitCode = 1;
}

async function read(call: Narrated, url: string): Promise<void> {
  const { pageId } = await call('browser_open', { url });
  await call('browser_read', { pageId });
  await call('browser_screenshot', { pageId });
}

export async function demo(config: Config, url: string | undefined): Promise<void> {
  if (url !== undefined) return withSession(config, (local) => read(narrate(local), url));
  const shop = await openShop();
  const contained = { ...config, isolated: true, launchArgs: [...config.launchArgs, LOOPBACK_ONLY] };
  await withSession(contained, (local) => order(narrate(local), shop)).finally(shop.close);
}
