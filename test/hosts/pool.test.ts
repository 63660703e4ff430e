import { expect, test } from 'vitest';
import { findMatches } from '../../src/workers/pool.ts';

test('a search that waits behind two runaway ones still runs when both are cancelled', async () => {
  const search = (pattern, signal) => findMatches({ pattern, texts: [`${'a'.repeat(50)}!`], limit: 1 }, signal);
  const cancel = AbortSignal.timeout(1000);
  const runaways = Promise.allSettled([search('(a+)+$', cancel), search('(a+)+$', cancel)]);
  expect(await search('!', new AbortController().signal)).toMatchObject([{ index: 50 }]);
  expect(await runaways).toMatchObject([{ status: 'rejected' }, { status: 'rejected' }]);
});
