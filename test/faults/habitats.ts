// The browsers that faults are aimed at. Each is a child of this process, and is reached only at the address it printed.
import { spawn } from 'node:child_process';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { WebSocket } from 'ws';
import { ignore } from '../../src/core/async.ts';
import { resolveConfig } from '../../src/core/config.ts';
import { CdpConnection } from '../../src/drivers/cdp/connection.ts';
import { findBrowser } from '../../src/drivers/cdp/find-browser.ts';
import { LOOPBACK_ONLY, THEIR_FLAGS } from '../support/tools.ts';

const ANY_PORT = '--remote-debugging-port=0';

/** A connection of the test's own, to do what a person or an accident would. */
async function sideDoor(child) {
  const url = await new Promise((resolve, reject) => {
    let printed = '';
    child.once('exit', () => reject(new Error(`The browser exited: ${printed}`)));
    child.stderr.on('data', (chunk) => {
      printed = printed.slice(-2000) + chunk;
      const found = /DevTools listening on (ws:\S+)\s/.exec(printed);
      if (found) resolve(found[1]);
    });
  });
  const socket = new WebSocket(url).on('error', ignore);
  await once(socket, 'open');
  const connection = new CdpConnection({
    send: (message) => socket.send(message),
    close: () => socket.terminate(),
    listen: (onMessage, onClose) => socket.on('message', (data) => onMessage(String(data))).on('close', onClose),
  });
  return { connection, url };
}

async function kill(child) {
  if (child.kill('SIGKILL')) await once(child, 'exit');
}

/** The plugin launches the browser, and talks to it over a pipe. */
function launched(folder) {
  const mark = `--fault-run=${folder}`;
  const current = {};
  const notice = ({ process: child }) =>
    child.once('spawn', () => {
      if (!child.spawnargs.includes(mark)) return;
      Object.assign(current, { child, door: sideDoor(child) });
      current.door.catch(ignore);
    });
  subscribe('child_process', notice);
  return {
    config: { target: 'launch', launchArgs: [...LOOPBACK_ONLY, ANY_PORT, mark] },
    connection: async () => (await current.door).connection,
    kill: () => kill(current.child),
    cut: () => void current.child.stdio[4].destroy(),
    stop: () => unsubscribe('child_process', notice),
  };
}

/** The browser is somebody else's, behind a relay that can be cut. After a kill, they start it again. */
async function attached(folder) {
  const current = {};
  async function start() {
    const flags = [...THEIR_FLAGS, ANY_PORT, `--user-data-dir=${folder}/theirs`];
    const child = spawn(findBrowser(resolveConfig()), [...flags, 'about:blank'], {
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    Object.assign(current, { child, door: await sideDoor(child) });
  }
  await start();
  const sockets = new Set();
  const relay = createServer({ noDelay: true }, (near) => {
    if (!current.door) return near.destroy();
    const far = connect({ port: Number(new URL(current.door.url).port), host: '127.0.0.1', noDelay: true });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from
        .on('error', ignore)
        .on('close', () => sockets.delete(from) && to.destroy())
        .pipe(to);
    }
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };
  return {
    config: { target: 'attach', cdpUrl: `http://127.0.0.1:${relay.address().port}` },
    connection: async () => current.door.connection,
    async kill() {
      current.door = undefined;
      await kill(current.child);
      await start();
    },
    cut,
    async stop() {
      relay.close();
      cut();
      await kill(current.child);
    },
  };
}

export const HABITATS = { launched, attached };
