import { type ReactNode, useState } from 'react';
import type { Status as Connection } from '../../src/actors/attach/status.ts';
import type { PageView } from '../../src/actors/panel/view.ts';
import { messageOf } from '../../src/core/errors.ts';
import { post } from '../api.ts';
import { STATE_TONES } from '../live/bars.tsx';
import { useText } from '../texts/index.ts';
import { Badge, Button, CopyLine, Dot, Problem } from '../ui/controls.tsx';
import { type Polled, usePolled } from '../ui/hooks.ts';

const STATUS_MS = 2000;

type Report = Connection & { browserMissing: boolean };

export const useStatus = (sessionId: string, watching: boolean): Polled<Report> =>
  usePolled<Report>('status', sessionId, watching ? STATUS_MS : undefined);

/** Shown only while something is missing. */
export function SetupCard({ status }: { status: Report | undefined }): ReactNode {
  const t = useText();
  if (!status) return null;
  const { desktop, target, attached, cdp, cli, browserMissing } = status;
  const portClosed = (desktop || target === 'attach') && !attached && cdp.diagnosis !== 'serving';
  const steps = [
    portClosed && { text: t(desktop ? 'setup.desktopPort' : 'setup.browserPort'), line: portFlag(status) },
    cli?.error && { text: t('setup.cli'), line: 'npm install -g @playwright/cli' },
    browserMissing && { text: t('setup.browser'), line: 'executablePath: /path/to/chrome' },
  ].flatMap((step) => (step ? [step] : []));
  if (steps.length === 0) return null;
  // Without the port, Desktop still works with a browser of the agent's own.
  const optional = steps.length === 1 && portClosed && target === 'launch';
  return (
    <details className="dba-setup" open={!optional}>
      <summary>{t(optional ? 'setup.optional' : 'setup.title')}</summary>
      {steps.map(({ text, line }) => (
        <div key={line}>
          <p>{text}</p>
          <CopyLine text={line} />
        </div>
      ))}
    </details>
  );
}

/** With a port file the browser may pick its own port. */
const portFlag = ({ cdp }: Report): string => `--remote-debugging-port=${cdp.file ? 0 : (cdp.port ?? 0)}`;

function Row({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}

function Facts({ report }: { report: Report }): ReactNode {
  const t = useText();
  const { target, attached, cdp, bridge, driver, cli, modes, autoAttach } = report;
  const resting = target !== 'attach' && !attached;
  return (
    <dl className="dba-facts">
      <Row label={t('status.browser')}>{t(`target.${target}`)}</Row>
      <Row label={t('status.connection')}>
        <Dot tone={attached ? 'good' : resting ? 'plain' : 'danger'} />
        {t(attached ? 'status.connected' : resting ? 'status.resting' : 'status.disconnected')}
      </Row>
      {(cdp.url ?? cdp.file) && (
        <Row label={t('status.endpoint')}>
          {t(`diagnosis.${cdp.diagnosis}`)}
          <code>{cdp.url ?? cdp.file}</code>
          {!attached && (cdp.remedy ?? autoAttach?.error) && <small>{cdp.remedy ?? autoAttach?.error}</small>}
        </Row>
      )}
      {bridge && (
        <Row label={t('status.bridge')}>
          <Dot tone={bridge.state === 'live' ? 'good' : 'warning'} />
          {bridge.state}
          <small>{t('status.bridgeLoad', { clients: bridge.clients.length, polls: bridge.heldPolls })}</small>
        </Row>
      )}
      <Row label={t('status.driver')}>
        {driver === 'cdp' ? 'Chrome DevTools Protocol' : 'playwright-cli'}
        {cli && <code>{`${cli.command} -s=${cli.session}`}</code>}
        {cli && <small>{cli.error ?? cli.resolved?.node}</small>}
      </Row>
      <Row label={t('status.modes')}>
        {(['open', 'claim'] as const).map((mode) => (
          <Badge key={mode} tone={modes[mode] ? 'good' : 'plain'}>
            {t(`mode.${mode}`)} · {t(modes[mode] ? 'mode.yes' : 'mode.no')}
          </Badge>
        ))}
      </Row>
    </dl>
  );
}

interface StatusProps {
  sessionId: string;
  status: Polled<Report>;
  pages: PageView[];
}

export function Status({ sessionId, status: { reply, error, refresh }, pages }: StatusProps): ReactNode {
  const t = useText();
  const [note, setNote] = useState<string>();
  const [busy, setBusy] = useState(false);
  if (!reply) return <Problem>{error}</Problem>;

  async function run(route: 'detach' | 'reconnect'): Promise<void> {
    setBusy(true);
    setNote(await post<{ note?: string }>(route, { sessionId }).then(({ note }) => note, messageOf));
    setBusy(false);
    refresh();
  }

  return (
    <div className="dba-status">
      <Facts report={reply} />
      {(reply.target === 'attach' || reply.desktop) && (
        <div className="dba-actions">
          <small>{t('status.detachHint')}</small>
          <Button disabled={busy || !reply.attached} onClick={() => run('detach')}>
            {t('status.detach')}
          </Button>
          <Button disabled={busy} onClick={() => run('reconnect')}>
            {t('status.reconnect')}
          </Button>
        </div>
      )}
      <Problem>{note}</Problem>
      {pages.length > 0 && <h3>{t('pages')}</h3>}
      <ul className="dba-page-list">
        {pages.map(({ pageId, title, url, source, state }) => (
          <li key={pageId}>
            <strong>{title || t('page.blank')}</strong>
            <Badge tone={STATE_TONES[state]}>{t(`state.${state}`)}</Badge>
            <small title={url}>{url}</small>
            <small>
              <code>{pageId}</code> · {t(`source.${source}`)}
            </small>
          </li>
        ))}
      </ul>
    </div>
  );
}
