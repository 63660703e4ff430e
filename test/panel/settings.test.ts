// DSH 0.2 keeps settings in the profile's patch. It cannot be installed here, so its editor is a stand-in.
import { Context } from '@deepseek-ai/cordis';
import { expect, test } from 'vitest';
import { withSettings } from '../../src/hosts/dsh/web/index.ts';

async function load(prepare) {
  const ctx = new Context();
  const starts = [];
  await ctx.plugin((own) => {
    prepare(ctx, own);
    return withSettings(own, { command: 'mine', debug: true }, (_, settings) => void starts.push(settings));
  });
  return { ctx, starts };
}

test("a save through DSH's config editor keeps the keys that it does not name", async () => {
  let row = { command: 'mine', debug: true };
  const { starts } = await load((ctx, { fiber }) =>
    ctx.provide('configEditor', {
      configuration: () => [{ entry: {} }, { entry: { fiber: Object.create(fiber) }, inherited: {}, override: row }],
      edit: async (_entry, change) => (row = change(row, {})),
    }),
  );
  await starts[0].store().write({ debug: null, isolated: true });
  expect(row).toEqual({ command: 'mine', isolated: true });
});

test("a reset through DSH's config editor gives the inherited value", async () => {
  const inherited = { isolated: true };
  let row = { isolated: false, debug: true };
  const { starts } = await load((ctx, { fiber }) =>
    ctx.provide('configEditor', {
      configuration: () => [{ entry: { fiber }, inherited, override: row }],
      edit: async (_entry, change) => (row = change(row, inherited)),
    }),
  );
  await starts[0].store().write({ isolated: null });
  expect(row).toEqual({ isolated: true, debug: true });
});

test('stored values apply though their service starts late, but never one that names a program', async () => {
  const { ctx, starts } = await load(() => {});
  expect(starts[0].store()).toBeUndefined();
  ctx.provide('settings', { register: () => ({ get: () => ({ debug: false, command: 'other' }), watch() {} }) });
  await expect.poll(() => starts.at(-1).config).toEqual({ command: 'mine', debug: false });
});
