// The tools on a real Chromium that can reach only loopback, without a host in between.
import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Runtime } from '../../src/actors/runtime.ts';
import { resolveConfig } from '../../src/core/config.ts';
import { selectTools } from '../../src/tools/catalog.ts';

export const LOOPBACK_ONLY = [
  '--disable-background-networking',
  '--disable-quic',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
];

/** For a browser that stands for somebody else's. It keeps Chromium's defaults, but for the address bar's costly popups. */
export const THEIR_FLAGS = [
  ...LOOPBACK_ONLY,
  '--headless',
  '--no-first-run',
  '--password-store=basic',
  '--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup',
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];

/** A scratch folder with a workspace, and the config that keeps a browser inside it. */
export function scratch() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'dba-')));
  const workspace = join(root, 'workspace');
  mkdirSync(workspace);
  return {
    root,
    workspace,
    config: { dataDir: join(root, 'data'), launchArgs: LOOPBACK_ONLY },
    remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 10 }),
  };
}

export async function startTools(config = {}) {
  const place = scratch();
  const runtime = new Runtime(resolveConfig({ ...place.config, ...config }));
  const tools = await selectTools(runtime.config);

  /** `defaults` and `extra` override parts of the Caller, such as `signal` or `approve`. */
  function newSession(defaults = {}, sessionId = randomUUID(), workspace = place.workspace) {
    const identity = {};
    const session = runtime.session(identity, { sessionId, workspace });
    /** Resolves to the tool's value, with what the model reads as `text`. */
    async function call(name, input = {}, extra = {}) {
      const tool = tools.find((candidate) => candidate.name === name);
      const caller = {
        signal: new AbortController().signal,
        workspace,
        readOnly: false,
        ...defaults,
        ...extra,
      };
      const value = await tool.execute(input, { runtime, session, caller });
      return Object.defineProperty({ ...value }, 'text', { value: tool.render(value, input), enumerable: false });
    }
    return { session, call, end: () => runtime.endSession(identity) };
  }

  return {
    ...place,
    ...newSession(),
    runtime,
    newSession,
    async stop() {
      await runtime.dispose();
      place.remove();
    },
  };
}

/** The ref on the first snapshot line that holds `text` and has one, optionally after the line that holds `after`. */
export function refIn(snapshot, text, after = '') {
  const lines = snapshot.slice(Math.max(0, snapshot.indexOf(after))).split('\n');
  const withRefs = lines.filter((line) => line.includes('[ref='));
  const line = withRefs.find((one) => one.includes(`"${text}"`)) ?? withRefs.find((one) => one.includes(text));
  if (!line) throw new Error(`no ref for ${text} in:\n${snapshot}`);
  return /\[ref=(\w+)\]/.exec(line)[1];
}
