import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { parse } from 'node:path';
import { createInterface } from 'node:readline';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { expectOrdered, playOrder, startForm } from '../support/dsh-job.ts';
import { cliWith, startMcp } from '../support/dsh-mcp.ts';
import { startSite } from '../support/site.ts';
import { LOOPBACK_ONLY } from '../support/tools.ts';

describe.each(['legacy', 'modern'])('a %s client', (era) => {
  let site;
  let mcp;
  let answer;
  const asked = [];
  beforeAll(async () => {
    site = await startForm();
    const elicit = ({ params }) => {
      asked.push(params.message);
      return answer;
    };
    // The server takes the browser to have a window, which the flag then leaves out.
    const config = { confirmOrigins: [site.other], headless: false, launchArgs: [...LOOPBACK_ONLY, '--headless'] };
    mcp = await startMcp({ config, era, elicit });
  });
  afterAll(async () => {
    await mcp.stop();
    site.close();
  });
  const open = async (url) => (await mcp.call('browser_open', { url })).structuredContent.pageId;

  test('places an order once and sees the confirmation', async () => {
    expectOrdered(site, await playOrder(site, mcp.text));
  });

  test('gets a failure as a result with a code', async () => {
    const { isError, structuredContent, content } = await mcp.call('browser_click', {});
    expect(isError).toBe(true);
    expect(structuredContent).toEqual({ code: 'INVALID_INPUT', message: content[0].text });
  });

  test('gets a protocol error for a tool that does not exist', async () => {
    await expect(mcp.call('browser_clik', {})).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining('Did you mean browser_click?'),
    });
  });

  test('is shown a screenshot, unless no model would take it', async () => {
    const pageId = await open(site.url('/tall'));
    const shown = await mcp.call('browser_screenshot', { pageId });
    expect(Buffer.from(shown.content[1].data, 'base64').subarray(1, 4).toString()).toBe('PNG');
    const tall = await mcp.call('browser_screenshot', { pageId, fullPage: true });
    expect(tall.content[1].text).toContain('too large');
  });

  test('cancels a call, which frees the page', async () => {
    const pageId = await open(site.url());
    const steps = [{ action: 'wait', text: 'never', timeoutMs: 300_000 }];
    await expect(mcp.call('browser_act', { pageId, steps }, { signal: AbortSignal.timeout(200) })).rejects.toThrow();
    expect(await mcp.text('browser_snapshot', { pageId })).toContain('Send');
  });

  test('hands the page to the person, who may decline', async () => {
    const input = { pageId: await open(site.url()), reason: 'Please log in' };
    answer = { action: 'accept', content: {} };
    expect((await mcp.call('browser_handoff', input)).structuredContent.outcome).toBe('done');
    expect(asked.at(-1)).toContain('Please log in');
    answer = { action: 'decline' };
    expect(await mcp.text('browser_handoff', input)).toMatch(/^HANDOFF_DECLINED/);
  });

  test('that cannot ask anyone is refused a guarded action', async ({ onTestFinished }) => {
    const plain = await startMcp({ config: { confirmOrigins: [site.origin] }, era });
    onTestFinished(plain.stop);
    expect(await plain.text('browser_open', { url: site.url('/unasked') })).toMatch(/^BLOCKED/);
    expect(site.hits('/unasked')).toEqual([]);
  });

  test('asks the person in the middle of a call, and no earlier step runs twice', async () => {
    site.pages['/start'] = '<button onclick="rec(\'before\')">Before</button>';
    site.pages['/guarded'] = '<button onclick="rec(\'guarded\')">Pay</button>';
    const pageId = await open(site.url('/start'));
    answer = { action: 'accept', content: {} };
    const click = { action: 'click', ref: 'button' };
    const steps = [click, { action: 'navigate', url: `${site.other}/guarded` }, click];
    expect(await mcp.text('browser_act', { pageId, steps })).toMatch(/^done/);
    expect(asked.at(-1)).toContain(site.other);

    answer = { action: 'decline' };
    expect(await mcp.text('browser_click', { pageId, ref: 'button' })).toMatch(/^BLOCKED/);
    await expect.poll(() => [site.values('before'), site.values('guarded')]).toEqual([[true], [true]]);
  });
});

test('the default tools are annotated, and cost at most 2,400 tokens', async ({ onTestFinished }) => {
  const { client, stop } = await startMcp();
  onTestFinished(stop);
  const { tools } = await client.listTools();
  const shown = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  expect(encode(JSON.stringify(shown) + client.getInstructions()).length).toBeLessThanOrEqual(2400);
  const readOnly = Object.fromEntries(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint]));
  expect(readOnly).toMatchObject({ browser_snapshot: true, browser_click: false });
});

test('started in the root folder, it does not take the whole disk for its workspace', async ({ onTestFinished }) => {
  const site = await startSite({ '/': '<input type="file">' });
  const mcp = await startMcp({ cwd: parse(tmpdir()).root });
  onTestFinished(site.close);
  onTestFinished(mcp.stop);
  const { pageId } = (await mcp.call('browser_open', { url: site.url() })).structuredContent;
  const steps = [{ action: 'upload', ref: 'input', paths: [import.meta.filename] }];
  expect(await mcp.text('browser_act', { pageId, steps })).toMatch(/^BLOCKED/);
});

test.for(['end of stdin', 'SIGTERM'])('on %s it closes its browser and exits', async (how, { onTestFinished }) => {
  const held = [];
  const site = await startSite({
    '/': "<script>new EventSource('/held')</script>",
    '/held': ({ res }) => held.push(res.writeHead(200, { 'content-type': 'text/event-stream' })) && res.write('\n'),
  });
  const { args, remove } = cliWith('mcp');
  onTestFinished(site.close);
  onTestFinished(remove);
  const child = spawn(process.execPath, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  onTestFinished(() => void child.kill());
  const replies = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function request(id, method, params) {
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
    return JSON.parse((await replies.next()).value).result;
  }
  const hello = { protocolVersion: '2024-11-05', capabilities: {}, clientInfo: { name: 'old', version: '1' } };
  expect(await request(1, 'initialize', hello)).toMatchObject({ protocolVersion: '2024-11-05' });
  await request(2, 'tools/call', { name: 'browser_open', arguments: { url: site.url() } });
  await expect.poll(() => held).toHaveLength(1);

  if (how === 'SIGTERM') child.kill();
  else child.stdin.end();
  expect(await once(child, 'exit')).toEqual([0, null]);
  await expect.poll(() => held[0].closed).toBe(true);
});
