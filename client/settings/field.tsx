import { type ReactNode, useId } from 'react';
import type { SettingValue } from '../../src/hosts/dsh/web/setting-keys.ts';
import type { SettingField } from '../../src/hosts/dsh/web/settings-routes.ts';
import { useText } from '../texts/index.ts';
import { Badge } from '../ui/controls.tsx';

/** What the person has typed or picked. `null` is a reset. */
export type Draft = string | boolean | null;

const asDraft = (value: SettingValue): string | boolean =>
  typeof value === 'boolean' ? value : [value].flat().join(', ');

/** The value to save, or undefined if the draft is not one. An emptied number is a reset. */
export function parseDraft({ value }: SettingField, draft: Draft): SettingValue | null | undefined {
  if (typeof draft !== 'string' || typeof value === 'string') return draft;
  if (Array.isArray(value)) return draft.split(/[,，、\s]+/).filter(Boolean);
  const digits = draft.normalize('NFKC').trim();
  if (digits === '') return null;
  return /^(\d+|\d{1,3}([, _]\d{3})+)$/.test(digits) ? Number(digits.replace(/\D/g, '')) : undefined;
}

export function isChange(field: SettingField, draft: Draft): boolean {
  const value = parseDraft(field, draft);
  return value === null ? field.overridden : JSON.stringify(value) !== JSON.stringify(field.value);
}

interface FieldProps {
  field: SettingField;
  draft: Draft | undefined;
  edit(draft: Draft): void;
}

export function Field({ field, draft, edit }: FieldProps): ReactNode {
  const t = useText();
  const id = useId();
  const { key, choices } = field;
  const shown = draft === null ? asDraft(field.inherited) : (draft ?? asDraft(field.value));
  const invalid = draft !== undefined && parseDraft(field, draft) === undefined;
  const overridden = draft !== null && (field.overridden || (draft !== undefined && isChange(field, draft)));

  return (
    <div className="dba-field">
      <div>
        <label htmlFor={id}>{t(`setting.${key}`)}</label>
        {overridden && <Badge tone="info">{t('settings.overridden')}</Badge>}
        {overridden && (
          <button type="button" className="dba-link" onClick={() => edit(null)}>
            {t('settings.reset')}
          </button>
        )}
        <small data-tone={invalid ? 'danger' : undefined}>
          {invalid ? t('settings.notNumber') : <code>{key}</code>}
        </small>
      </div>
      {typeof shown === 'boolean' ? (
        <input
          id={id}
          className="dba-switch"
          type="checkbox"
          checked={shown}
          onChange={(e) => edit(e.target.checked)}
        />
      ) : choices ? (
        <select id={id} className="dba-input" value={shown} onChange={(e) => edit(e.target.value)}>
          {choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        <input
          id={id}
          className="dba-input"
          data-list={Array.isArray(field.value) || undefined}
          placeholder={Array.isArray(field.value) ? t('settings.list') : undefined}
          aria-invalid={invalid}
          spellCheck={false}
          value={shown}
          onChange={(e) => edit(e.target.value)}
        />
      )}
    </div>
  );
}
