// The parts of a request that the browser keeps, and gives only when asked.
import { ignore, within } from '../../core/async.ts';
import { type Exchange, isWrite, type NetworkLog } from './network-log.ts';

/** The page's own thread answers, and it may be stuck or behind a dialog. */
const PATIENCE_MS = 2000;

export type Body = { text: string } | { missing: string };

export async function requestBody({ postData, method, session, requestId }: Exchange): Promise<Body | undefined> {
  if (postData !== undefined) return { text: postData };
  if (!isWrite({ method })) return undefined;
  const answer = await within(PATIENCE_MS, session.send('Network.getRequestPostData', { requestId }).catch(ignore));
  return answer && decoded(answer.postData, answer.base64Encoded);
}

export async function responseBody(exchange: Exchange, log: NetworkLog): Promise<Body | undefined> {
  const { session, requestId, status, endedAt, id } = exchange;
  // The hops of a redirect share one request id, and its body is that of the last.
  const redirected = log.exchanges.some((later) => later.requestId === requestId && later.id > id);
  if (status === undefined || redirected) return undefined;
  const answer = await within(PATIENCE_MS, session.send('Network.getResponseBody', { requestId }).catch(ignore));
  if (answer) return decoded(answer.body, answer.base64Encoded);
  return { missing: endedAt === undefined ? 'still arriving, or not read by the page' : 'not kept by the browser' };
}

function decoded(body: string, base64: boolean | undefined): Body {
  if (!base64) return { text: body };
  const bytes = Buffer.from(body, 'base64');
  const text = bytes.toString();
  return /[\0\ufffd]/.test(text) ? { missing: `${bytes.length} bytes that are not text` } : { text };
}
