import { z } from 'zod';
import { claim } from '../../actors/attach/claim.ts';
import { planOf } from '../../actors/attach/plan.ts';
import { detach, type PageRow, pageRows, reconnect, status } from '../../actors/attach/status.ts';
import type { Session } from '../../actors/session.ts';
import { defineTool } from '../tool.ts';
import { optional, word } from './common.ts';

const AT_REST = /^attached idle (opened|claimed)$/;

const pagesSchema = () =>
  z.array(
    z.object({
      index: z.number(),
      current: z.boolean(),
      pageId: z.string().nullable(),
      title: z.string(),
      url: z.string(),
      session: z.string(),
      mine: z.boolean(),
      source: z.enum(['open', 'claim', 'popup', 'discovered']),
      state: z.string(),
    }),
  );

const briefly = ({ mine, session, pageId, title, url, state }: PageRow): object =>
  mine ? { pageId, title, url, state: AT_REST.test(state) ? undefined : state } : { pageId, session };

const refreshTitles = ({ pages }: Session): Promise<unknown> =>
  Promise.all(pages.map(({ driver }) => driver?.refreshTitle?.()));

export const claimTool = defineTool({
  name: 'browser_claim',
  description: 'Take the page that the person is looking at. Returns its new pageId.',
  effect: 'action',
  input: z.strictObject({}),
  output: () =>
    z.object({ pageId: z.string(), url: z.string(), title: z.string(), replacedExistingPageId: z.string().optional() }),
  run: (_, { session, caller }) => claim(session, caller),
  render: ({ pageId, url, title, replacedExistingPageId: former }) =>
    `pageId: ${pageId}\n${url} ${JSON.stringify(title)}${former ? `\nIt replaces ${former}.` : ''}`,
});

export const listTool = defineTool({
  name: 'browser_list',
  description: "List this session's pages, popups included.",
  effect: 'read',
  input: z.strictObject({ scope: optional(word(['session', 'all'])) }),
  output: () => z.object({ count: z.number(), pages: pagesSchema(), warning: z.string().optional() }),
  async run({ scope = 'session' }, { runtime, session, caller }) {
    const plan = planOf(runtime);
    const borrows = plan === 'attach' || (plan === 'attach-or-launch' && session.browser?.source.borrowed !== false);
    const warning = borrows ? await reconnect(runtime, session, caller.signal) : undefined;
    await refreshTitles(session);
    const pages = pageRows(session, scope);
    return { count: pages.length, pages, warning };
  },
  render: (value) => JSON.stringify({ ...value, pages: value.pages.map(briefly) }),
});

export const statusTool = defineTool({
  name: 'browser_status',
  description: 'Diagnose the connection to the browser, or attach or detach. Tabs stay open.',
  effect: 'read',
  input: z.strictObject({ action: optional(word(['status', 'attach', 'detach'])) }),
  output: () =>
    z.object({
      action: z.enum(['status', 'attach', 'detach']),
      target: z.enum(['launch', 'attach', 'webdriver']),
      driver: z.enum(['cdp', 'cli']),
      desktop: z.boolean(),
      attached: z.boolean(),
      cdpUrl: z.string().nullable(),
      cdp: z.object({
        url: z.string().nullable(),
        port: z.number().nullable(),
        file: z.string().nullable(),
        diagnosis: z.enum(['serving', 'absent', 'stale', 'no-record']),
        remedy: z.string().optional(),
      }),
      modes: z.object({ open: z.boolean(), claim: z.boolean() }),
      bridge: z
        .object({
          state: z.enum(['never', 'live', 'stale']),
          pendingRequests: z.number(),
          queuedCommands: z.number(),
          heldPolls: z.number(),
          clients: z.array(
            z.object({
              clientId: z.string(),
              seenAgoMs: z.number(),
              polled: z.boolean(),
              mounted: z.string().nullable(),
            }),
          ),
        })
        .optional(),
      cli: z
        .object({
          command: z.string(),
          session: z.string(),
          resolved: z.object({ node: z.string(), entry: z.string() }).nullable(),
          error: z.string().optional(),
        })
        .optional(),
      autoAttach: z
        .object({ ok: z.boolean(), at: z.number(), attempts: z.number(), error: z.string().nullable() })
        .optional(),
      actors: z.object({ session: z.string(), browser: z.string() }),
      pages: pagesSchema(),
      note: z.string().optional(),
    }),
  async run({ action = 'status' }, { runtime, session, caller }) {
    const note = await (action === 'detach' ? detach(runtime, session) : reconnect(runtime, session, caller.signal));
    await refreshTitles(session);
    const found = await status(runtime, session);
    // Only connecting shows that a socket's address is from an earlier run.
    const refused = action !== 'detach' && found.target === 'attach' && !found.attached && !found.cdp.remedy;
    const failure = refused && {
      cdp: { ...found.cdp, diagnosis: 'stale' as const, remedy: note },
      modes: { open: false, claim: false },
    };
    return { action, ...found, ...failure, note: note ?? found.note };
  },
  render: ({ cdp: { remedy, ...cdp }, ...value }) =>
    JSON.stringify({ ...value, cdp, pages: value.pages.map(briefly), note: value.note ?? remedy }),
});
