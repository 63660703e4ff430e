// One runtime inside DSH, from its first tool to its last browser.
import type { Context } from '@deepseek-ai/cordis';
import type {} from '@deepseek-ai/dsh-system-prompt';
import { startAttaching } from '../../actors/attach/start.ts';
import { Runtime } from '../../actors/runtime.ts';
import { type BrowserError, messageOf, toBrowserError } from '../../core/errors.ts';
import { readGivenConfig } from '../given-config.ts';
import { startInspector } from '../inspector/index.ts';
import { instructionsFor } from '../offer.ts';
import { service } from './services.ts';
import { dshTools } from './tools.ts';
import { mountWeb, type Settings, withSettings } from './web/index.ts';

const NAME = 'dsh-browser-actors';
/** DSH keeps 100 to 199 for guidance on tools. */
const PROMPT_ORDER = 150;

function offerTools(ctx: Context, runtime: Runtime): void {
  const { config } = runtime;
  const definitions = dshTools(ctx, runtime);
  const taken = definitions.filter(({ name }) => ctx.tools.get(name));
  const free = definitions.filter((definition) => !taken.includes(definition));
  for (const definition of free) ctx.tools.register(definition);
  if (taken.length > 0) {
    const names = taken.map(({ name }) => name).join(', ');
    runtime.warn(`Another plugin owns ${names}, so ours are left out. Remove that plugin, or set toolPrefix.`);
  }
  const text = instructionsFor(config);
  if (text && free.length > 0) ctx.systemPrompt.section({ name: NAME, order: PROMPT_ORDER, text: `Browser: ${text}` });
}

/** From 0.2 DSH has one name for whoever provides a browser. */
function announceBrowserUse(ctx: Context, runtime: Runtime): void {
  ctx.inject(['browserUse'], (scope) => {
    try {
      const release = service(scope, 'browserUse')?.register(NAME);
      if (release) runtime.onDispose(release);
    } catch (error) {
      runtime.warn(`Another plugin provides DSH's browser as well: ${messageOf(error)}`);
    }
  });
}

/** On DSH's own page an agent could approve its own requests. */
function forbidOwnPage(ctx: Context, runtime: Runtime): void {
  ctx.inject(['webServer'], (scope) => {
    const port = service(scope, 'webServer')?.port;
    if (port) runtime.rules.network.forbid(`http://127.0.0.1:${port}`, "DSH's own page");
  });
}

/** With no runtime there are no tools. This one stands in, so that the model can tell the person why. */
function reportFailure(ctx: Context, error: BrowserError): void {
  console.error(`[${NAME}] The browser tools are off. ${error.message}`);
  if (ctx.tools.get('browser_status')) return;
  ctx.tools.register({
    name: 'browser_status',
    description: 'The browser tools could not start. Call this to learn why.',
    parameters: { type: 'object', properties: {} },
    output: { schema: {}, render: () => [] },
    execute: () => Promise.reject(error.reworded(`${error.detail} The browser tools are off until that is mended.`)),
  });
}

/** Never rejects: a plugin that fails to load stops DSH. Everything made here ends with `ctx`. */
async function start(ctx: Context, settings: Settings): Promise<void> {
  try {
    const runtime = new Runtime(readGivenConfig(settings.config));
    ctx.effect(() => () => runtime.dispose().catch((error) => runtime.warn(messageOf(error))));
    ctx.on('agent/disposed', ({ agent }) => {
      runtime.endSession(agent).catch((error) => runtime.warn(messageOf(error)));
    });
    forbidOwnPage(ctx, runtime);
    announceBrowserUse(ctx, runtime);
    startAttaching(runtime, { inDesktop: process.versions.electron !== undefined });
    mountWeb(ctx, runtime, settings);
    offerTools(ctx, runtime);
    void startInspector(runtime);
  } catch (error) {
    // Without an id, the plugin was unloaded while it started.
    if (ctx.fiber.uid !== null) reportFailure(ctx, toBrowserError(error));
  }
}

/** It must be `async`: Cordis takes a plain function for a constructor, and does not wait for it. */
export async function mount(ctx: Context, givenConfig?: object): Promise<void> {
  await withSettings(ctx, givenConfig ?? {}, start);
}
