// A floor is bare CDP in a process of its own, so that it pays for a cold start and a stdio hop as the others do.
import { join } from 'node:path';
import { browserTools } from './ours.mjs';

const waitInPage = (text) => `new Promise(resolve => {
  const check = () => document.body.textContent.match(/${text} K\\d/) && resolve(true);
  new MutationObserver(check).observe(document.body, { subtree: true, childList: true });
  check();
})`;

export function floor(box, engine) {
  const args = [join(import.meta.dirname, '../floor/server.mjs'), engine, box.chromium];
  const base = browserTools(process.execPath, args, { cwd: box.dir, env: box.env });
  return { ...base, schema: undefined, waitText: (text) => base.evaluate(waitInPage(text)) };
}
