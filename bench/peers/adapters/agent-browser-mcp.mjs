// `agent-browser mcp` with its default (core) tools. Its "default" snapshot here is the one that holds the text.
import { McpClient } from '../../lib/mcp.mjs';
import { agentBrowserCli, BINARY, spawnOptions } from './agent-browser-cli.mjs';

export function agentBrowserMcp(box) {
  const mcp = new McpClient(),
    common = mcp.common(),
    cli = agentBrowserCli(box);
  const call = (name, args) => mcp.call(`agent_browser_${name}`, args);
  return {
    ...common,
    modes: cli.modes,
    prepare: cli.prepare,
    async open(url) {
      await mcp.start(BINARY, ['mcp'], spawnOptions(box));
      await call('open', { url });
    },
    navigate: (url) => call('open', { url }),
    snapshot: (mode) => call('snapshot', { interactive: mode === 'interactive', compact: mode === 'compact' }),
    click: (ref) => call('click', { selector: `@${ref}` }),
    fill: (ref, text) => call('fill', { selector: `@${ref}`, text }),
    async evaluate(script) {
      const reply = await call('eval', { script });
      return { ...reply, value: reply.data.response.data.result };
    },
    screenshot: () => call('screenshot'),
    waitText: (text) => call('wait_for_text', { text }),
    pids: () => [...new Set([...common.pids(), ...cli.pids()])],
    close: () => call('close').finally(common.close),
  };
}
