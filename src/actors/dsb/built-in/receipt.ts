import type { News } from '../../../drivers/contract.ts';
import { inProtocolWords } from './failures.ts';
import type { Done, Turn } from './turn.ts';

export function newsOf({ requests, downloads, consoleErrors, notes }: News, { tab, task }: Turn): object {
  return {
    requests,
    downloads: downloads?.map(({ path }) => task.files.offer(task.id, path)),
    consoleErrors,
    notes: notes?.map((note) => inProtocolWords(note, tab)),
  };
}

/** The protocol's receipt, with what ours has to add. Input is always the browser's own, whatever mode was asked. */
export function receiptOf(done: Done, turn: Turn): object {
  const { outcome, changes, navigated, dialog, opened, requests, downloads, url, title, status, steps } = done;
  const { tab } = turn;
  const changed = Boolean(changes || navigated || dialog || opened || requests || downloads);
  const pending = outcome === 'pending';
  const target = steps?.[0]?.target;
  return {
    mode: 'native',
    actionStatus: pending ? 'pending' : 'completed',
    changed,
    changeStatus: changed ? 'observed' : 'not_observed',
    effective: changed,
    observationComplete: !pending,
    hint: pending ? 'Sent, but not answered yet. Do not repeat it; a later result has the answer.' : undefined,
    target: target && inProtocolWords(target, tab),
    ...(navigated && { url, title, status }),
    ...(turn.whole && { urlAfter: url, tabCountAfter: turn.task.tabs.length }),
    // The elements of a new document have no indices until its state is read.
    changes: changes && tab?.isNumbered ? tab.withIndices(changes) : undefined,
    dialog,
    openedTabs: opened?.length,
    ...newsOf(done, turn),
  };
}
