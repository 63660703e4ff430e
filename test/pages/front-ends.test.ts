// Whole tasks in third-party front ends, by snapshot alone.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { refIn } from '../support/tools.ts';
import { useBrowser } from '../support/user.ts';

const visit = useBrowser();

async function openApp(file) {
  const { outputFiles } = await build({
    entryPoints: { app: fileURLToPath(new URL(`apps/${file}`, import.meta.url)) },
    outdir: '/',
    bundle: true,
    write: false,
    jsx: 'automatic',
    loader: { '.ttf': 'dataurl' },
    define: { 'process.env.NODE_ENV': '"production"' },
  });
  const serve =
    (extension, type) =>
    ({ send }) =>
      send(outputFiles.find(({ path }) => path.endsWith(extension))?.text, 200, { 'content-type': type });
  const user = await visit({
    '/': '<link rel="stylesheet" href="/app.css"><div id="app"></div><script src="/app.js"></script>',
    '/app.js': serve('.js', 'text/javascript; charset=utf-8'),
    '/app.css': serve('.css', 'text/css'),
    '/save': ({ body, rec, send }) => rec('saved', JSON.parse(body)) ?? send('Reference K42'),
  });
  // On a busy machine a large bundle runs for longer than a navigation waits.
  await user.act({ action: 'wait', url: user.site.url(), timeoutMs: 30_000 });
  return user;
}

test('Material UI and react-select: a booking through tabs, menus and a dialog', async () => {
  const user = await openApp('material.jsx');
  await user.fill('Full name', '王小明');
  await user.click(refIn((await user.click('Plan')).changes, 'Team'));
  await user.click(refIn((await user.fill('City', 'Port')).changes, 'Porto'));
  await user.click('Extras');
  await user.check('Newsletter', true);
  await user.fill('Seats', '4');
  await user.click(refIn((await user.click('Tags')).changes, 'Billing'));
  await user.fill('Tags', 'urg');
  await user.press('Enter');
  expect((await user.click(refIn((await user.click('Book')).changes, 'Confirm'))).changes).toContain('Reference K42');
  await user.recorded('saved', {
    name: '王小明',
    plan: 'team',
    city: 'Porto',
    newsletter: true,
    seats: 4,
    tags: ['Billing', 'Urgent'],
  });
});

test('Shoelace: an order form of web components', async () => {
  const user = await openApp('shoelace.js');
  expect(await user.snapshot()).not.toMatch(/Insured|Large/);
  await user.fill('Full name', 'Ada');
  await user.click(refIn((await user.click('Size')).changes, 'Large'));
  await user.check('Courier', true);
  await user.check('Gift wrap', true);
  await user.check(refIn((await user.click('Advanced')).changes, 'Insured'), true);
  expect((await user.click('Order')).changes).toContain('Reference K42');
  await user.recorded('saved', { name: 'Ada', size: 'l', ship: 'van', gift: 'on', insured: 'on' });
});

test.each(['codemirror.js', 'monaco.js'])(
  '%s: the whole document is replaced, brackets and indentation intact',
  async (app) => {
    const code = 'function greet(name) {\n  if (name) {\n    return "你好 " + name;\n  }\n}';
    const user = await openApp(app);
    await user.fill('textbox', code);
    expect(await user.snapshot()).toContain('function greet(name)');
    await user.click('Save');
    await user.recorded('saved', code);
  },
);

test('Quill: text is written, and made bold from the toolbar', async () => {
  const user = await openApp('quill.js');
  await user.fill('textbox', 'Dear team\n请查收');
  await user.press('ctrl+a');
  await user.click('bold');
  await user.click('Save');
  await user.recorded('saved', '<p><strong>Dear team</strong></p><p><strong>请查收</strong></p>');
});

test('AG Grid: a row far down a virtual list is found and edited', async () => {
  const user = await openApp('grid.js');
  const early = await user.ref('note 3');
  await user.scroll('grid', 42 * 2500);
  await expect(user.click(early)).rejects.toThrow(/^STALE_REF/);
  await user.fill(refIn((await user.click('note 2503', { double: true })).changes, 'textbox'), 'reorder', {
    submit: true,
  });
  await user.click('Save');
  await user.recorded('saved', [{ part: 'Part 2503', stock: 4, note: 'reorder' }]);
});

test('IMask and SortableJS: a masked number, and both kinds of drag', async () => {
  const user = await openApp('widgets.js');
  await user.fill('Phone', '4155550123');
  expect((await user.drag('Wash', 'Fold')).changes).toMatch(/^The order has changed:\n.*Dry.*\n.*Fold.*\n.*Wash.*$/);
  await user.drag('Ship', 'Plan');
  await user.click('Save');
  await user.recorded('saved', ['14155550123', ['Dry', 'Fold', 'Wash'], ['Ship', 'Plan', 'Build']]);
});
