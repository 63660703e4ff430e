import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { startAttaching } from '../../actors/attach/start.ts';
import { Runtime } from '../../actors/runtime.ts';
import { ignore } from '../../core/async.ts';
import type { Config } from '../../core/config.ts';
import { BrowserError, messageOf, toBrowserError } from '../../core/errors.ts';
import { dataFolder, PRIVATE_FOLDER } from '../../files/folders.ts';
import { suggestion } from '../given-config.ts';
import { startInspector } from '../inspector/index.ts';
import { packageVersion } from '../package-version.ts';
import { loadConfig } from './config-file.ts';
import { closeOnExit } from './exit.ts';

const HELP = `Usage: dsh-browser <command> [options]

Commands:
  mcp           Serve the tools to an MCP client on stdin and stdout
  serve         Serve the dsb protocol over HTTP, and print its URL
  demo [url]    Order from a local shop, or read the given page, printing each call
  doctor        Check Node, the config, the browser, the endpoint and the profile

Options:
  --config FILE   JSON or YAML, with the keys of docs/config.md
  --inspect       mcp, serve: show the actors in the Stately inspector
  --port N        serve: the port (default 10049; 0 takes a free one)
  --host ADDRESS  serve: the address to listen on (default 127.0.0.1)
  -h, --help
  -v, --version

The working directory is the workspace: uploads come from it and downloads go to it.`;

const OPTIONS = {
  config: { type: 'string' },
  inspect: { type: 'boolean' },
  port: { type: 'string' },
  host: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const;

type Options = ReturnType<typeof parse>['values'];

interface Command {
  options: string[];
  operands: number;
  run(options: Options, operand: string | undefined): Promise<void>;
}

function misuse(problem: string): BrowserError {
  return new BrowserError('INVALID_INPUT', `${problem} See dsh-browser --help.`);
}

function parse(args: string[]) {
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (error) {
    throw misuse(`${messageOf(error).split(/\.\s/)[0]}.`);
  }
}

function parsePort(written: string | undefined): number | undefined {
  if (written === undefined) return undefined;
  if (/^\d+$/.test(written) && Number(written) <= 65_535) return Number(written);
  throw misuse(`--port takes a number from 0 to 65535, not ${JSON.stringify(written)}.`);
}

async function configOf({ config: file, inspect }: Options): Promise<Config> {
  return { ...(await loadConfig(file)), ...(inspect && { inspect }) };
}

/** Desktop MCP clients and service managers start a server in the root folder, from where every file could be uploaded. */
function workspaceFor(config: Config): string {
  const cwd = process.cwd();
  if (dirname(cwd) !== cwd) return cwd;
  const folder = join(dataFolder(config), 'workspace');
  mkdirSync(folder, PRIVATE_FOLDER);
  console.error(`Started in ${cwd}, which is no workspace. Uploads and downloads use ${folder}.`);
  return folder;
}

const COMMANDS: Record<string, Command> = {
  mcp: {
    options: ['config', 'inspect'],
    operands: 0,
    async run(options) {
      const runtime = new Runtime(await configOf(options));
      const exit = closeOnExit(() => runtime.dispose());
      process.stdin.once('end', exit).once('close', exit);
      process.stdout.on('error', exit);
      startAttaching(runtime);
      void startInspector(runtime);
      await (await import('../mcp/server.ts')).serveMcp(runtime, workspaceFor(runtime.config));
    },
  },
  serve: {
    options: ['config', 'inspect', 'port', 'host'],
    operands: 0,
    async run(options) {
      const config = await configOf(options);
      const { serve } = await import('../http/serve.ts');
      const served = await serve(config, {
        port: parsePort(options.port),
        host: options.host,
        workspace: workspaceFor(config),
      });
      closeOnExit(() => served.close());
      startAttaching(served.runtime);
      console.log(served.url);
      if (!config.token) console.log(`token: ${served.token}`);
      void startInspector(served.runtime);
    },
  },
  demo: {
    options: ['config'],
    operands: 1,
    run: async (options, url) => (await import('./demo.ts')).demo(await configOf(options), url),
  },
  doctor: {
    options: ['config'],
    operands: 0,
    run: async (options) => (await import('./doctor.ts')).doctor(options.config),
  },
};

async function dispatch(args: string[]): Promise<void> {
  const { values, positionals } = parse(args);
  const [name, ...operands] = positionals;
  if (values.version) return console.log(packageVersion());
  if (values.help || name === undefined || name === 'help') return console.log(HELP);
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!command) throw misuse(`There is no command ${name}.${suggestion(name, Object.keys(COMMANDS))}`);
  const stray = Object.keys(values).find((option) => !command.options.includes(option));
  if (stray) throw misuse(`${name} takes no --${stray}.`);
  if (operands.length > command.operands) throw misuse(`${name} does not take ${operands[command.operands]}.`);
  await command.run(values, operands[0]);
}

export async function runCommandLine(args: string[]): Promise<void> {
  // A reader may leave early, as `head` does. The command still has a browser to close.
  process.stdout.on('error', ignore);
  try {
    await dispatch(args);
  } catch (thrown) {
    console.error(toBrowserError(thrown).message);
    process.exitCode = 1;
  }
}
