import type { ReactNode } from 'react';
import type { ActorView } from '../../src/actors/inspection.ts';
import { useText } from '../texts/index.ts';
import { Badge, Problem, type Tone } from '../ui/controls.tsx';
import { clockTime } from '../ui/format.ts';
import { usePolled } from '../ui/hooks.ts';
import { Icon } from '../ui/icons.tsx';

function toneOf(state: string): Tone {
  if (/unknown|crashed/.test(state)) return 'danger';
  if (/human|dialog|draining|detached/.test(state)) return 'warning';
  return /running|starting/.test(state) ? 'info' : 'plain';
}

function Transitions({ transitions }: Pick<ActorView, 'transitions'>): ReactNode {
  const rows = transitions.map(({ at, event, states }, index) => {
    const entered = states.filter((state) => !transitions[index - 1]?.states.includes(state));
    return (
      <li key={index}>
        <time>{clockTime(at)}</time>
        <span>
          {event}
          {entered.length > 0 && <b> → {entered.join(', ')}</b>}
        </span>
      </li>
    );
  });
  return <ol className="dba-transitions">{rows.reverse()}</ol>;
}

function Actors({ actors }: { actors: ActorView[] }): ReactNode {
  const t = useText();
  return (
    <ul className="dba-actors">
      {actors.map(({ key, id, shared, states, transitions, children }) => (
        <li key={key}>
          <details>
            <summary>
              <Icon name="chevron" />
              <code>{id}</code>
              {shared && <small>{t('actors.shared')}</small>}
              <span className="dba-states">
                {states.map((state) => (
                  <Badge key={state} tone={toneOf(state)}>
                    {state}
                  </Badge>
                ))}
              </span>
            </summary>
            <Transitions transitions={transitions} />
          </details>
          {children.length > 0 && <Actors actors={children} />}
        </li>
      ))}
    </ul>
  );
}

export function Inspector({ sessionId, watching }: { sessionId: string; watching: boolean }): ReactNode {
  const t = useText();
  const { reply, error } = usePolled<{ actors: ActorView[] }>('actors', sessionId, watching ? 400 : undefined);
  if (!reply) return <Problem>{error}</Problem>;
  return reply.actors.length > 0 ? <Actors actors={reply.actors} /> : <p className="dba-quiet">{t('actors.empty')}</p>;
}
