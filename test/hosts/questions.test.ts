import { CLIENT_CAPABILITIES_META_KEY } from '@modelcontextprotocol/server';
import { expect, test, vi } from 'vitest';
import { askingInRounds } from '../../src/hosts/mcp/questions.ts';

function request({ capabilities = { elicitation: {} }, requestState, inputResponses } = {}) {
  const envelope = { [CLIENT_CAPABILITIES_META_KEY]: capabilities };
  const { signal } = new AbortController();
  return { mcpReq: { signal, envelope, inputResponses, requestState: () => requestState } };
}

const asking = async (signal, ask) => ({ content: [], answer: await ask?.('Pay?', signal) });

test('a retry without the answer is asked again, and an answer counts once', async () => {
  const converse = askingInRounds(600_000);
  const work = vi.fn(asking);
  const question = await converse(request(), work);
  const { requestState } = question;
  expect(await converse(request({ requestState }), work)).toEqual(question);
  const answered = request({ requestState, inputResponses: { answer: { action: 'accept' } } });
  expect(await converse(answered, work)).toMatchObject({ answer: 'allowed' });
  await expect(converse(answered, work)).rejects.toThrow(/^TIMEOUT/);
  expect(work).toHaveBeenCalledOnce();
});

test.each([
  [{}, false],
  [{ elicitation: {} }, true],
  [{ elicitation: { url: {} } }, false],
  [{ elicitation: { form: {}, url: {} } }, true],
])('a client with %j is asked: %s', async (capabilities, asked) => {
  expect('inputRequests' in (await askingInRounds(600_000)(request({ capabilities }), asking))).toBe(asked);
});
