import type { ReactNode } from 'react';
import type { TimelineEntry } from '../../src/actors/panel/timeline.ts';
import type { RequestSummary } from '../../src/core/receipt.ts';
import { useText } from '../texts/index.ts';
import { Badge, Dot, type Tone } from '../ui/controls.tsx';
import { clockTime, duration, withoutScheme } from '../ui/format.ts';

const TONES: Record<TimelineEntry['outcome'], Tone> = {
  done: 'good',
  answered: 'good',
  pending: 'warning',
  'outcome-unknown': 'danger',
  failed: 'plain',
};

const withoutRef = (target = ''): string => target.replace(/ \[ref=\w+\]/, '');

function Request({ method, url, status, error }: RequestSummary): ReactNode {
  const t = useText();
  const tone = error || (status ?? 0) >= 400 ? 'danger' : status ? 'plain' : 'warning';
  return (
    <div className="dba-request" title={url}>
      <b>{method}</b>
      <span>{url.replace(/^https?:\/\/[^/]+/, '')}</span>
      <em data-tone={tone}>{status ?? error ?? t('timeline.unanswered')}</em>
    </div>
  );
}

function Entry({ tool, outcome, steps, url, requests, failure, startedAt, durationMs }: TimelineEntry): ReactNode {
  const t = useText();
  const alarming = outcome === 'pending' || outcome === 'outcome-unknown';
  const [only] = steps.length === 1 ? steps : [];
  const named = steps.map(({ action, target }) => `${only ? '' : action} ${withoutRef(target)}`.trim());
  const path = [...named, withoutScheme(url ?? '')].filter(Boolean).join(' → ');
  return (
    <li className="dba-entry" data-tone={alarming ? TONES[outcome] : undefined}>
      <Dot tone={TONES[outcome]} />
      <div className="dba-entry-head">
        <strong>{tool === 'browser_act' && only ? only.action : tool.replace(/^browser_/, '')}</strong>
        {outcome !== 'done' && <Badge tone={TONES[outcome]}>{t(`outcome.${outcome}`)}</Badge>}
        <time dateTime={new Date(startedAt).toISOString()}>
          {clockTime(startedAt)} · {duration(durationMs)}
        </time>
      </div>
      {path && (
        <p className="dba-clamped" title={path}>
          {path}
        </p>
      )}
      {alarming && <p>{t(`outcome.${outcome}.hint`)}</p>}
      {failure && (
        <p className="dba-clamped" title={failure.message}>
          <b>{failure.code}</b> {failure.message}
        </p>
      )}
      {requests.map((request, index) => (
        <Request key={index} {...request} />
      ))}
    </li>
  );
}

export function Timeline({ entries }: { entries: TimelineEntry[] }): ReactNode {
  const t = useText();
  if (entries.length === 0) return <p className="dba-quiet">{t('timeline.empty')}</p>;
  return (
    <ol className="dba-timeline">
      {entries.toReversed().map((entry) => (
        <Entry key={entry.id} {...entry} />
      ))}
    </ol>
  );
}
