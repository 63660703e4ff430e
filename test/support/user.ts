// Uses pages as a model does: finds a name in the snapshot, and acts on the ref beside it.
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { startSite } from './site.ts';
import { refIn, startTools } from './tools.ts';

/** Starts one browser for the file. The function that it returns opens a site in a session of its own. */
export function useBrowser(config = {}) {
  let tools;
  beforeAll(async () => {
    tools = await startTools(config);
  });
  afterAll(() => tools.stop());

  return async function visit(pages, path = '/') {
    const site = await startSite(typeof pages === 'string' ? { '/': pages } : pages);
    const session = tools.newSession();
    onTestFinished(async () => {
      await session.end();
      site.close();
    });
    const opened = await session.call('browser_open', { url: site.url(path) });
    return Object.assign(userOf(session, site, opened.pageId), {
      opened,
      workspace: tools.workspace,
      root: tools.root,
    });
  };
}

function userOf(session, site, pageId) {
  const call = (name, input = {}, extra = {}) => session.call(`browser_${name}`, { pageId, ...input }, extra);
  async function snapshot(input) {
    const value = await call('snapshot', input);
    return value.truncated ? readFileSync(value.snapshotPath, 'utf8') : value.snapshot;
  }
  const ref = async (name, after) => (/^(f\d+)?e\d+$|^#/.test(name) ? name : refIn(await snapshot(), name, after));
  const act = (...steps) => call('act', { steps });
  const step = (action) => async (name, fields) => act({ action, ref: await ref(name), ...fields });

  /** The server's record under this name is exactly these values, once all that the page has sent is in. */
  async function recorded(name, ...values) {
    await expect
      .poll(() => site.values(name).length, { timeout: 10_000, interval: 10 })
      .toBeGreaterThanOrEqual(values.length);
    const unanswered = () =>
      session.session.pages
        .flatMap(({ driver }) => driver.network.open)
        .filter(({ url, status }) => url.endsWith('/_rec') && !status);
    await expect.poll(unanswered, { timeout: 10_000, interval: 10 }).toEqual([]);
    expect(site.values(name)).toEqual(values);
  }

  return {
    site,
    session,
    pageId,
    call,
    snapshot,
    ref,
    act,
    recorded,
    on: (otherId) => userOf(session, site, otherId),
    go: (path) => call('navigate', { url: site.url(path) }),
    click: async (name, fields) => call('click', { ref: await ref(name), ...fields }),
    fill: async (name, text, fields) => call('fill', { ref: await ref(name), text, ...fields }),
    press: (key) => call('press', { key }),
    dialog: (accept, text) => call('dialog', { accept, text }),
    wait: (text) => act({ action: 'wait', text }),
    hover: step('hover'),
    type: (name, text) => step('type')(name, { text }),
    check: (name, checked) => step('check')(name, { checked }),
    scroll: (name, dy) => step('scroll')(name, { dy }),
    upload: (name, ...paths) => step('upload')(name, { paths }),
    drag: async (name, to) => step('drag')(name, { to: await ref(to) }),
  };
}

/** A handler that answers only when `release()` is called. */
export function gate(answer = ({ send }) => send('ok')) {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  return { release, handler: (request) => released.then(() => answer(request)) };
}
