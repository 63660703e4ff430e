// Shared with the client, so it imports nothing.

/**
 * The keys that the settings card may set, by group. None names a program, a flag for one, a file, an endpoint or
 * a secret: those are set in the profile's patch alone.
 */
export const SETTING_GROUPS = [
  { group: 'browser', keys: ['target', 'browser', 'headless', 'isolated', 'driver'] },
  { group: 'tools', keys: ['toolset', 'disabledTools', 'snapshotMaxChars'] },
  { group: 'sites', keys: ['allowedOrigins', 'blockedOrigins', 'confirmOrigins'] },
  {
    group: 'desktop',
    keys: ['autoAttach', 'showSharedBadge', 'backgroundOpen', 'requestTimeoutMs', 'screenshotSettleMs'],
  },
  { group: 'time', keys: ['timeoutMs', 'handoffTimeoutMs', 'idleTimeoutMs', 'attachTimeoutMs', 'screenshotTimeoutMs'] },
  { group: 'debugging', keys: ['debug', 'inspect'] },
] as const;

export type SettingKey = (typeof SETTING_GROUPS)[number]['keys'][number];
export type SettingValue = string | number | boolean | string[];

export const SETTING_KEYS: readonly SettingKey[] = SETTING_GROUPS.flatMap(({ keys }) => keys);
