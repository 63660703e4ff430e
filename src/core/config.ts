import Schema from '@deepseek-ai/schemastery';
import { BrowserError, messageOf } from './errors.ts';
import { MAX_TIMER_MS } from './limits.ts';

const MIB = 1024 * 1024;

const text = (description: string) => Schema.string().description(description);
const flag = (initial: boolean, description: string) => Schema.boolean().default(initial).description(description);
const duration = (description: string) => Schema.natural().min(1).max(MAX_TIMER_MS).description(description);
const size = (initial: number, min: number, description: string) =>
  Schema.natural().min(min).default(initial).description(description);
const list = (description: string) =>
  Schema.union([Schema.array(Schema.string()), Schema.string()])
    .default([])
    .description(`${description} A list, or a comma-separated string.`);

/** One schema for every host. Keys whose default depends on another key get it in `resolveConfig`. */
export const ConfigSchema = Schema.object({
  toolset: Schema.union(['browser', 'dsb', 'both']).description(
    'Which tool families to offer. Default: `browser`, or `both` once `baseUrl` is set.',
  ),
  disabledTools: list('Tools to leave out, by full name.'),
  toolPrefix: text('Put before every tool name, for when another plugin owns ours.').default(''),

  target: Schema.union(['auto', 'launch', 'attach'])
    .default('auto')
    .description('`auto` attaches when an endpoint is configured or DSH Desktop has its port open, else launches.'),
  driver: Schema.union(['cdp', 'cli']).default('cdp').description('`cli` drives pages through playwright-cli.'),
  executablePath: text('The browser to launch. Default: found on PATH, then in the usual places.'),
  browser: Schema.union(['auto', 'chrome', 'chromium', 'edge', 'firefox']).description(
    'Which browser to look for. Default: `auto`; `chrome` for an outside dsb service, which alone may run `firefox`.',
  ),
  headless: Schema.boolean().description('Launch without a window. Default: true; false for an outside dsb service.'),
  launchArgs: Schema.array(Schema.string()).default([]).description('More command-line flags for the browser.'),
  isolated: flag(false, 'Give each session a throwaway context, instead of one lasting profile per workspace.'),
  dataDir: text("Where profiles, screenshots and saved snapshots go. Default: the user's data folder."),

  cdpUrl: text('A Chrome DevTools endpoint to attach to, `http://` or `ws://`.'),
  cdpPortFile: text("A `DevToolsActivePort` file. `auto` is DSH Desktop's own.").default('auto'),
  webdriverUrl: text('Selenium Grid or chromedriver. Each session gets a browser of its own from it.'),
  autoAttach: flag(true, 'Attach in the background when the plugin starts.'),
  backgroundOpen: flag(false, 'On Desktop, let a background session open a tab by briefly switching the window to it.'),
  showSharedBadge: flag(true, 'On Desktop, mark the tab that is shared with the agent.'),
  command: text('The playwright-cli command, for `driver: cli`.').default('playwright-cli'),
  session: text("playwright-cli's session name.").default('dsh'),
  nodePath: text('The Node that runs playwright-cli: `auto`, `path`, or a file.').default('auto'),

  allowedOrigins: list('When set, pages may reach only these origins.'),
  blockedOrigins: list('Origins that pages may not reach.'),
  confirmOrigins: list("Origins where each action needs the person's approval."),
  allowRunCode: Schema.boolean().description(
    'Whether `browser_run_code` works. Default: true, unless `allowedOrigins` is set.',
  ),
  secrets: Schema.dict(
    Schema.object({
      origins: list('Where it may be typed.'),
      env: text('The environment variable that holds it.'),
      credential: text('The DSH credential that holds it.'),
    }),
  )
    .default({})
    .description('Values that `fill` types by name: `{NAME: {origins, env or credential}}`.'),

  timeoutMs: duration('Deadline of a call. Default: 20000; 60000 for a dsb request.'),
  idleTimeoutMs: duration('When an unused browser is closed.').default(30 * 60_000),
  handoffTimeoutMs: duration('How long `browser_handoff` waits for the person.').default(10 * 60_000),
  requestTimeoutMs: duration("How long to wait for DSH Desktop's page to answer.").default(20_000),
  attachTimeoutMs: duration('How long to wait for a browser to launch or attach.').default(60_000),
  screenshotTimeoutMs: duration('Deadline of a screenshot.').default(25_000),
  screenshotSettleMs: size(1200, 0, 'Longest wait for the first frame of a Desktop tab that was hidden.'),
  snapshotMaxChars: size(5000, 1, 'Most characters of a snapshot or a reading shown at once.'),
  maxTextChars: size(24_000, 1000, 'Most characters shown of a dsb result, a snippet result or a log.'),
  maxResponseBytes: size(16 * MIB, 1, 'Largest reply accepted from a dsb service.'),
  maxUploadBytes: size(8 * MIB, 1, 'Largest file that `dsb_upload` sends.'),

  baseUrl: text('An outside dsb service. Without it the built-in one is used.'),
  token: text('Sent to the dsb service, and required by `serve`, as a Bearer token.').role('secret'),
  backendAutoStart: flag(false, 'Start the service at `baseUrl` when it does not answer.'),
  backendCommand: Schema.union([Schema.array(Schema.string()), Schema.string()]).description(
    'The command that starts that service, as words or one line. Default: our own `serve`.',
  ),
  backendStartupTimeoutMs: duration('How long that service may take to become healthy.').default(120_000),

  debug: flag(false, 'Log diagnostics to stderr.'),
  inspect: flag(false, 'Send actor events to the Stately inspector, on loopback.'),
});

