import { isUnanswered } from './effects.ts';
import { type Exchange, isWrite, type NetworkLog } from './network-log.ts';
import { isTelemetry } from './telemetry.ts';

/** A file that is sent in chunks has no open request between two of them. */
const BETWEEN_CHUNKS_MS = 1000;
/** An answer that the page does not read never ends, so only one that keeps arriving counts. */
const STREAM_SILENCE_MS = 60_000;

function goesOn(exchange: Exchange): boolean {
  const { endedAt, heard } = exchange;
  if (endedAt !== undefined) return performance.now() - endedAt < BETWEEN_CHUNKS_MS;
  return (
    isUnanswered(exchange) ||
    (heard !== undefined && heard.parts > 1 && performance.now() - heard.at < STREAM_SILENCE_MS)
  );
}

/** Whether the page is in the middle of a write, whoever began it. */
export function isWriting({ exchanges, open }: NetworkLog): boolean {
  return [...open, ...exchanges].some((exchange) => isWrite(exchange) && goesOn(exchange) && !isTelemetry(exchange));
}
