import { createHash, randomBytes } from 'node:crypto';

export const PAGE_ID = /^dshpg-[\da-f]{6}-[\da-f]{8}$/;

export function sessionTag(sessionId: string): string {
  return createHash('sha256').update(sessionId).digest('hex').slice(0, 6);
}

/** Starts the name of a session's screenshots. They outlast its actor, so the name has to say whose they are. */
export function screenshotPrefix(sessionId: string): string {
  return `screenshot-${sessionTag(sessionId)}`;
}

export function mintPageId(sessionId: string): string {
  return `dshpg-${sessionTag(sessionId)}-${randomBytes(4).toString('hex')}`;
}
