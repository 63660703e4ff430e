import { createHash, randomBytes } from 'node:crypto';

export function sessionTag(sessionId: string): string {
  return createHash('sha256').update(sessionId).digest('hex').slice(0, 6);
}

export function mintPageId(sessionId: string): string {
  return `dshpg-${sessionTag(sessionId)}-${randomBytes(4).toString('hex')}`;
}
