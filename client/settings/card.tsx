import { type ReactNode, useState } from 'react';
import { messageOf } from '../../src/core/errors.ts';
import { SETTING_GROUPS, type SettingKey } from '../../src/hosts/dsh/web/setting-keys.ts';
import type { SettingsView } from '../../src/hosts/dsh/web/settings-routes.ts';
import { post } from '../api.ts';
import type { ClientContext } from '../host.ts';
import { NAMESPACE, useText } from '../texts/index.ts';
import { Button, Problem } from '../ui/controls.tsx';
import { usePolled } from '../ui/hooks.ts';
import { Icon } from '../ui/icons.tsx';
import { fillSlot } from '../ui/slot.tsx';
import { type Draft, Field, isChange, parseDraft } from './field.tsx';

const REFRESH_MS = 1000;

function Form({ open }: { open: boolean }): ReactNode {
  const t = useText();
  const { reply, error, refresh } = usePolled<SettingsView>('settings', '', open ? REFRESH_MS : undefined);
  const [drafts, setDrafts] = useState<Partial<Record<SettingKey, Draft>>>({});
  const [result, setResult] = useState<'saving' | 'saved' | { problem: string }>();
  if (!reply) return <Problem>{error}</Problem>;

  const changes = reply.fields.flatMap((field) => {
    const draft = drafts[field.key];
    return draft !== undefined && isChange(field, draft) ? [[field.key, parseDraft(field, draft)] as const] : [];
  });
  const savable = changes.length > 0 && changes.every(([, value]) => value !== undefined) && result !== 'saving';

  async function save(): Promise<void> {
    setResult('saving');
    try {
      await post('settings/save', { changes: Object.fromEntries(changes) });
      setDrafts({});
      setResult('saved');
      refresh();
    } catch (failure) {
      setResult({ problem: messageOf(failure) });
    }
  }

  function discard(): void {
    setDrafts({});
    setResult(undefined);
  }

  const costsPages = changes.length > 0 && reply.openPages > 0;
  return (
    <div className="dba-form">
      {!reply.writable && <p className="dba-notice">{t('settings.readOnly')}</p>}
      {SETTING_GROUPS.map(({ group, keys }) => (
        <fieldset key={group} disabled={!reply.writable}>
          <legend>{t(`settings.${group}`)}</legend>
          {keys
            .flatMap((key) => reply.fields.filter((field) => field.key === key))
            .map((field) => (
              <Field
                key={field.key}
                field={field}
                draft={drafts[field.key]}
                edit={(draft) => setDrafts({ ...drafts, [field.key]: draft })}
              />
            ))}
        </fieldset>
      ))}
      <small>{t('settings.elsewhere')}</small>
      <footer>
        <Problem>{typeof result === 'object' ? result.problem : undefined}</Problem>
        <small role="status" data-tone={costsPages ? 'warning' : undefined}>
          {costsPages && t('settings.closesPages', { count: reply.openPages })}
          {result === 'saved' && changes.length === 0 && t('settings.saved')}
        </small>
        <Button disabled={changes.length === 0} onClick={discard}>
          {t('settings.discard')}
        </Button>
        <Button primary disabled={!savable} onClick={save}>
          {t('settings.save')}
        </Button>
      </footer>
    </div>
  );
}

function SettingsCard(): ReactNode {
  const t = useText();
  const [open, setOpen] = useState(false);
  return (
    <details className="dba dba-settings" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <strong>{t('title')}</strong>
        <span>{t('settings.description')}</span>
        <Icon name="chevron" />
      </summary>
      <Form open={open} />
    </details>
  );
}

export function mountSettings(ctx: ClientContext): void {
  // The second slot takes the place of the first from DSH 0.2.
  for (const name of ['settings.plugin.item', 'plugins.bundle.config'])
    ctx.effect(() => fillSlot(ctx, { name, key: NAMESPACE }, SettingsCard));
}
