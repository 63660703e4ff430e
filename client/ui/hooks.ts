import { type RefObject, useCallback, useEffect, useState } from 'react';
import { messageOf } from '../../src/core/errors.ts';
import { post } from '../api.ts';

/** Runs `work` again `pauseMs` after each time that it ends, until the returned function is called. */
export function repeat(pauseMs: number, work: (signal: AbortSignal) => Promise<void>): () => void {
  const stop = new AbortController();
  let timer: number | undefined;
  const again = (): void => {
    if (!stop.signal.aborted) timer = window.setTimeout(run, pauseMs);
  };
  const run = (): void => void work(stop.signal).then(again, again);
  run();
  return () => {
    stop.abort();
    clearTimeout(timer);
  };
}

export interface Polled<Reply> {
  reply?: Reply;
  error?: string;
  refresh(): void;
}

/** A route's latest reply for a session. With no `everyMs` it rests. */
export function usePolled<Reply>(route: string, sessionId: string, everyMs: number | undefined): Polled<Reply> {
  const [state, setState] = useState<{ reply?: Reply; error?: string }>({});
  const [round, setRound] = useState(0);
  // A new round drops the reply under way, which may be stale.
  useEffect(() => {
    if (everyMs === undefined) return;
    return repeat(everyMs, async (signal) => {
      try {
        setState({ reply: await post<Reply>(route, { sessionId }, signal) });
      } catch (error) {
        if (!signal.aborted) setState(({ reply }) => ({ reply, error: messageOf(error) }));
      }
    });
  }, [route, sessionId, everyMs, round]);
  return { ...state, refresh: useCallback(() => setRound((count) => count + 1), []) };
}

/** DSH keeps a closed column mounted: at no width, or off the screen. */
export function useOnScreen(element: RefObject<Element>): boolean {
  const [inView, setInView] = useState(false);
  const [hidden, setHidden] = useState(document.hidden);
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => setInView((entries.at(-1)?.intersectionRect.width ?? 0) > 0),
      {
        threshold: [0, 0.05, 0.5],
      },
    );
    const note = (): void => setHidden(document.hidden);
    if (element.current) observer.observe(element.current);
    document.addEventListener('visibilitychange', note);
    return () => {
      observer.disconnect();
      document.removeEventListener('visibilitychange', note);
    };
  }, [element]);
  return inView && !hidden;
}
