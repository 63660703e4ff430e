import { z } from 'zod';
import { checkReachable, handOff } from '../../actors/panel/handoff.ts';
import { clip, inert } from '../../core/text.ts';
import { defineTool } from '../tool.ts';
import { pageId } from './common.ts';
import { receiptSchema, renderReceipt } from './receipt.ts';

const MAX_REASON_CHARS = 500;

export const handoffTool = defineTool({
  name: 'browser_handoff',
  description: 'Ask the person to drive the page (login, CAPTCHA, payment) and wait until they hand it back.',
  effect: 'action',
  input: z.strictObject({
    pageId,
    reason: z.string().refine((reason) => inert(reason) !== '', 'Say what the person should do.'),
  }),
  output: receiptSchema,
  async run({ pageId, reason }, { session, caller, runtime }) {
    const page = session.page(pageId);
    checkReachable(page, caller);
    const shown = clip(inert(runtime.rules.secrets.redact(reason)), MAX_REASON_CHARS);
    return session.onPage({ pageId, kind: 'handoff', caller }, async (driver, operation) => ({
      pageId,
      ...(await handOff(page, driver, shown, operation)),
    }));
  },
  render: (receipt) => `The person handed the page back.\n${renderReceipt(receipt)}`,
});
