import { type CSSProperties, type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react';
import type { PageView } from '../../src/actors/panel/view.ts';
import type { Gesture } from '../../src/drivers/cdp/live/gestures.ts';
import { useText } from '../texts/index.ts';
import { repeat } from '../ui/hooks.ts';
import { isDriving } from './bars.tsx';
import { capture } from './capture.ts';
import { readFrames } from './frames.ts';
import { Painter } from './painter.ts';

const RECONNECT_MS = 500;
const USUAL_VIEWPORT = { width: 1280, height: 720 };

interface StageProps {
  sessionId: string;
  page: PageView;
  watching: boolean;
  /** Something lies over the picture and has the keyboard. */
  covered: boolean;
  send(gesture: Gesture): void;
  leave(): void;
  children: ReactNode;
}

/** The picture of a page. While the person drives, it takes their pointer and keys. */
export function Stage({ sessionId, page, watching, covered, send, leave, children }: StageProps): ReactNode {
  const t = useText();
  const picture = useRef<HTMLCanvasElement>(null);
  const keys = useRef<HTMLTextAreaElement>(null);
  const [viewport, setViewport] = useState<typeof USUAL_VIEWPORT>();
  const { pageId, mark, viewable, state } = page;
  const driving = isDriving(page) && viewable;
  const streaming = watching && viewable && state !== 'detached';
  const typing = driving && !covered;

  useEffect(() => {
    if (!streaming || !picture.current) return;
    const painter = new Painter(picture.current);
    const stop = repeat(RECONNECT_MS, (signal) =>
      readFrames({ sessionId, pageId }, signal, async ({ jpeg, width, height }) => {
        await painter.show(jpeg);
        setViewport((known) => (known?.width === width && known.height === height ? known : { width, height }));
      }),
    );
    return () => {
      stop();
      painter.stop();
    };
  }, [sessionId, pageId, streaming]);

  // Before the paint, so that a click on a picture that looks ready is never lost.
  useLayoutEffect(() => {
    if (!typing || !viewport || !picture.current || !keys.current) return;
    return capture({ picture: picture.current, keys: keys.current, viewport, send, leave });
  }, [typing, viewport, send, leave]);

  useEffect(() => {
    // Only from within the panel: keys meant for the chat must never reach a page.
    const field = keys.current;
    const { activeElement, body } = document;
    if (typing && (activeElement === body || field?.closest('.dba-panel')?.contains(activeElement)))
      field?.focus({ preventScroll: true });
  }, [typing]);

  const { width, height } = viewport ?? USUAL_VIEWPORT;
  const shape: CSSProperties & { '--dba-ratio': number } = { '--dba-ratio': width / height };
  const absence = !viewable
    ? 'view.elsewhere'
    : state === 'crashed' || state === 'detached'
      ? (`view.${state}` as const)
      : undefined;
  return (
    <div className="dba-stage" style={shape}>
      <div className="dba-screen" data-driving={driving || undefined} data-live={viewport ? '' : undefined}>
        <canvas ref={picture} role="img" aria-label={t('view.picture', { title: page.title || page.url })} />
        {driving && (
          <textarea ref={keys} aria-label={t('view.keys')} autoComplete="off" autoCapitalize="off" spellCheck={false} />
        )}
        {mark && viewport && state !== 'human' && (
          <span
            key={mark.at}
            className="dba-mark"
            title={t('view.mark')}
            style={{ left: `${(mark.x / width) * 100}%`, top: `${(mark.y / height) * 100}%` }}
          />
        )}
        {(absence || (!viewport && !covered)) && <p className="dba-absence">{t(absence ?? 'view.connecting')}</p>}
      </div>
      {children}
    </div>
  );
}
