import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { builtFile } from '../../src/core/assets.ts';
import { loadConfig } from '../../src/hosts/cli/config-file.ts';
import { JAVA_CHECKOUT_KEYS } from '../../src/hosts/given-config.ts';
import { cliWith } from '../support/dsh-mcp.ts';
import { run } from '../support/dsh-package.ts';
import { closedOrigin, startSite } from '../support/site.ts';
import { scratch } from '../support/tools.ts';

const node = (args) =>
  run(process.execPath, args).then(
    (done) => ({ ...done, code: 0 }),
    (failure) => failure,
  );

function cli(command, config) {
  const { args, remove } = cliWith(command, config);
  onTestFinished(remove);
  return node(args);
}

function load(content) {
  const { root, remove } = scratch();
  onTestFinished(remove);
  writeFileSync(join(root, 'config'), content);
  return loadConfig(join(root, 'config'));
}

test('the demo orders once, shows receipts and states, and saves a screenshot', async () => {
  const { stdout, code } = await cli('demo');
  expect(code).toBe(0);
  expect(stdout).toMatch(/POST \/orders 201\n.*Order 1 is confirmed/);
  expect(stdout).toMatch(/page actor: running.* -> idle/);
  expect(stdout).toContain('recorded 1 order:');
  expect(existsSync(/Saved (.*)/.exec(stdout)[1])).toBe(true);
});

test('given a URL, the demo reads that page and changes nothing', async () => {
  const site = await startSite({ '/': '<title>News</title><main><h1>Tea is up</h1></main>' });
  const { args, remove } = cliWith('demo');
  onTestFinished(site.close);
  onTestFinished(remove);
  const { stdout } = await node([...args, site.url()]);
  expect(stdout).toContain('# Tea is up');
  expect(site.hits('/')).toEqual(['GET']);
});

test('mcp --inspect gives a loopback address on stderr, and leaves stdout to the protocol', async () => {
  const { args, remove } = cliWith('mcp');
  onTestFinished(remove);
  const running = run(process.execPath, [...args, '--inspect']);
  const [line] = await once(createInterface(running.child.stderr), 'line');
  expect((await fetch(/http:\/\/127\S+/.exec(line)[0])).ok).toBe(true);
  running.child.stdin.end();
  expect((await running).stdout).toBe('');
});

test('serve prints its URL first, then a token that it requires, and ends with its parent', async () => {
  const { args, remove } = cliWith('serve');
  onTestFinished(remove);
  const child = spawn(process.execPath, [...args, '--port', '0'], { stdio: ['ignore', 'pipe', 'inherit', 'ipc'] });
  onTestFinished(() => void child.kill());
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const health = `${(await lines.next()).value}/playwright/health`;
  const authorization = (await lines.next()).value.replace('token:', 'Bearer');
  expect((await fetch(health)).status).toBe(401);
  expect((await fetch(health, { headers: { authorization } })).status).toBe(200);
  child.disconnect();
  expect(await once(child, 'exit')).toEqual([0, null]);
});

describe('doctor', () => {
  test('starts the browser, and says how to clear the profile', async () => {
    const { stdout, code } = await cli('doctor');
    expect(code, stdout).toBe(0);
    expect(stdout).toMatch(/ok +Browser .* starts/);
    expect(stdout).toMatch(/ok +Profile .*profiles.*delete its folder/s);
  });

  test('ends quietly when its reader has left', async () => {
    const { args, remove } = cliWith('doctor');
    onTestFinished(remove);
    const child = spawn(process.execPath, args);
    child.stdout.destroy();
    expect(await Promise.all([text(child.stderr), once(child, 'exit')])).toEqual(['', [0, null]]);
  });

  test('reports every fault with its remedy', async () => {
    const { stdout, code } = await cli('doctor', {
      executablePath: process.execPath,
      secrets: { PIN: { origins: 'example.com', env: 'UNSET_PIN' } },
    });
    expect(code).toBe(1);
    expect(stdout).toMatch(/FAULT Config .*Set the environment variable UNSET_PIN/);
    expect(stdout).toMatch(/FAULT Browser .*did not start.*set executablePath/s);
  });

  test('reports an endpoint and a service that do not answer', async () => {
    const nowhere = await closedOrigin();
    const { stdout } = await cli('doctor', { cdpUrl: nowhere, baseUrl: nowhere });
    expect(stdout).toMatch(
      new RegExp(`FAULT Endpoint .*${new URL(nowhere).port}.*FAULT dsb service .*${new URL(nowhere).port}`, 's'),
    );
  });
});

test.for([
  [['docter'], 'Did you mean doctor?'],
  [['mcp', '--port', '1'], 'mcp takes no --port'],
  [['serve', '--port', '80a'], '--port takes a number'],
  [['mcp', '--config', 'absent.yml'], 'INVALID_CONFIG: absent.yml'],
])('%j is refused with its cause', async ([args, cause]) => {
  expect(await node([builtFile('cli.js'), ...args])).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining(cause),
  });
});

describe('a config file', () => {
  test.for([
    ['JSON', '{\n\t"allowedOrigins": ["https://例.test"],\n\t"isolated": true\n}'],
    ['YAML with a BOM and CRLF', '\uFEFFallowedOrigins:\r\n  - https://例.test\r\nisolated: true\r\ncdpUrl:\r\n'],
    [
      'loosely written',
      `allowedOrigins: https://例.test\nisolated: yes\ntimeoutMs: "9"\n${JAVA_CHECKOUT_KEYS[0]}: true`,
    ],
    ['UTF-16', Buffer.from('\uFEFFallowedOrigins: https://例.test\nisolated: true', 'utf16le')],
  ])('may be %s', async ([, content]) => {
    expect(await load(content)).toMatchObject({ allowedOrigins: ['https://例.test'], isolated: true });
  });

  test.for([
    ['allowed_origins: []', 'Unknown key "allowed_origins". Did you mean allowedOrigins?'],
    ['secrets: {PIN: {orgins: a}}', '"secrets.PIN.orgins". Did you mean origins?'],
    ['{"isolated": true, "isolated": false}', 'unique at line 1'],
    ['timeoutMs: 20s', 'timeoutMs'],
    ['disabledTools: [browser_runcode]', 'Did you mean browser_run_code?'],
    ['allowedOrigins:\n  - *.example.com', 'starts with * in quotes'],
    ['', 'It is empty'],
    ['- isolated', 'must be a mapping'],
  ])('is refused for %s', async ([content, cause]) => {
    await expect(load(content)).rejects.toThrow(cause);
  });

  test.each(['token: "hunter2\nisolated: true', 'token: [hunter2]', 'secrets: {A: hunter2}'])(
    '%j is refused without being quoted',
    async (content) => {
      await expect(load(content)).rejects.toSatisfy(({ message }) => !/hunter2/.test(message));
    },
  );
});
