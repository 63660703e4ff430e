// What a page opens outside its own picture: its dialogs, and the list of a <select>.
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import type { Choice } from '../../src/drivers/cdp/live/gestures.ts';
import type { Dialog } from '../../src/drivers/contract.ts';
import { useText } from '../texts/index.ts';
import { Button } from '../ui/controls.tsx';

/** The key is used up: the focus goes back to the page at once, which would otherwise get its character. */
const onKey =
  (key: string, handle: () => void) =>
  (event: KeyboardEvent): void => {
    if (event.key !== key || event.nativeEvent.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    handle();
  };

interface PageDialogProps {
  dialog: Dialog;
  host: string;
  driving: boolean;
  answer(accept: boolean, text?: string): void;
}

export function PageDialog({ dialog, host, driving, answer }: PageDialogProps): ReactNode {
  const t = useText();
  const [text, setText] = useState(dialog.defaultValue ?? '');
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    // Never a button: the person may be typing, and a space would press it.
    const panel = form.current?.closest('.dba-panel');
    if (driving && panel?.contains(document.activeElement))
      (form.current?.querySelector('input') ?? form.current)?.focus();
  }, [driving]);

  return (
    <div className="dba-cover">
      <form
        ref={form}
        className="dba-prompt"
        role="alertdialog"
        tabIndex={-1}
        aria-label={t('dialog.title', { host })}
        onKeyDown={onKey('Escape', () => driving && answer(false))}
        onSubmit={(event) => {
          event.preventDefault();
          answer(true, dialog.type === 'prompt' ? text : undefined);
        }}
      >
        <strong>{t('dialog.title', { host })}</strong>
        <p>{dialog.type === 'beforeunload' ? t('dialog.leave') : dialog.message}</p>
        {driving && dialog.type === 'prompt' && (
          <input
            className="dba-input"
            aria-label={dialog.message}
            value={text}
            onChange={(e) => setText(e.target.value)}
          />
        )}
        {driving ? (
          <div className="dba-actions">
            {dialog.type !== 'alert' && <Button onClick={() => answer(false)}>{t('dialog.cancel')}</Button>}
            <Button primary type="submit">
              {t('dialog.accept')}
            </Button>
          </div>
        ) : (
          <small>{t('dialog.takeOver')}</small>
        )}
      </form>
    </div>
  );
}

export function ChoiceList({ choices, choose }: { choices: Choice[]; choose(index?: number): void }): ReactNode {
  const t = useText();
  const list = useRef<HTMLSelectElement>(null);
  useEffect(() => list.current?.focus(), []);
  const pick = (): void => choose(Math.max(0, list.current?.selectedIndex ?? 0));

  return (
    <div className="dba-cover">
      <div className="dba-prompt" role="dialog" aria-label={t('choices.title')} onKeyDown={onKey('Escape', choose)}>
        <select
          ref={list}
          className="dba-choices"
          aria-label={t('choices.title')}
          size={Math.min(8, Math.max(2, choices.length))}
          defaultValue={choices.findIndex(({ selected }) => selected)}
          onClick={({ target }) => target instanceof HTMLOptionElement && !target.disabled && pick()}
          onKeyDown={onKey('Enter', pick)}
        >
          {choices.map(({ label, disabled }, index) => (
            <option key={index} value={index} disabled={disabled}>
              {label}
            </option>
          ))}
        </select>
        <div className="dba-actions">
          <Button onClick={() => choose()}>{t('dialog.cancel')}</Button>
        </div>
      </div>
    </div>
  );
}
