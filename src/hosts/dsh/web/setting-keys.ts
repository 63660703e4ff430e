// Shared with the client, so it imports nothing.

/**
 * The keys that the settings card may set, by group. None names a program, a flag for one, a file, an endpoint or
 * a secret: those are set in the profile's patch alone.
 */
export const SETTING_GROUPS = {
  browser: ['target', 'browser', 'headless', 'isolated', 'driver'],
  tools: ['toolset', 'disabledTools', 'snapshotMaxChars'],
  sites: ['allowedOrigins', 'blockedOrigins', 'confirmOrigins'],
  desktop: ['autoAttach', 'showSharedBadge', 'backgroundOpen', 'requestTimeoutMs', 'screenshotSettleMs'],
  time: ['timeoutMs', 'handoffTimeoutMs', 'idleTimeoutMs', 'attachTimeoutMs', 'screenshotTimeoutMs'],
  debugging: ['debug', 'inspect'],
} as const;

export type SettingKey = (typeof SETTING_GROUPS)[keyof typeof SETTING_GROUPS][number];
export type SettingValue = string | number | boolean | string[];

export const SETTING_KEYS: readonly SettingKey[] = Object.values(SETTING_GROUPS).flat();
