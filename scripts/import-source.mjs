// Lets a script use the TypeScript sources, which Node 20 cannot load by itself.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

export async function importSource(...files) {
  // Inside the package, so that its dependencies and its own name resolve.
  const outfile = join('.cache', `${files[0].replace(/\W/g, '-')}.mjs`);
  await build({
    stdin: { contents: files.map((file) => `export * from './${file}';`).join('\n'), resolveDir: '.' },
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
  });
  return import(pathToFileURL(outfile));
}
