import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { ownTurn } from '../../src/core/turns.ts';
import { CdpConnection } from '../../src/drivers/cdp/connection.ts';
import { pipeTransport } from '../../src/drivers/cdp/pipe-transport.ts';

const LONGER_THAN_A_SLICE_MS = 10;

function block() {
  for (const until = performance.now() + LONGER_THAN_A_SLICE_MS; performance.now() < until; );
}

test("the host's own work runs between costly turns, which keep their order", async () => {
  const done = [];
  await Promise.all(
    [1, 2, 3, 4, 5, 6].map(async (turn) => {
      await ownTurn();
      await Promise.resolve();
      block();
      done.push(turn);
      setImmediate(() => done.push('host'));
    }),
  );
  expect(done.filter((entry) => entry !== 'host')).toEqual([1, 2, 3, 4, 5, 6]);
  expect(done.join(' ')).not.toMatch(/\d \d \d/);
});

test.each([1, 7, 1000])('messages have the same effect in reads of %i bytes, and come before the end', async (size) => {
  const fromBrowser = new PassThrough();
  const connection = new CdpConnection(pipeTransport(new PassThrough(), fromBrowser));
  const heard = [];
  connection.root.send('Page.enable').then(async () => {
    await Promise.resolve();
    connection.root.on('Page.said', ({ text }) => heard.push(text));
  });
  const said = ['één', '二', '🎉'].map((text) => ({ method: 'Page.said', params: { text } }));
  const bytes = Buffer.from([{ id: 1, result: {} }, ...said].map((message) => `${JSON.stringify(message)}\0`).join(''));
  for (let at = 0; at < bytes.length; at += size) fromBrowser.write(bytes.subarray(at, at + size));
  fromBrowser.end();
  await connection.ended;
  expect(heard).toEqual(['één', '二', '🎉']);
});
