// Type aliases, not interfaces, so that each is assignable to JSON.
import { clip } from './text.ts';

/** Ends the message of a failure that came only after the action had been done. */
export const CARRIED_OUT = 'The action was carried out, and must not be repeated.';

export type RequestSummary = {
  method: string;
  url: string;
  status?: number;
  /** Why it failed without a status. */
  error?: string;
  /** It was started by an earlier call, and has been answered since. */
  late?: boolean;
};

export function requestLine({ method, url, status, error }: RequestSummary): string {
  return `${method} ${clip(url, 120)} ${status ?? error ?? 'unanswered'}`;
}

/** What came of an action. It is evidence of what the page did, not proof that a server committed. */
export type Receipt = {
  pageId: string;
  url: string;
  title: string;
  outcome: 'done' | 'pending';
  /** The snapshot lines that appeared, changed or went, or the start of the snapshot for a new document. */
  changes: string;
  /** Whether the address differs from the one before the call, or a document was loaded. */
  navigated?: boolean;
  /** The HTTP status of a new document. */
  status?: number;
  requests?: RequestSummary[];
  dialog?: { type: string; message: string };
  opened?: string[];
  /** Where each of those pages is. Empty for one that has not arrived yet. */
  openedUrls?: string[];
  downloads?: { path: string }[];
  consoleErrors?: number;
  notes?: string[];
  /** The steps that ran. */
  steps?: { action: string; target?: string }[];
};
