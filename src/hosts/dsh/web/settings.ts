// Where the settings card's values are kept: DSH's settings file, or in later versions the profile's patch.
import type { Context } from '@deepseek-ai/cordis';
import Schema from '@deepseek-ai/schemastery';
import { resolveConfig } from '../../../core/config.ts';
import { messageOf } from '../../../core/errors.ts';
import { PageRules } from '../../../policy/page-rules.ts';
import { SETTING_KEYS } from './setting-keys.ts';

const NAMESPACE = 'dsh-browser-actors';

type Layer = Record<string, unknown>;

export interface SettingsStore {
  /** What a reset returns to, and what has been set over it. */
  layers(): { inherited: Layer; overrides: Layer };
  /** Sets these keys and no others. `null` resets one. */
  write(changes: Layer): Promise<void>;
}

export interface Settings {
  /** The plugin's config with the card's values over it. */
  readonly config: object;
  /** Undefined where DSH has nowhere to keep them. */
  store(): SettingsStore | undefined;
}

interface Scope {
  get(): Layer;
  watch(changed: () => void): unknown;
  replace(section: Layer): Promise<unknown>;
}

interface SettingsService {
  register?(namespace: string, schema: unknown): Scope;
}

interface Entry {
  /** The fiber, or Cordis's wrapper around it, by DSH's version. */
  fiber?: { uid: number | null };
}

interface ConfigEditor {
  configuration(): { entry: Entry; inherited?: Layer; override?: Layer }[];
  edit(entry: Entry, change: (current: Layer, inherited: Layer) => Layer): Promise<unknown>;
}

const editableOf = (layer: Layer): Layer =>
  Object.fromEntries(SETTING_KEYS.flatMap((key) => (key in layer ? [[key, layer[key]]] : [])));

const withChanges = (layer: Layer, changes: Layer): Layer =>
  Object.fromEntries(Object.entries({ ...layer, ...changes }).filter(([, value]) => value !== null));

/** Throws what the plugin would throw when it starts with this config. */
export function checkConfig(config: object): void {
  new PageRules(resolveConfig(config));
}

function editorStore(ctx: Context): SettingsStore | undefined {
  const editor: ConfigEditor | undefined = ctx.get('configEditor');
  const row = editor?.configuration().find(({ entry }) => entry.fiber?.uid === ctx.fiber.uid);
  if (!editor || !row) return undefined;
  return {
    layers: () => ({ inherited: row.inherited ?? {}, overrides: row.override ?? {} }),
    async write(changes) {
      // The patch replaces the inherited config whole, so a key that is left out would get the schema's default.
      await editor.edit(row.entry, (current, inherited) => {
        const values = Object.entries(changes).map(([key, value]) => [key, value ?? inherited[key] ?? null]);
        return withChanges(current, Object.fromEntries(values));
      });
    },
  };
}

const report = (error: unknown): void => console.error(`[dsh-browser-actors] ${messageOf(error)}`);

/** Undefined in a DSH without this service. Values are checked when they are saved and when they are used. */
function registerScope(ctx: Context): Scope | undefined {
  const service: SettingsService | undefined = ctx.get('settings');
  try {
    return service?.register?.(NAMESPACE, Schema.dict(Schema.any()));
  } catch (error) {
    report(error);
    return undefined;
  }
}

/**
 * Runs `start` in a context of its own, and again in a fresh one whenever the card's values change, since a runtime
 * reads its config once. The registration outlives those: DSH removes the card of a namespace that it finds gone.
 */
export async function withSettings(
  ctx: Context,
  config: object,
  start: (ctx: Context, settings: Settings) => Promise<void> | void,
): Promise<void> {
  let scope = registerScope(ctx);
  const overrides = (): Layer => editableOf(scope?.get() ?? {});

  function store(): SettingsStore | undefined {
    const registered = scope;
    if (!registered) return editorStore(ctx);
    return {
      layers: () => ({ inherited: { ...config }, overrides: overrides() }),
      write: async (changes) => void (await registered.replace(withChanges(registered.get(), changes))),
    };
  }

  const running = ctx.plugin((inner: Context) => start(inner, { config: { ...config, ...overrides() }, store }));
  const restart = (): void => void running.ctx.fiber.restart().catch(report);
  scope?.watch(restart);
  // The service may start after this plugin.
  if (!scope)
    ctx.inject(['settings'], (late) => {
      scope = registerScope(late);
      scope?.watch(restart);
      if (Object.keys(overrides()).length > 0) restart();
    });
  await running;
}
