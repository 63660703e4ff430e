import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

// Resolved by the package's own name, so that it is the same from src/, from dist/ and through a linked install.
export const packageRoot: string = dirname(createRequire(import.meta.url).resolve('dsh-browser-actors/package.json'));

export function builtFile(name: string): string {
  return join(packageRoot, 'dist', name);
}
