// The hot path in bare CDP, over any session with send(method, params) and on(event, listener).
import { aim, walk } from './walk.mjs';

export async function cdpEngine(session, { diff = false } = {}) {
  const send = (method, params) => session.send(method, params);
  const evaluate = async (expression) => {
    const { result, exceptionDetails } = await send('Runtime.evaluate', {
      expression,
      returnByValue: true,
      awaitPromise: true,
    });
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
    return result.value;
  };
  const element = (ref) => `walkState.elements[${Number(ref.slice(1))}]`;
  const mouseEvents = (at) => [
    { type: 'mouseMoved', ...at },
    { type: 'mousePressed', button: 'left', clickCount: 1, ...at },
    { type: 'mouseReleased', button: 'left', clickCount: 1, ...at },
  ];
  // Sent together: a mouseMoved that is awaited alone is held back until the next frame.
  const mouseClick = (at) => Promise.all(mouseEvents(at).map((event) => send('Input.dispatchMouseEvent', event)));

  // Navigations and, for `diff`, fetches that are under way.
  const busy = new Set();
  let wake = () => {};
  const finish = (key) => {
    busy.delete(key);
    wake();
  };
  const idle = async () => {
    while (busy.size)
      await new Promise((resolve) => {
        wake = resolve;
      });
  };
  session.on('Page.frameRequestedNavigation', () => busy.add('navigation'));
  session.on('Page.loadEventFired', () => finish('navigation'));
  session.on(
    'Network.requestWillBeSent',
    ({ requestId, type }) => ['Fetch', 'XHR'].includes(type) && busy.add(requestId),
  );
  for (const event of ['Network.loadingFinished', 'Network.loadingFailed'])
    session.on(event, ({ requestId }) => finish(requestId));
  await Promise.all([send('Page.enable'), diff && send('Network.enable')]);

  let last = '';
  const snapshot = async () => {
    await idle();
    last = await evaluate(`(${walk})()`);
    return last;
  };
  /** With `diff`: waits for what the action set off, walks again and returns the lines that are new. */
  async function changes() {
    await idle();
    if (!diff) return undefined;
    const before = new Set(last.split('\n'));
    do {
      await idle();
      last = await evaluate(`scheduler.postTask(${walk})`).catch((error) => (busy.size ? '' : Promise.reject(error)));
    } while (busy.size);
    return last
      .split('\n')
      .filter((line) => !before.has(line))
      .join('\n');
  }

  return {
    page: { evaluate: (fn) => evaluate(`(${fn})()`) },
    async navigate(url) {
      busy.add('navigation');
      const { errorText } = await send('Page.navigate', { url });
      if (errorText) throw new Error(errorText);
      await idle();
    },
    snapshot,
    async click(ref) {
      await mouseClick(await evaluate(`(${aim})(${element(ref)})`));
      return changes();
    },
    async fill(ref, text) {
      await evaluate(`${element(ref)}.focus(), ${element(ref)}.select()`);
      await send('Input.insertText', { text });
      return changes();
    },
    screenshot: async () =>
      Buffer.from((await send('Page.captureScreenshot', { optimizeForSpeed: true })).data, 'base64'),
  };
}
