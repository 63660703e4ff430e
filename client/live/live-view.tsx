import { type ReactNode, useCallback, useMemo, useRef, useState } from 'react';
import type { PageView } from '../../src/actors/panel/view.ts';
import { messageOf } from '../../src/core/errors.ts';
import type { Choice, Gesture } from '../../src/drivers/cdp/live/gestures.ts';
import { ApiError, post } from '../api.ts';
import { useText } from '../texts/index.ts';
import { Problem } from '../ui/controls.tsx';
import { hostOf } from '../ui/format.ts';
import { AddressBar, type ControlAction, ControlBar, isDriving } from './bars.tsx';
import { GestureQueue } from './gesture-queue.ts';
import { ChoiceList, PageDialog } from './prompts.tsx';
import { Stage } from './stage.tsx';

interface LiveViewProps {
  sessionId: string;
  page: PageView;
  watching: boolean;
  refresh(): void;
  onControl(action: ControlAction): void;
}

/** One page, with the means to take it over. Give it the pageId as its key. */
export function LiveView({ sessionId, page, watching, refresh, onControl }: LiveViewProps): ReactNode {
  const t = useText();
  const { pageId, dialog } = page;
  const root = useRef<HTMLDivElement>(null);
  const [problem, setProblem] = useState<string>();
  const [choices, setChoices] = useState<Choice[]>();
  const [fileAsked, setFileAsked] = useState(false);
  const driving = isDriving(page);

  const queue = useMemo(
    () =>
      new GestureQueue(
        { sessionId, pageId },
        {
          onEffects({ choices: offered, copied, wantsFile }) {
            if (wantsFile) setFileAsked(true);
            if (offered) setChoices(offered);
            if (copied) navigator.clipboard?.writeText(copied).catch(() => {});
          },
          onFailure(error) {
            // These only say that the page has gone or is the agent's again, which the next view shows.
            if (error instanceof ApiError && /^(BLOCKED|PAGE_CLOSED)$/.test(error.code)) refresh();
            else setProblem(messageOf(error));
          },
        },
      ),
    [sessionId, pageId, refresh],
  );
  const send = useCallback((gesture: Gesture) => queue.push(gesture), [queue]);
  const leave = useCallback(() => root.current?.querySelector<HTMLElement>('[data-main]')?.focus(), []);

  async function act(route: string, details: object, then?: () => void): Promise<void> {
    setProblem(undefined);
    setFileAsked(false);
    await queue.flushed();
    await post(route, { sessionId, pageId, ...details }).then(then, (error) => setProblem(messageOf(error)));
    refresh();
  }

  function choose(index?: number): void {
    setChoices(undefined);
    send({ type: 'choose', index });
  }

  function control(action: ControlAction): void {
    if (choices) choose();
    void act('control', { action }, () => onControl(action));
  }

  const offered = driving ? choices : undefined;
  return (
    <div className="dba-live" ref={root} role="tabpanel">
      <AddressBar page={page} go={(to) => act('go', { to })} />
      <Stage {...{ sessionId, page, watching, send, leave }} covered={Boolean(dialog ?? offered)}>
        {dialog ? (
          <PageDialog
            key={dialog.message}
            {...{ dialog, driving }}
            host={hostOf(page.url)}
            answer={(accept, text) => act('dialog', { accept, text })}
          />
        ) : (
          offered && <ChoiceList choices={offered} choose={choose} />
        )}
      </Stage>
      <Problem>{problem ?? (fileAsked ? t('view.noFiles') : undefined)}</Problem>
      <ControlBar page={page} control={control} />
    </div>
  );
}
