import type { CallId, Verdict } from './protocol.ts';

export type CallKind =
  /** Sends input, or runs a script. */
  | 'action'
  /** An action that can also revive a crashed page. */
  | 'navigation'
  /** Answers the open dialog. Skips the queue. */
  | 'answer'
  /** Shows the page afresh, which is the way out of `outcome-unknown`. */
  | 'look'
  /** Any other read of the page. */
  | 'read'
  /** Reads what the host has recorded, without touching the page. */
  | 'log'
  /** Waits while the person drives. */
  | 'handoff';

export interface PageCall {
  id: CallId;
  kind: CallKind;
}

/** What one region of the page chart must know about the others. */
export interface PageFacts {
  linked: boolean;
  crashed: boolean;
  closing: boolean;
  human: boolean;
  dialogOpen: boolean;
  /** An action's outcome is unknown, and nobody has looked at the page since. */
  unread: boolean;
}

/** Why a call may not run. Applied when it arrives, and again to the whole queue whenever a fact changes. */
export function refusalOf(kind: CallKind, facts: PageFacts): Verdict | undefined {
  if (facts.closing) return 'closed';
  if (facts.human && kind !== 'handoff') return 'human';
  if (kind === 'log') return undefined;
  if (facts.crashed) return kind === 'navigation' ? undefined : 'crashed';
  if (kind === 'handoff') return undefined;
  if (kind === 'answer') return facts.dialogOpen ? undefined : 'no-dialog';
  if (facts.dialogOpen) return 'dialog-open';
  if (facts.unread && (kind === 'action' || kind === 'navigation')) return 'unread';
  return undefined;
}
