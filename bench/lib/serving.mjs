// What the benchmarks' sites have in common.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { BENCH } from './rig.mjs';

const HTML = 'text/html; charset=utf-8';
const MEDIA_TYPES = { '.html': HTML, '.css': 'text/css', '.js': 'text/javascript', '.svg': 'image/svg+xml' };

/** Unpacks Debian packages into the cache, once, and returns the folder. Nothing is installed. */
export function unpack(...packages) {
  const folder = join(BENCH, '.cache', packages[0]);
  if (existsSync(folder)) return folder;
  const cwd = `${folder}.part`;
  rmSync(cwd, { recursive: true, force: true });
  mkdirSync(cwd, { recursive: true });
  try {
    execFileSync('apt-get', ['download', ...packages], { cwd, stdio: 'pipe' });
  } catch (cause) {
    throw new Error(
      `The documentation page comes from Debian 12's ${packages[0]}, which apt-get could not download. Run apt-get update, or leave that page out.`,
      { cause },
    );
  }
  for (const archive of readdirSync(cwd)) {
    execFileSync('dpkg-deb', ['-x', archive, '.'], { cwd });
    rmSync(join(cwd, archive));
  }
  renameSync(cwd, folder);
  return folder;
}

/** `answer({request, url, send, sendFile})` handles each request. Nothing may be cached. */
export async function listen(answer) {
  const server = createServer((request, response) => {
    const send = (body, type = HTML, status = 200) =>
      response.writeHead(status, { 'content-type': type, 'cache-control': 'no-store' }).end(body);
    const sendFile = (file) =>
      file && statSync(file, { throwIfNoEntry: false })?.isFile()
        ? send(readFileSync(file), MEDIA_TYPES[extname(file)] ?? 'application/octet-stream')
        : send('Not found', 'text/plain', 404);
    answer({ request, url: new URL(request.url, 'http://127.0.0.1'), send, sendFile });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  let visits = 1000;
  return {
    server,
    port,
    /** An address that was never used before, so that each navigation can be told from the last. */
    visit(path) {
      const id = `${++visits}`;
      return { id, url: `http://127.0.0.1:${port}/${path}?v=${id}` };
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
