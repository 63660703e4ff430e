import type { ReactNode } from 'react';

const PATHS = {
  back: 'M13 8H3m4.5-4.5L3 8l4.5 4.5',
  forward: 'M3 8h10M8.5 3.5 13 8l-4.5 4.5',
  reload: 'M13 8a5 5 0 1 1-1.6-3.7L13 5.8m0-3v3h-3',
  close: 'm4 4 8 8m0-8-8 8',
  enlarge: 'M9.5 3H13v3.5M13 3 9.2 6.8M6.5 13H3V9.5M3 13l3.8-3.8',
  browser:
    'M4 2.75h8a2.25 2.25 0 0 1 2.25 2.25v6A2.25 2.25 0 0 1 12 13.25H4A2.25 2.25 0 0 1 1.75 11V5A2.25 2.25 0 0 1 4 2.75ZM1.75 6.25h12.5',
  pointer: 'm3.5 2.5 9 4.5-3.9 1.4L7 12.5Z',
  chevron: 'm4 6 4 4 4-4',
  picture:
    'M4 2.75h8A1.75 1.75 0 0 1 13.75 4.5v7A1.75 1.75 0 0 1 12 13.25H4a1.75 1.75 0 0 1-1.75-1.75v-7A1.75 1.75 0 0 1 4 2.75ZM2.5 11 6 7.5l3 3L10.5 9l3 3',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): ReactNode {
  return (
    <svg className="dba-icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
