import { z } from 'zod';
import type { Runtime } from '../../../actors/runtime.ts';
import { ConfigSchema, resolveConfig } from '../../../core/config.ts';
import { BrowserError } from '../../../core/errors.ts';
import { type Routes, route } from './router.ts';
import { SETTING_KEYS, type SettingKey, type SettingValue } from './setting-keys.ts';
import { checkConfig, type Settings } from './settings.ts';

export interface SettingField {
  key: SettingKey;
  value: SettingValue;
  /** What a reset gives. */
  inherited: SettingValue;
  overridden: boolean;
  choices?: string[];
}

export interface SettingsView {
  fields: SettingField[];
  writable: boolean;
  /** Saving starts the plugin again, which closes these. */
  openPages: number;
}

const value = z.union([z.string(), z.number(), z.boolean(), z.array(z.string()), z.null()]);

function choicesOf(key: SettingKey): string[] | undefined {
  const choices = ConfigSchema.dict?.[key]?.list?.flatMap((item) => (item.type === 'const' ? [`${item.value}`] : []));
  return choices?.length ? choices : undefined;
}

export function settingsRoutes(runtime: Runtime, settings: Settings): Routes {
  return {
    settings: route(z.object({}), (_, { privileged }): SettingsView => {
      const store = settings.store();
      const { inherited, overrides } = store?.layers() ?? { inherited: settings.config, overrides: {} };
      const [base, current] = [resolveConfig(inherited), resolveConfig({ ...inherited, ...overrides })];
      return {
        fields: SETTING_KEYS.map((key) => ({
          key,
          value: current[key],
          inherited: base[key],
          overridden: key in overrides,
          choices: choicesOf(key),
        })),
        writable: privileged && store !== undefined,
        openPages: runtime.sessions.flatMap((session) => session.pages).length,
      };
    }),

    'settings/save': route(z.object({ changes: z.record(z.string(), value) }), async ({ changes }, { privileged }) => {
      const store = settings.store();
      const refused = Object.keys(changes).find((key) => !SETTING_KEYS.some((editable) => editable === key));
      if (!privileged) throw new BrowserError('BLOCKED', 'Settings can be changed only on the machine that runs DSH.');
      if (refused) throw new BrowserError('BLOCKED', `${refused} cannot be set from the page. Use cordis.patch.yml.`);
      if (!store) throw new BrowserError('UNSUPPORTED', 'This DSH keeps no settings. Use cordis.patch.yml.');
      checkConfig({ ...settings.config, ...changes });
      await store.write(changes);
    }),
  };
}
