// Shows the result of `browser_screenshot` in the conversation as a picture, whether or not the model was shown it.
import { type ReactNode, useEffect, useState } from 'react';
import { request } from './api.ts';
import type { ClientContext, Dispose } from './host.ts';
import { attention } from './shell.ts';
import { useText } from './texts/index.ts';
import { Icon } from './ui/icons.tsx';
import { fillSlot } from './ui/slot.tsx';

/** `content` is there once the call has ended. */
interface Block {
  content?: { type: string; text?: string }[];
  isError?: boolean;
}

function Picture({ sessionId, name }: { sessionId: string; name: string }): ReactNode {
  const t = useText();
  const [source, setSource] = useState<string | null>();
  const [whole, setWhole] = useState(false);
  useEffect(() => {
    const stop = new AbortController();
    let url = '';
    request('screenshot', { sessionId, name }, stop.signal)
      .then(async (response) => {
        url = URL.createObjectURL(await response.blob());
        setSource(url);
      })
      .catch(() => stop.signal.aborted || setSource(null));
    return () => {
      stop.abort();
      URL.revokeObjectURL(url);
    };
  }, [sessionId, name]);

  if (!source) return source === null ? <p className="dba-quiet">{t('screenshot.gone')}</p> : null;
  return (
    <button type="button" aria-expanded={whole} onClick={() => setWhole(!whole)}>
      <img src={source} alt={t('screenshot')} />
    </button>
  );
}

function ScreenshotView({ sessionId, block }: { sessionId: string; block?: Block }): ReactNode {
  const t = useText();
  const text = block?.content?.map((part) => part.text ?? '').join('\n') ?? '';
  const name = block?.isError ? undefined : /screenshot-[\da-f-]+\.(png|jpeg)\b/.exec(text)?.[0];
  return (
    <figure className="dba dba-shot">
      <figcaption data-tone={block?.isError ? 'danger' : undefined}>
        <Icon name="picture" />
        {t('screenshot')}
        <span title={text}>{name ?? text}</span>
      </figcaption>
      {name && <Picture sessionId={sessionId} name={name} />}
    </figure>
  );
}

/** The view is keyed on the tool's name, and only the host half knows its prefix. */
export function mountScreenshotView(ctx: ClientContext): void {
  ctx.effect(() => {
    let mounted: { prefix: string; dispose: Dispose } | undefined;
    const unsubscribe = attention.subscribe(() => {
      const prefix = attention.get().toolPrefix;
      if (prefix === undefined || prefix === mounted?.prefix) return;
      mounted?.dispose();
      const slot = { name: 'tool.call.toolview', key: `${prefix}browser_screenshot` };
      mounted = { prefix, dispose: fillSlot(ctx, slot, ScreenshotView) };
    });
    return () => {
      unsubscribe();
      mounted?.dispose();
    };
  });
}
