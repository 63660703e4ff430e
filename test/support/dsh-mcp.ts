// The built command line, and the official MCP client in front of it.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { builtFile } from '../../src/core/assets.ts';
import { scratch } from './tools.ts';

/** Node's arguments for one command, with a config that keeps it inside a scratch folder. */
export function cliWith(command, config = {}, cli = builtFile('cli.js')) {
  const place = scratch();
  const file = join(place.root, 'config.json');
  writeFileSync(file, JSON.stringify({ ...place.config, ...config }));
  return { ...place, args: [cli, command, '--config', file] };
}

/** `elicit` answers the server's questions; without it the client says that it cannot. */
export async function startMcp({ config, cli, cwd, era = 'legacy', elicit } = {}) {
  const { args, workspace, remove } = cliWith('mcp', config, cli);
  const client = new Client(
    { name: 'test', version: '1' },
    {
      capabilities: elicit ? { elicitation: { form: {} } } : {},
      versionNegotiation: { mode: era === 'modern' ? { pin: '2026-07-28' } : 'legacy' },
    },
  );
  if (elicit) client.setRequestHandler('elicitation/create', elicit);
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd: cwd ?? workspace, env: process.env }),
  );
  const call = (name, input, options) => client.callTool({ name, arguments: input }, options);
  return {
    client,
    call,
    text: async (name, input) => (await call(name, input)).content[0].text,
    stop: () => client.close().finally(remove),
  };
}
