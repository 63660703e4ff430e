// What floats over DSH: the agent's requests for help, and the panel when it fills the window.
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import type { Summons } from '../../src/actors/panel/view.ts';
import { messageOf } from '../../src/core/errors.ts';
import { post } from '../api.ts';
import type { ControlAction } from '../live/bars.tsx';
import { attention, dropSummons, enlarged, shownSessions } from '../shell.ts';
import { useText } from '../texts/index.ts';
import { Button, Problem } from '../ui/controls.tsx';
import { countdown, hostOf } from '../ui/format.ts';
import { Icon } from '../ui/icons.tsx';
import { useStore } from '../ui/store.ts';
import { Panel } from './panel.tsx';

function SummonsCard({ sessionId, pageId, url, viewable, request }: Summons): ReactNode {
  const t = useText();
  const [problem, setProblem] = useState<string>();
  const asked = request?.accepted === false;

  async function control(action: ControlAction): Promise<void> {
    try {
      await post('control', { sessionId, pageId, action });
      if (action !== 'take') dropSummons(sessionId);
      else if (viewable) enlarged.set(sessionId);
    } catch (error) {
      setProblem(messageOf(error));
    }
  }

  return (
    <section className="dba-summons" role="alert">
      <Icon name="pointer" />
      <strong>{t(asked ? 'help.title' : 'state.human')}</strong>
      {request && <p>{request.reason}</p>}
      <small>
        {hostOf(url)} · {request ? t('help.waits', { time: countdown(request.remainingMs) }) : t('control.lockedOut')}
      </small>
      <Problem>{problem}</Problem>
      <div className="dba-actions">
        {asked && <Button onClick={() => control('decline')}>{t('help.decline')}</Button>}
        {!asked && viewable && <Button onClick={() => enlarged.set(sessionId)}>{t('control.show')}</Button>}
        <Button primary onClick={() => control(asked ? 'take' : 'handBack')}>
          {t(asked ? 'control.take' : 'control.handBack')}
        </Button>
      </div>
    </section>
  );
}

function LargePanel({ sessionId }: { sessionId: string }): ReactNode {
  const t = useText();
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing it, unlike removing it, returns the focus to where it came from.
    return () => element?.close();
  }, []);
  return (
    <dialog className="dba-large" ref={dialog} aria-label={t('title')} onClose={() => enlarged.set(undefined)}>
      <Panel large sessionId={sessionId} onClose={() => dialog.current?.close()} />
    </dialog>
  );
}

export function Overlay(): ReactNode {
  const { summonses } = useStore(attention);
  const shown = useStore(shownSessions);
  const large = useStore(enlarged);
  const unseen = summonses.filter(({ sessionId }) => !shown.includes(sessionId) && sessionId !== large);
  return (
    <div className="dba dba-overlay">
      {unseen.map((summons) => (
        <SummonsCard key={summons.pageId} {...summons} />
      ))}
      {large !== undefined && <LargePanel key={large} sessionId={large} />}
    </div>
  );
}
