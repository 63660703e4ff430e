import { afterAll, beforeAll, expect, test } from 'vitest';
import { startMcp } from '../support/dsh-mcp.ts';
import { startSite } from '../support/site.ts';
import { LOOPBACK_ONLY } from '../support/tools.ts';

/** The server takes this browser for a headed one, and no display is needed. */
const HEADED = { headless: false, launchArgs: [...LOOPBACK_ONLY, '--headless'], handoffTimeoutMs: 60_000 };

let site, signIn;

beforeAll(async () => {
  site = await startSite({
    '/': `<h1 id="who">Guest</h1><script>setTimeout(() => fetch('/person').then(() => rec('seen', who.textContent = 'Ada')))</script>`,
    '/person': ({ send }) => {
      signIn = send;
    },
  });
});

afterAll(() => site.close());

async function connect(onTestFinished, options) {
  const mcp = await startMcp(options);
  onTestFinished(mcp.stop);
  const { pageId } = (await mcp.call('browser_open', { url: site.url() })).structuredContent;
  return (tool, input) => mcp.text(`browser_${tool}`, { pageId, ...input });
}

test('over MCP the person is asked by elicitation, and the agent is locked out until they answer', async ({
  onTestFinished,
}) => {
  let person;
  const call = await connect(onTestFinished, { config: HEADED, elicit: ({ params }) => person(params.message) });

  const seen = [];
  person = async (message) => {
    seen.push(message, await call('snapshot'));
    await expect.poll(() => signIn, { timeout: 20_000 }).toBeDefined();
    signIn();
    await expect.poll(() => site.values('seen'), { timeout: 20_000 }).toEqual(['Ada']);
    return { action: 'accept', content: {} };
  };
  expect(await call('handoff', { reason: 'Sign in' })).toContain('heading "Ada"');
  expect(seen).toEqual([expect.stringContaining('Sign in'), expect.stringMatching(/^HUMAN_IN_CONTROL/)]);

  person = () => ({ action: 'decline' });
  expect(await call('handoff', { reason: 'Pay' })).toMatch(/^HANDOFF_DECLINED/);
  expect(await call('snapshot')).toContain('Ada');
});

test('an unanswered question is a time-out', async ({ onTestFinished }) => {
  const config = { ...HEADED, handoffTimeoutMs: 100 };
  const call = await connect(onTestFinished, { config, elicit: () => new Promise(() => {}) });
  expect(await call('handoff', { reason: 'Sign in' })).toMatch(/^TIMEOUT/);
  expect(await call('snapshot')).toContain('Guest');
});
