import { z } from 'zod';
import { ignore } from '../../core/async.ts';
import { BrowserError } from '../../core/errors.ts';
import { CARRIED_OUT } from '../../core/receipt.ts';
import { parseUrl } from '../../core/urls.ts';
import { defineTool } from '../tool.ts';
import { pageId } from './common.ts';
import { act, newsFields, receiptSchema, renderNews, renderReceipt } from './receipt.ts';

/** After these the page has to stay, so that the agent can see what came of the navigation. */
const KEEPS_PAGE = ['OUTCOME_UNKNOWN', 'HUMAN_IN_CONTROL'];

export const openTool = defineTool({
  name: 'browser_open',
  description:
    'Open a url in a new page. Returns its pageId and the start of its snapshot. To go elsewhere in a page you have, navigate.',
  effect: 'action',
  input: z.strictObject({ url: z.string() }),
  output: () => receiptSchema().extend({ background: z.boolean().optional(), flashed: z.boolean().optional() }),
  async run(input, call) {
    const { session, caller, runtime } = call;
    const url = parseUrl(input.url);
    runtime.rules.network.checkNavigation(url);
    const { page, tab, notice } = await session.openTab(url, caller);
    try {
      const receipt = await act(call, page.pageId, tab.navigated ? [] : [{ action: 'navigate', to: { url } }]);
      const notes = notice ? [notice, ...(receipt.notes ?? [])] : receipt.notes;
      return { ...receipt, navigated: true, notes, background: tab.background, flashed: tab.flashed };
    } catch (error) {
      if (
        error instanceof BrowserError &&
        (tab.navigated || KEEPS_PAGE.includes(error.code) || error.detail.includes(CARRIED_OUT))
      ) {
        throw error.reworded(`${error.detail} The page is ${page.pageId}.`);
      }
      await session.closePage(page.pageId, { ...caller, signal: new AbortController().signal }).catch(ignore);
      throw error;
    }
  },
  render: (value) => `pageId: ${value.pageId}\n${renderReceipt(value)}`,
});

export const closeTool = defineTool({
  name: 'browser_close',
  description: 'Close a page.',
  effect: 'action',
  input: z.strictObject({ pageId }),
  output: () => z.object(newsFields()).pick({ pageId: true, downloads: true, notes: true }),
  async run({ pageId }, { session, caller }) {
    const page = session.page(pageId);
    await session.closePage(pageId, caller);
    const { downloads, notes } = page.driver?.takeNews() ?? {};
    return { pageId, downloads, notes };
  },
  render: (value) => [`Closed ${value.pageId}`, ...renderNews(value)].join('\n'),
});
