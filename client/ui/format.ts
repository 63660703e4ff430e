export const clockTime = (at: number): string => new Date(at).toLocaleTimeString('en-GB');

export const duration = (ms: number): string => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);

export function countdown(ms: number): string {
  const seconds = Math.ceil(ms / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}

export const withoutScheme = (url: string): string => url.replace(/^https?:\/\//, '').replace(/\/$/, '');

export const hostOf = (url: string): string => withoutScheme(url).replace(/[/?#].*/s, '');
