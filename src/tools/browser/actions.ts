import { z } from 'zod';
import { LIMITS } from '../../core/limits.ts';
import { defineTool } from '../tool.ts';
import { pageId } from './common.ts';
import { act, receiptSchema, renderReceipt } from './receipt.ts';
import { clickFields, dialogFields, fillFields, navigateFields, stepSchema, toStep } from './steps.ts';

const acting = { effect: 'action', output: receiptSchema, render: renderReceipt } as const;

export const navigateTool = defineTool({
  ...acting,
  name: 'browser_navigate',
  description: 'Go to a url in this page, or reload, back, forward. Returns the start of the snapshot.',
  input: z.strictObject({ pageId, ...navigateFields }),
  run: ({ pageId, ...step }, call) => act(call, pageId, [toStep({ action: 'navigate', ...step }, call)]),
});

export const clickTool = defineTool({
  ...acting,
  name: 'browser_click',
  description: 'Click an element, wait for what that causes, and return what changed.',
  input: z.strictObject({
    pageId,
    ref: z.string().describe('From a snapshot, such as e5, or a unique CSS selector'),
    ...clickFields,
  }),
  run: ({ pageId, ...step }, call) => act(call, pageId, [toStep({ action: 'click', ...step }, call)]),
});

export const fillTool = defineTool({
  ...acting,
  name: 'browser_fill',
  description:
    "Replace a field's value with text: any input, rich text, an ISO date, a select's option label. secret types a configured secret by name. submit presses Enter.",
  input: z.strictObject({ pageId, ...fillFields }),
  run: ({ pageId, ...step }, call) => act(call, pageId, [toStep({ action: 'fill', ...step }, call)]),
});

export const pressTool = defineTool({
  ...acting,
  name: 'browser_press',
  description: 'Press a key, such as Enter or Control+a, on the focused element.',
  input: z.strictObject({ pageId, key: z.string() }),
  run: ({ pageId, key }, call) => act(call, pageId, [toStep({ action: 'press', key }, call)]),
});

export const dialogTool = defineTool({
  ...acting,
  name: 'browser_dialog',
  description: 'Answer the open alert, confirm, prompt (with text) or beforeunload dialog.',
  input: z.strictObject({ pageId, ...dialogFields }),
  run: ({ pageId, ...answer }, call) => act(call, pageId, [{ action: 'dialog', ...answer }]),
});

export const actTool = defineTool({
  ...acting,
  name: 'browser_act',
  description:
    'Run steps in order in one call, stopping at the first failure. type sends keys one by one. wait takes one of text, gone, url. upload takes workspace paths.',
  input: z.strictObject({ pageId, steps: z.array(stepSchema).min(1).max(LIMITS.steps) }),
  run: ({ pageId, steps }, call) =>
    act(
      call,
      pageId,
      steps.map((step) => toStep(step, call)),
    ),
});