type Output = ReturnType<typeof ConfigSchema>;
/** Without schemastery's index signature, which would let any key through. */
type Parsed = { [Key in keyof Output as string extends Key ? never : Key]: Output[Key] };
/** Schemastery types every key as present; these have no default. */
type Unset = 'executablePath' | 'dataDir' | 'cdpUrl' | 'webdriverUrl' | 'baseUrl' | 'token' | 'backendCommand';
type Lists = 'disabledTools' | 'allowedOrigins' | 'blockedOrigins' | 'confirmOrigins';

export interface SecretSource {
  origins: string[];
  env?: string;
  credential?: string;
}

export type Config = Omit<Parsed, Unset | Lists | 'secrets'> &
  Partial<Pick<Parsed, Unset>> &
  Record<Lists, string[]> & {
    secrets: Record<string, SecretSource>;
    /** What an outside dsb service is given. */
    service: Pick<Parsed, 'browser' | 'headless' | 'timeoutMs'>;
  };

/** A `-` with nothing after it is a null in YAML. */
function toList(value: string | (string | null)[]): string[] {
  return [value]
    .flat()
    .flatMap((item) => item?.split(/[,，\n]/) ?? [])
    .map((item) => item.trim())
    .filter(Boolean);
}

function parse(raw: object): Parsed {
  try {
    return ConfigSchema(structuredClone(raw));
  } catch (cause) {
    // What was found there may be the very value that is to stay hidden.
    const message = messageOf(cause).replace(/^(\$\.(?:secrets|token)\b.*?) but got .*/s, '$1');
    throw new BrowserError('INVALID_CONFIG', message);
  }
}

export function resolveConfig(raw: object = {}): Config {
  const given = parse(raw);
  const allowedOrigins = toList(given.allowedOrigins);
  return {
    ...given,
    toolset: given.toolset ?? (given.baseUrl ? 'both' : 'browser'),
    browser: given.browser ?? 'auto',
    headless: given.headless ?? true,
    timeoutMs: given.timeoutMs ?? 20_000,
    allowRunCode: given.allowRunCode ?? allowedOrigins.length === 0,
    disabledTools: toList(given.disabledTools),
    allowedOrigins,
    blockedOrigins: toList(given.blockedOrigins),
    confirmOrigins: toList(given.confirmOrigins),
    secrets: Object.fromEntries(
      Object.entries(given.secrets).map(([name, source]) => [
        name,
        { ...source, origins: toList(source.origins ?? []) },
      ]),
    ),
    service: {
      browser: given.browser ?? 'chrome',
      headless: given.headless ?? false,
      timeoutMs: given.timeoutMs ?? 60_000,
    },
  };
}
