// agent-browser's native binary, spawned directly (no npm shim, no shell): its fastest public interface.
import fs from 'node:fs';
import path from 'node:path';
import { run } from '../../lib/processes.mjs';
import { installed } from '../installed.mjs';

export const BINARY = installed(`agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
const MODE_FLAGS = { default: [], compact: ['-c'], interactive: ['-i'] };

export const spawnOptions = (box) => ({
  cwd: box.dir,
  env: {
    ...box.env,
    AGENT_BROWSER_EXECUTABLE_PATH: box.chromium,
    AGENT_BROWSER_SOCKET_DIR: box.dir,
    AGENT_BROWSER_IDLE_TIMEOUT_MS: '900000',
  },
});

export function agentBrowserCli(box) {
  fs.chmodSync(BINARY, 0o755); // what its postinstall script would have done
  const call = async (...args) => ({ text: await run(BINARY, args, spawnOptions(box)) });
  const batch = (...commands) => call('batch', '--bail', ...commands);
  const pidFile = path.join(box.dir, 'default.pid');
  return {
    modes: ['compact', 'interactive'],
    open: (url) => call('open', url),
    prepare: () => call('set', 'viewport', '1280', '720'),
    navigate: (url) => call('open', url),
    snapshot: (mode) => call('snapshot', ...MODE_FLAGS[mode]),
    click: (ref) => call('click', `@${ref}`),
    fill: (ref, text) => call('fill', `@${ref}`, text),
    async evaluate(expression) {
      const reply = await call('eval', expression);
      return { ...reply, value: JSON.parse(reply.text) };
    },
    async screenshot() {
      const reply = await call('screenshot');
      return { ...reply, image: () => fs.readFileSync(reply.text.match(/\/\S+\.png/)[0]) };
    },
    waitText: (text) => call('wait', '--text', text),
    clickWaitSnapshot: (ref, text) => batch(`click @${ref}`, `wait --text "${text}"`, 'snapshot -c'),
    submitForm: ({ fields, checkbox, submit, doneText }, seen) =>
      seen(
        batch(
          ...fields.map(({ ref, value }) => `fill @${ref} "${value}"`),
          `click @${checkbox.ref}`,
          `click @${submit.ref}`,
          `wait --text "${doneText}"`,
          'snapshot -c',
        ),
      ),
    schema: async () => (await call('skills', 'get', 'core')).text,
    pids: () => (fs.existsSync(pidFile) ? [Number(fs.readFileSync(pidFile, 'utf8'))] : []),
    close: () => call('close'),
  };
}
