import { type ButtonHTMLAttributes, type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import { useText } from '../texts/index.ts';
import { Icon, type IconName } from './icons.tsx';

export type Tone = 'plain' | 'info' | 'good' | 'warning' | 'danger';

type ButtonProps = ButtonHTMLAttributes<HTMLButtonElement>;

/** A double click counts once: its second half would find "Hand back" where "Take over" was. */
export function Button({ primary, onClick, ...props }: ButtonProps & { primary?: boolean }): ReactNode {
  return (
    <button
      type="button"
      className="dba-button"
      data-primary={primary || undefined}
      onClick={(event) => event.detail < 2 && onClick?.(event)}
      {...props}
    />
  );
}

export function IconButton({ icon, label, ...props }: ButtonProps & { icon: IconName; label: string }): ReactNode {
  return (
    <button type="button" className="dba-icon-button" aria-label={label} title={label} {...props}>
      <Icon name={icon} />
    </button>
  );
}

export function Badge({ tone = 'plain', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span className="dba-badge" data-tone={tone}>
      {children}
    </span>
  );
}

export const Dot = ({ tone }: { tone: Tone }): ReactNode => <span className="dba-dot" data-tone={tone} />;

export function Problem({ children }: { children: string | undefined }): ReactNode {
  return children ? (
    <p className="dba-notice" data-tone="danger" role="alert">
      {children}
    </p>
  ) : null;
}

export function CopyLine({ text }: { text: string }): ReactNode {
  const t = useText();
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    const timer = copied ? setTimeout(() => setCopied(false), 1500) : undefined;
    return () => clearTimeout(timer);
  }, [copied]);

  async function copy(line: Element | null): Promise<void> {
    // A page served over plain HTTP to another machine has no clipboard, and the selection stands in.
    if (line) getSelection()?.selectAllChildren(line);
    await navigator.clipboard.writeText(text);
    setCopied(true);
  }

  return (
    <div className="dba-copy">
      <code>{text}</code>
      <Button onClick={({ currentTarget }) => copy(currentTarget.previousElementSibling).catch(() => {})}>
        {t(copied ? 'copied' : 'copy')}
      </Button>
    </div>
  );
}

interface TabsProps<Id extends string> {
  label: string;
  className: string;
  tabs: { id: Id; title?: string; content: ReactNode }[];
  selected: Id | undefined;
  onSelect(id: Id): void;
}

/** One stop for Tab; the arrow keys move within. */
export function Tabs<Id extends string>({ label, className, tabs, selected, onSelect }: TabsProps<Id>): ReactNode {
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // Not scrollIntoView, which would also scroll a column that DSH has collapsed.
    const tab = list.current?.querySelector<HTMLElement>('[aria-selected=true]');
    if (tab) list.current?.scrollTo({ left: tab.offsetLeft - tab.offsetWidth });
  }, [selected]);

  function move(event: KeyboardEvent<HTMLElement>): void {
    const at = tabs.findIndex(({ id }) => id === selected);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    const index = (to + tabs.length) % tabs.length;
    const tab = tabs[index];
    event.preventDefault();
    event.currentTarget.querySelectorAll('button')[index]?.focus();
    if (tab) onSelect(tab.id);
  }

  return (
    <div ref={list} className={className} role="tablist" aria-label={label} onKeyDown={move}>
      {tabs.map(({ id, title, content }) => (
        <button
          key={id}
          type="button"
          role="tab"
          title={title}
          aria-selected={id === selected}
          tabIndex={id === selected ? 0 : -1}
          onClick={() => onSelect(id)}
        >
          {content}
        </button>
      ))}
    </div>
  );
}
