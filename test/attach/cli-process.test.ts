import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { resolveCommand } from '../../src/drivers/cli/command.ts';
import { refsIn, reportedError, withoutValues } from '../../src/drivers/cli/output.ts';
import { checkInvocation, runCli } from '../../src/drivers/cli/process.ts';
import { scratch } from '../support/tools.ts';
import { startHost } from './support/host.ts';

const SEEDED = { seed: 20_270_102, numRuns: 300 };
const place = scratch();
afterAll(place.remove);

function file(name, content = '') {
  const path = join(place.root, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode: 0o755 });
  return path;
}

function run(script, invocation = { name: 'click' }, timeoutMs = 30_000, signal = new AbortController().signal) {
  const launch = {
    node: process.execPath,
    entry: file('fake.cjs', script),
    session: 'dsh',
    folder: place.root,
    env: {},
  };
  return runCli(launch, invocation, timeoutMs, signal);
}

test.each([
  ['npm', '"%_prog%"  "%dp0%\\node_modules\\@playwright\\cli\\playwright-cli.js" %*'],
  ['pnpm', '"%~dp0\\node.exe"  "%~dp0\\..\\my bin\\node_modules\\@playwright\\cli\\playwright-cli.js" %*'],
])("%s's .cmd shim is followed to its script", (_, line) => {
  const entry = file('my bin/node_modules/@playwright/cli/playwright-cli.js');
  const command = file('my bin/playwright-cli.cmd', `@ECHO off\r\nIF EXIST "%dp0%\\node.exe" (\r\n)\r\n${line}\r\n`);
  expect(resolveCommand({ command, nodePath: process.execPath })).toEqual({ node: process.execPath, entry });
});

test("nodePath prefers DSH's own Node, then PATH", () => {
  const command = file('cli.js');
  const onPath = file(process.platform === 'win32' ? 'path/node.exe' : 'path/node');
  const bundled = file('home/dsh-runtimes/1.10/dependencies/node/bin/node.exe');
  file('home/dsh-runtimes/1.9/dependencies/node/bin/node.exe');
  const nodeOf = (nodePath, home, PATH = dirname(onPath)) =>
    resolveCommand({ command, nodePath }, { DSH_HOME: join(place.root, home), PATH }).node.toLowerCase();
  expect([
    nodeOf('auto', 'home'),
    nodeOf('path', 'home'),
    nodeOf('auto', 'none'),
    nodeOf('auto', 'none', place.workspace),
  ]).toEqual([bundled, onPath, onPath, process.execPath].map((path) => path.toLowerCase()));
  expect(() => nodeOf(join(place.root, 'missing'), 'home')).toThrow(/^CLI_UNAVAILABLE: nodePath names/);
});

test('a missing program is reported before any browser starts', async () => {
  const host = await startHost({ driver: 'cli', command: join(place.root, 'missing') });
  await expect(host.call('browser_open', { url: 'about:blank' })).rejects.toThrow(/^CLI_UNAVAILABLE: .*npm install/);
  expect((await host.call('browser_status')).cli).toMatchObject({
    resolved: null,
    error: expect.stringContaining('npm'),
  });
  await host.stop();
});

test('text follows `--`, and reaches the program unchanged', async () => {
  const texts = ['--submit', '', '"a" $(b) %PATH% \\ 中\n'];
  const output = await run('console.log(JSON.stringify(process.argv.slice(2)))', { name: 'fill', texts });
  expect(JSON.parse(output)).toEqual(['-s=dsh', '--raw', 'fill', '--', ...texts]);
  expect(() => checkInvocation({ name: 'fill', texts: ['x'.repeat(20_000)] })).toThrow(/^LIMIT_EXCEEDED/);
  expect(() => checkInvocation({ name: 'fill', texts: ['a\0'] })).toThrow(/^INVALID_INPUT/);
});

test('each way to fail has its code', async () => {
  const hang = 'setInterval(() => {}, 1000)';
  await expect(run(hang, undefined, 100)).rejects.toThrow(/^CLI_TIMEOUT/);
  await expect(run(hang, undefined, 30_000, AbortSignal.timeout(100))).rejects.toThrow(/^CLI_ABORTED/);
  await expect(run(`console.log('### Error\\nError: no such ref'); process.exitCode = 1`)).rejects.toThrow(
    /^CLI_FAILURE: no such ref$/,
  );
  await expect(run(`throw new Error('broken')`)).rejects.toThrow(/^CLI_EXIT: (?!.* at Module).*broken/);
});

test('an error report is one short line that holds no ref, whatever was printed', () => {
  const scraps = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 400 }),
    fc.constantFrom('\r\n', '[ref=e1]', '\u001b[2m', '\n### Page\n'),
  );
  const property = fc.property(fc.array(scraps, { maxLength: 30 }), (parts) => {
    const report = reportedError(`### Error\n${parts.join('')}`);
    expect(report.length).toBeLessThanOrEqual(1500);
    expect(['\n', '\u001b', '[ref=', '### Page'].filter((part) => report.includes(part))).toEqual([]);
  });
  fc.assert(property, SEEDED);
});

const pageText = fc
  .array(fc.constantFrom('a', ' ', '"', '\\', ': ', '[ref=e99999]', '中', '$&'), { minLength: 1 })
  .map((parts) => parts.join(''));

test("a snapshot's refs are found, and names and values cannot add one", () => {
  const node = fc.record({ name: pageText, value: pageText, ref: fc.stringMatching(/^(f[1-9])?e[1-9]\d?$/) });
  const property = fc.property(fc.array(node), (nodes) => {
    const lines = nodes.flatMap(({ name, value, ref }) => [
      `- textbox ${JSON.stringify(name)} [ref=${ref}]: ${value}`,
      `  - text: ${value}`,
    ]);
    expect(refsIn(lines.join('\n'))).toEqual(new Set(nodes.map(({ ref }) => ref)));
  });
  fc.assert(property, SEEDED);
});

test('a password is hidden, quoted or not', () => {
  const property = fc.property(
    pageText.filter((text) => text.trim()),
    fc.boolean(),
    (password, quoted) => {
      const shown = password.replace(/ +/g, ' ').trim();
      const line = `- textbox "Password" [ref=e1]: ${quoted ? JSON.stringify(shown) : shown}`;
      expect(withoutValues(line, ['', password])).toBe('- textbox "Password" [ref=e1]: [hidden]');
    },
  );
  fc.assert(property, SEEDED);
});
