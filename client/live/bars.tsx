// The bars above and below the picture.
import { type ReactNode, useState } from 'react';
import type { PageView } from '../../src/actors/panel/view.ts';
import { useText } from '../texts/index.ts';
import { Button, Dot, IconButton, type Tone } from '../ui/controls.tsx';
import { countdown } from '../ui/format.ts';

export type Destination = 'back' | 'forward' | 'reload' | { url: string };
export type ControlAction = 'take' | 'handBack' | 'decline';

export const STATE_TONES: Record<PageView['state'], Tone> = {
  idle: 'good',
  running: 'info',
  human: 'warning',
  'outcome-unknown': 'danger',
  crashed: 'danger',
  detached: 'plain',
};

/** A page that the agent has asked for help with is `human` already, but takes no input until the person agrees. */
export const isDriving = ({ state, request }: PageView): boolean => state === 'human' && request?.accepted !== false;

export function AddressBar({ page, go }: { page: PageView; go(to: Destination): void }): ReactNode {
  const t = useText();
  const [draft, setDraft] = useState<string>();
  const locked = !isDriving(page) || !page.viewable;
  return (
    <form
      className="dba-address"
      data-loading={page.loading || undefined}
      onSubmit={(event) => {
        event.preventDefault();
        if (draft?.trim()) go({ url: draft });
        setDraft(undefined);
      }}
    >
      {(['back', 'forward', 'reload'] as const).map((to) => (
        <IconButton key={to} icon={to} label={t(`address.${to}`)} disabled={locked} onClick={() => go(to)} />
      ))}
      <input
        aria-label={t('address')}
        title={locked ? t('address.locked') : undefined}
        readOnly={locked}
        spellCheck={false}
        value={draft ?? page.url}
        onFocus={({ target }) => target.select()}
        onBlur={() => setDraft(undefined)}
        onChange={({ target }) => setDraft(target.value)}
      />
    </form>
  );
}

export function ControlBar({ page, control }: { page: PageView; control(action: ControlAction): void }): ReactNode {
  const t = useText();
  const { state, request } = page;
  const asked = request?.accepted === false;
  const driving = isDriving(page);
  return (
    <div className="dba-control" data-tone={state === 'human' ? 'warning' : undefined}>
      <div className="dba-control-text">
        <strong role="status">
          <Dot tone={STATE_TONES[state]} />
          {t(asked ? 'help.title' : `state.${state}`)}
        </strong>
        {request && <p>{request.reason}</p>}
        {state === 'human' && (
          <small>
            {request ? t('help.waits', { time: countdown(request.remainingMs) }) : t('control.lockedOut')}
            {driving && page.viewable && ` · ${t('control.leave')}`}
          </small>
        )}
      </div>
      <div className="dba-actions">
        {request && <Button onClick={() => control('decline')}>{t('help.decline')}</Button>}
        <Button primary={state === 'human'} data-main onClick={() => control(driving ? 'handBack' : 'take')}>
          {t(driving ? 'control.handBack' : 'control.take')}
        </Button>
      </div>
    </div>
  );
}
