import { spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { Runtime } from '../../src/actors/runtime.ts';
import { Artifacts } from '../../src/files/artifacts.ts';
import { keepDownload } from '../../src/files/downloads.ts';
import { acquireProfile, listProfiles, profileFolder } from '../../src/files/profiles.ts';
import { resolveUpload } from '../../src/files/uploads.ts';
import { startSite } from '../support/site.ts';
import { scratch, startTools } from '../support/tools.ts';

let place;
beforeEach(() => {
  place = scratch();
});
afterEach(() => place.remove());

function file(path, content = 'x') {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

test('uploads come from inside the workspace, after links are resolved', async () => {
  const { root, workspace } = place;
  const mine = file(join(workspace, '..a b.txt'));
  const outside = file(`${workspace}-other/key`);
  symlinkSync(outside, join(workspace, 'link'));
  symlinkSync(dirname(outside), join(workspace, 'folder'));
  symlinkSync(workspace, join(root, 'alias'));
  for (const path of ['..a b.txt', ` "${mine}" `, pathToFileURL(mine).href])
    expect(await resolveUpload(path, join(root, 'alias'))).toBe(mine);
  for (const path of [outside, '../workspace-other/key', '../missing', 'link', 'folder/key'])
    await expect(resolveUpload(path, workspace), path).rejects.toThrow(/^BLOCKED/);
  for (const path of ['missing', '.', 'a\0b'])
    await expect(resolveUpload(path, workspace), path).rejects.toThrow(/^INVALID_INPUT/);
  const profile = await acquireProfile(place.config, workspace);
  await expect(resolveUpload(join(profile.folder, 'Default', 'Preferences'), root)).rejects.toThrow(
    /^BLOCKED.*profile/,
  );
  await profile.release();
});

test('with the home folder as workspace, its keys and application data stay out of uploads', async () => {
  const home = place.workspace;
  for (const name of ['HOME', 'USERPROFILE']) vi.stubEnv(name, home);
  onTestFinished(() => vi.unstubAllEnvs());
  for (const path of ['.ssh/id', '.netrc', 'AppData/a', 'Library/a'])
    await expect(resolveUpload(file(join(home, path)), place.root), path).rejects.toThrow(/^BLOCKED.*home/);
  const [document, project] = [file(join(home, 'Documents/.draft')), file(join(home, '.projects/a/cv.txt'))];
  expect([await resolveUpload(document, home), await resolveUpload(project, dirname(project))]).toEqual([
    document,
    project,
  ]);
});

describe('a download', () => {
  let count = 0;
  const keep = (name, readOnly = false, content = 'x') =>
    keepDownload(
      file(join(place.root, `staged-${count++}`), content),
      name,
      { workspace: place.workspace, readOnly },
      place.config,
    );

  test.each([
    ['../../up.txt', 'up.txt'],
    ['..\\..\\up.txt', 'up.txt'],
    ['.bashrc', 'bashrc'],
    ['-rf', 'rf'],
    ['', 'download'],
    ['CON.txt', '_.txt'],
    ['a:b?.txt.', 'a_b_.txt'],
    ['photo\u202egpj.exe', 'photogpj.exe'],
    ['AGENTS.md', 'downloaded-AGENTS.md'],
    [`${'报'.repeat(200)}.tar.gz`, `${'报'.repeat(60)}.tar.gz`],
  ])('called %j is saved as %s', async (name, saved) => {
    expect(await keep(name)).toBe(join(place.workspace, 'browser-downloads', saved));
  });

  test('never overwrites, even beside others of the same name', async () => {
    const paths = await Promise.all(['1', '2', '3'].map((content) => keep('a.csv', false, content)));
    expect(paths.map((path) => basename(path)).sort()).toEqual(['a-2.csv', 'a-3.csv', 'a.csv']);
    expect(paths.map((path) => readFileSync(path, 'utf8'))).toEqual(['1', '2', '3']);
  });

  test('goes to the data folder in read-only mode, or when its folder is a link', async () => {
    const fallback = join(place.config.dataDir, 'downloads');
    expect(dirname(await keep('a', true))).toBe(fallback);
    expect(readdirSync(place.workspace)).toEqual([]);
    symlinkSync(place.root, join(place.workspace, 'browser-downloads'));
    expect(dirname(await keep('a'))).toBe(fallback);
  });
});

test('artifacts are private and bounded by age and size, and nothing else is removed', async () => {
  const artifacts = new Artifacts(place.config, { ageMs: 60_000, bytes: 800_000 });
  const first = await artifacts.save('../snapshot', 'txt', 'a');
  expect([dirname(first), statSync(first).mode & 0o077, statSync(artifacts.folder).mode & 0o077]).toEqual([
    artifacts.folder,
    0,
    0,
  ]);
  const foreign = file(join(artifacts.folder, 'notes.txt'));
  for (const path of [first, foreign]) utimesSync(path, 1, 1);
  await artifacts.save('screenshot', 'png', Buffer.alloc(150_000));
  await expect.poll(() => existsSync(first)).toBe(false);
  let latest;
  for (let n = 0; n < 10; n++) latest = await artifacts.save('screenshot', 'png', Buffer.alloc(150_000));
  await expect.poll(() => readdirSync(artifacts.folder).length).toBeLessThanOrEqual(6);
  expect([existsSync(latest), existsSync(foreign)]).toEqual([true, true]);
});

test("a popup's download goes where its opener's would", async () => {
  const site = await startSite({
    '/': '<a href="/soon" target="_blank">Get</a>',
    '/soon': '<script>location = "/file"</script>',
    '/file': ({ send }) => send('a,b', 200, { 'content-disposition': 'attachment; filename=a.csv' }),
  });
  const tools = await startTools();
  onTestFinished(() => tools.stop().then(site.close));
  const { pageId } = await tools.call('browser_open', { url: site.url() });
  await tools.call('browser_click', { pageId, ref: 'a' });
  const path = join(tools.workspace, 'browser-downloads', 'a.csv');
  await expect.poll(() => existsSync(path), { timeout: 10_000 }).toBe(true);
});

describe('profiles', () => {
  test('one that a killed host left locked is taken at once', async () => {
    const folder = await profileFolder(place.config, place.workspace);
    mkdirSync(`${folder}.lock`, { recursive: true });
    file(`${folder}.holder`, `1 ${spawnSync(process.execPath, ['-v']).pid} ${hostname()}`);
    file(join(folder, 'Default', 'Preferences'), '{"cut off');
    symlinkSync('another-machine-1', join(folder, 'SingletonLock'));
    const profile = await acquireProfile(place.config, place.workspace);
    expect(profile.folder).toBe(folder);
    expect(readdirSync(folder)).not.toContain('SingletonLock');
    await profile.release();
  });

  test('a data folder that cannot be written is no dead end', async () => {
    const profile = await acquireProfile({ dataDir: file(join(place.root, 'file')) }, place.workspace);
    expect(profile.notice).toMatch(/cannot be used.*temporary/);
    await profile.release();
    expect(existsSync(profile.folder)).toBe(false);
  });

  test('a session cookie outlives the last page, and a host that ends in good order', async () => {
    const site = await startSite({
      '/login': ({ html }) => html('', 200, { 'set-cookie': 'visit=1; HttpOnly' }),
      '/who': ({ req, html }) => html(`<title>[${req.headers.cookie ?? ''}]</title>`),
    });
    const first = await startTools();
    const next = await startTools({ dataDir: first.config.dataDir });
    onTestFinished(async () => {
      await next.stop();
      await first.stop();
      site.close();
    });
    const { pageId } = await first.call('browser_open', { url: site.url('/login') });
    await first.call('browser_close', { pageId });
    expect((await first.call('browser_open', { url: site.url('/who') })).title).toBe('[visit=1]');
    expect((await first.call('browser_list', { scope: 'all' })).count).toBe(1);

    const alias = join(first.root, 'alias');
    symlinkSync(first.workspace, alias, 'junction');
    const namesake = first.newSession({}, 'namesake', alias);
    expect((await namesake.call('browser_open', { url: site.url('/who') })).title).toBe('[visit=1]');

    await first.runtime.dispose();
    const later = next.newSession({}, 'later', first.workspace);
    expect((await later.call('browser_open', { url: site.url('/who') })).title).toBe('[visit=1]');
  });

  test('logins outlive the browser and its tabs do not; a second host carries on without them', async () => {
    const site = await startSite({
      '/login': ({ html }) =>
        html('<script>localStorage.who = "ada"</script>', 200, {
          'set-cookie': ['visit=1; HttpOnly', 'kept=1; Max-Age=999'],
        }),
      '/who': ({ req, html }) =>
        html(`<title>[${req.headers.cookie ?? ''}]</title><script>document.title += localStorage.who ?? ''</script>`),
    });
    const tools = await startTools();
    const second = new Runtime(tools.runtime.config);
    const open = (path, from = tools) => from.call('browser_open', { url: site.url(path) });
    try {
      await open('/login');
      await tools.runtime.browsers[0].disconnect();
      expect((await open('/who', tools.newSession())).title).toBe('[visit=1; kept=1]ada');
      expect(site.hits('/login')).toHaveLength(1);
      expect(await listProfiles(tools.config)).toMatchObject([{ workspace: tools.workspace, inUse: true }]);

      const caller = { signal: new AbortController().signal, workspace: tools.workspace, readOnly: false };
      const { notice } = await second
        .session({}, { sessionId: 'second', workspace: tools.workspace })
        .openTab(site.url(), caller);
      expect(notice).toMatch(/Another process.*temporary/);
      const outsider = await startTools({ toolset: 'dsb', dataDir: tools.config.dataDir });
      onTestFinished(() => outsider.stop());
      const { data } = await outsider.newSession({}, 'dsb', tools.workspace).call('dsb_navigate', { url: site.url() });
      expect(data.notes).toEqual([notice]);
      await second.dispose();
      expect((await open('/who')).title).toBe('[visit=1; kept=1]ada');
    } finally {
      await Promise.all([second.dispose(), tools.stop()]);
      site.close();
    }
  });
});
