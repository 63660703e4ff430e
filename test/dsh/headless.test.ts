import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { installPlugin } from '../support/dsh-full.ts';
import { expectOrdered, NOTE, orderTurns, startForm } from '../support/dsh-job.ts';
import { pageIdIn } from '../support/dsh-model.ts';

let site;
beforeEach(async () => {
  site = await startForm();
});
afterEach(() => site.close());

const open = (path) => ({ name: 'browser_open', arguments: { url: site.url(path) } });
const onPage = (name, input) => (results) => ({ name, arguments: { pageId: pageIdIn(results), ...input } });

test('installed from a git URL, a model places an order', async ({ onTestFinished }) => {
  const dsh = await installPlugin('headless', 'git');
  onTestFinished(dsh.remove);
  expectOrdered(site, (await dsh.run(orderTurns(site))).results);
});

describe('installed from a tarball', () => {
  let dsh;
  beforeAll(async () => {
    dsh = await installPlugin('headless');
  });
  afterAll(() => dsh.remove());

  test('a model places an order', async () => {
    const { results, model } = await dsh.run(orderTurns(site));
    expectOrdered(site, results);
    expect(JSON.stringify(model.requests[0].messages)).toContain('OUTCOME_UNKNOWN');
  });

  test('in code mode, a program places it, with typed arguments and values', async () => {
    const code = `
      const { pageId } = await tools.browser_open({ url: ${JSON.stringify(site.url())} });
      const steps = [{ action: 'fill', ref: '#note', text: ${JSON.stringify(NOTE)} }, { action: 'click', ref: 'button' }];
      return (await tools.browser_act({ pageId, steps })).changes;`;
    const turn = { name: 'run_code', arguments: { code, description: 'Place the order' } };
    const { results, model } = await dsh.run([turn], { code: true, config: { toolset: 'both' } });
    expectOrdered(site, results);
    const declarations = model.requests[0].messages.find(({ role }) => role === 'system').content;
    expect(declarations).toContain('action: "drag"');
    expect(declarations).toContain('outcome: "done" | "pending"');
    expect(declarations).toMatch(/dsb_click: \{/);
    expect(declarations).not.toMatch(/(browser|dsb)_\w+: unknown/);
  });

  test('a text-only model gets a path and no image', async () => {
    const { results, model } = await dsh.run([open('/'), onPage('browser_screenshot')]);
    expect(results[1]).toMatch(/^Saved .*\.png/);
    expect(model.images()).toEqual([]);
  });

  test('a model with vision gets the image, unless it is past what DSH takes', async () => {
    const turns = [open('/tall'), onPage('browser_screenshot'), onPage('browser_screenshot', { fullPage: true })];
    const { results, model } = await dsh.run(turns, { vision: true });
    expect(model.images()).toHaveLength(1);
    expect(results[2]).toMatch(/^Saved .*\n.*not shown.*2000 px/);
  });

  test('with nobody to approve it, an action on a guarded origin is refused', async () => {
    const { results } = await dsh.run([open('/')], {
      config: { confirmOrigins: [site.origin] },
    });
    expect(results.join('\n')).toContain('BLOCKED');
    expect(site.hits('/')).toEqual([]);
  });

  test("a guarded action runs once DSH's approval allows it", async () => {
    const person = join(dsh.root, 'person.mjs');
    writeFileSync(person, "export const apply = (ctx) => void ctx.on('approval/request', async () => 'allowed-once');");
    const { results } = await dsh.run(orderTurns(site), {
      config: { confirmOrigins: [site.origin] },
      patch: [{ insert: [{ id: 'person', name: person }] }],
    });
    expectOrdered(site, results);
  });

  test("a secret is typed from DSH's credentials, and the model never sees it", async () => {
    const turns = [
      open('/'),
      onPage('browser_fill', { ref: 'input', secret: 'PIN' }),
      onPage('browser_click', { ref: 'button' }),
    ];
    const { model } = await dsh.run(turns, {
      config: { secrets: { PIN: { origins: [site.origin], credential: 'SHOP_PIN' } } },
      env: { SHOP_PIN: 'correct-horse' },
    });
    expect(site.hits('/order')).toEqual(['POST correct-horse']);
    expect(JSON.stringify(model.requests)).not.toContain('correct-horse');
  });

  test('a download reaches the workspace, but not in read-only mode', async () => {
    site.pages['/files'] = '<a href="/report" download="report.txt">Report</a>';
    site.pages['/report'] = ({ send }) => send('figures');
    const turns = [open('/files'), onPage('browser_click', { ref: 'a' })];
    const reports = () => readdirSync(dsh.workspace, { recursive: true }).filter((file) => file.includes('report'));
    await dsh.run(turns, { permission: 'read-only' });
    expect(reports()).toEqual([]);
    await dsh.run(turns);
    expect(reports()).toHaveLength(1);
  });

  test('an invalid config leaves DSH running, and the model can learn why', async () => {
    const { results, output } = await dsh.run([{ name: 'browser_status' }], { config: { timeoutMs: 'soon' } });
    expect(results[0]).toMatch(/INVALID_CONFIG.*timeoutMs/);
    expect(output).toContain('The browser tools are off');
  });
});
