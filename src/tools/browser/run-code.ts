import { z } from 'zod';
import { snippetsOf } from '../../actors/snippets.ts';
import { ignore } from '../../core/async.ts';
import { BrowserError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Operation } from '../../core/operation.ts';
import { clip } from '../../core/text.ts';
import { CdpPage, requireCdp } from '../../drivers/cdp/page.ts';
import { parseBody } from '../../drivers/cdp/snippets/body.ts';
import type { SnippetResult } from '../../drivers/cdp/snippets/run.ts';
import type { PageDriver } from '../../drivers/contract.ts';
import type { Secrets } from '../../policy/secrets.ts';
import { defineTool, type ToolCall } from '../tool.ts';
import { pageId } from './common.ts';
import { newsFields, renderNews } from './receipt.ts';

/** A driver that runs snippets by its own means. It resolves to the JSON text of the result. */
interface SnippetHost {
  runCode(body: string, operation: Operation): Promise<string | undefined>;
}

const hostsSnippets = (driver: PageDriver): driver is PageDriver & SnippetHost => 'runCode' in driver;

async function execute(call: ToolCall, driver: PageDriver, body: string, operation: Operation): Promise<SnippetResult> {
  if (hostsSnippets(driver)) return { json: await driver.runCode(body, operation), logs: [] };
  return snippetsOf(call.session).run(requireCdp(driver, 'browser_run_code'), body, operation);
}

/** A snippet chooses its own keys, and may return a secret as a number. */
function parseRedacted(json: string, secrets: Secrets): unknown {
  if (secrets.redact(json) === json) return JSON.parse(json);
  return JSON.parse(json, (_key, item: unknown) => {
    if (typeof item === 'string' || typeof item === 'number') {
      const redacted = secrets.redact(String(item));
      return redacted === String(item) ? item : redacted;
    }
    if (typeof item !== 'object' || item === null || Array.isArray(item)) return item;
    return Object.fromEntries(Object.entries(item).map(([key, value]) => [secrets.redact(key), value]));
  });
}

export const runCodeTool = defineTool({
  name: 'browser_run_code',
  description:
    "Run the body of Playwright's async page => {…}, such as return await page.title(). ref('e5') is that element's handle.",
  effect: 'action',
  input: z.strictObject({ pageId, code: z.string() }),
  output: () =>
    z.object({
      ...newsFields(),
      url: z.string(),
      title: z.string(),
      result: z.unknown(),
      output: z.string(),
      outputPath: z.string().optional(),
      logs: z.string().optional(),
    }),
  async run({ pageId, code }, call) {
    const { config, rules, artifacts } = call.runtime;
    if (!config.allowRunCode) {
      throw new BrowserError(
        'BLOCKED',
        'browser_run_code is off: allowRunCode is false, as it is by default with allowedOrigins. Use the other tools.',
      );
    }
    const body = parseBody(code);
    const { json, logs, ...facts } = await call.session.onPage(
      { pageId, kind: 'action', caller: call.caller },
      async (driver, operation) => ({
        ...(await execute(call, driver, body, operation)),
        ...(driver instanceof CdpPage ? driver.takeNews(true) : driver.takeNews()),
        url: driver.url,
        title: driver.title,
      }),
    );
    const result = json === undefined ? null : parseRedacted(json, rules.secrets);
    const text = json === undefined ? '' : typeof result === 'string' ? result : JSON.stringify(result);
    const long = text.length > config.maxTextChars;
    return {
      pageId,
      ...facts,
      result: text.length > LIMITS.textChars ? null : result,
      output: clip(text, config.maxTextChars),
      // The snippet has run: a full disk must not turn that into a failure.
      outputPath: long ? await artifacts.save('result', 'txt', text).catch(ignore) : undefined,
      logs: clip(rules.secrets.redact(logs.join('\n')), Math.floor(config.maxTextChars / 4)) || undefined,
    };
  },
  render: (value) =>
    [
      value.output || (value.result === '' ? '""' : 'done, nothing returned'),
      ...(value.outputPath ? [`(Cut short. All of it: ${value.outputPath})`] : []),
      ...(value.logs ? [`Logged:\n${value.logs}`] : []),
      ...renderNews(value, value.url),
    ].join('\n'),
});
