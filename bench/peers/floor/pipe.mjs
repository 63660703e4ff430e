// Raw CDP over --remote-debugging-pipe, with no library at all.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { cdpEngine } from './cdp.mjs';

const FLAGS = [
  '--headless',
  '--remote-debugging-pipe',
  '--no-startup-window',
  '--hide-scrollbars',
  '--mute-audio',
  '--disable-extensions',
  '--disable-default-apps',
  '--disable-component-extensions-with-background-pages',
  '--disable-back-forward-cache',
  '--disable-field-trial-config',
  '--disable-breakpad',
  '--password-store=basic',
  '--disable-background-timer-throttling',
  '--disable-renderer-backgrounding',
  '--disable-ipc-flooding-protection',
  '--enable-features=CDPScreenshotNewSurface',
  '--disable-features=Translate,MediaRouter,OptimizationHints,PaintHolding,RenderDocument,WebUIOmniboxPopup,WebUIOmniboxAimPopup',
];

export async function pipeEngine(chromium, options) {
  const profile = fs.mkdtempSync(path.join(os.tmpdir(), 'profile'));
  const child = spawn(chromium, [...FLAGS, `--user-data-dir=${profile}`], {
    stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
  });
  const events = new EventEmitter(),
    pending = new Map();
  let nextId = 1,
    partial = '';
  child.stdio[4].setEncoding('utf8').on('data', (chunk) => {
    const frames = chunk.split('\0');
    frames[0] = partial + frames[0];
    partial = frames.pop();
    for (const message of frames.map((frame) => JSON.parse(frame))) {
      if (message.id) pending.get(message.id)(message);
      else events.emit(message.method, message.params);
    }
  });
  const send = (method, params, sessionId) =>
    new Promise((resolve, reject) => {
      const id = nextId++;
      pending.set(id, ({ result, error }) => {
        pending.delete(id);
        if (error) reject(new Error(`${method}: ${error.message}`));
        else resolve(result);
      });
      child.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    });

  const { browserContextId } = await send('Target.createBrowserContext');
  const { targetId } = await send('Target.createTarget', { url: 'about:blank', browserContextId });
  const { sessionId } = await send('Target.attachToTarget', { targetId, flatten: true });
  const session = {
    send: (method, params) => send(method, params, sessionId),
    on: (name, listener) => events.on(name, listener),
  };
  await session.send('Emulation.setDeviceMetricsOverride', {
    width: 1280,
    height: 720,
    deviceScaleFactor: 1,
    mobile: false,
  });
  return {
    ...(await cdpEngine(session, options)),
    async close() {
      send('Browser.close').catch(() => {});
      await once(child, 'exit');
    },
  };
}
