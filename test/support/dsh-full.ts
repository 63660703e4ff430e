// A full DSH with this package installed in it, a scripted model, and a home folder of its own.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { installDsh } from './dsh-install.ts';
import { startModel } from './dsh-model.ts';
import { packGitUrl, packTarball } from './dsh-package.ts';
import { closedOrigin } from './site.ts';
import { scratch } from './tools.ts';

const VISION = [
  { id: 'llm-deepseek', config: { models: [{ id: 'scripted-vision', inputModalities: ['text', 'image'] }] } },
  { id: 'agent-default-model', config: { provider: 'deepseek-official', model: 'scripted-vision' } },
];

/** Keeps DSH's state under `root`, its telemetry off and its own traffic on the model's loopback server. */
function isolatedEnv(root, modelUrl) {
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([key]) => !/^(DEEPSEEK|DSH|VITEST)_?/.test(key))),
    DSH_HOME: join(root, 'home'),
    DSH_AGENTS_HOME: join(root, 'agents'),
    DSH_TELEMETRY_DISABLED: '1',
    DSH_TELEMETRY_MODE: 'DISABLED',
    DSH_TELEMETRY_OTLP_URL: `${modelUrl}/otlp`,
    DEEPSEEK_API_KEY: 'scripted',
    DEEPSEEK_BASE_URL: modelUrl,
    DEEPSEEK_SEARCH_BASE_URL: `${modelUrl}/search`,
  };
}

/** Runs `dsh plugin add` for one profile, `headless` or `web`, from a `tarball` or a `git` URL. */
export async function installPlugin(profile, source = 'tarball') {
  const { node, bin, path } = await installDsh();
  const place = scratch();

  function start(args, modelUrl, env = {}) {
    const child = spawn(node, [bin, ...args], {
      cwd: place.workspace,
      env: { ...isolatedEnv(place.root, modelUrl), PATH: path, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    let output = '';
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding('utf8').on('data', (text) => (output += text));
    return { child, output: () => output, exited: once(child, 'exit').then(([code]) => code) };
  }

  async function boot(args, turns, { config = {}, vision = false, code = false, permission, patch = [], env }) {
    const model = await startModel(turns);
    const file = join(place.root, `${randomUUID()}.yml`);
    const row = { id: 'browser-actors', config: { ...place.config, ...config } };
    writeFileSync(file, JSON.stringify([row, ...(vision ? VISION : []), ...patch]));
    const dsh = start(['--profile', profile, '--patch', file, ...args], model.url, {
      DSH_PERMISSION_MODE: permission ?? 'workspace-write',
      ...(code && { DSH_TOOLS_MODE: 'code' }),
      ...env,
    });
    return { model, ...dsh };
  }

  const spec = await (source === 'git' ? packGitUrl : packTarball)(place.root);
  const adding = start(['plugin', '--profile', profile, 'add', spec], await closedOrigin());
  expect(await adding.exited, adding.output()).toBe(0);

  return {
    ...place,

    /** Plays the turns in the headless profile, to DSH's exit. */
    async run(turns, options = {}) {
      const { model, child, output, exited } = await boot(['Run the scripted calls.'], turns, options);
      onTestFinished(() => void child.kill());
      const code = await exited;
      model.close();
      expect(code, output()).toBe(0);
      return { model, results: model.results, output: output() };
    },

    /** Boots the web profile. `model.play(...turns)`, then `prompt(sessionId)` or a message from the page, runs them. */
    async web(options = {}) {
      const url = await closedOrigin();
      const { model, child, output, exited } = await boot(['--port', new URL(url).port, '--no-open'], [], options);
      async function rpc(method, payload) {
        const response = await fetch(`${url}/api/${method}`, {
          method: 'POST',
          headers: { 'content-type': 'application/json' },
          body: JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload }),
        });
        const { result } = await response.json();
        if (!result.ok) throw new Error(`${method}: ${JSON.stringify(result.error)}`);
        return result.value;
      }
      async function stop() {
        child.kill();
        await exited;
        model.close();
      }
      try {
        await expect.poll(() => rpc('workspace.create', { path: place.workspace }), { timeout: 120_000 }).toBeTruthy();
      } catch (cause) {
        await stop();
        throw new Error(`DSH did not boot:\n${output()}`, { cause });
      }
      return {
        url,
        model,
        output,
        rpc,
        stop,
        async newSession(sessionId = `session-${randomUUID()}`) {
          await rpc('session.create', { sessionId, cwd: place.workspace });
          return sessionId;
        },
        prompt: (sessionId, text = 'Run the scripted calls.') =>
          rpc('session.prompt', { sessionId, mode: 'queue', content: [{ type: 'text', text }] }),
      };
    },
  };
}
