export type Approval = 'allowed' | 'rejected' | 'unavailable';

/** What the host knows about one tool call, and what it can do for it. */
export interface Caller {
  readonly signal: AbortSignal;
  /** The folder that uploads come from and downloads go to. */
  readonly workspace: string;
  /** Nothing may be written inside the workspace. */
  readonly readOnly: boolean;
  /** Puts a yes-or-no question to the person. */
  approve?(reason: string, signal: AbortSignal): Promise<Approval>;
  credential?(name: string): Promise<string | undefined>;
  /** Asks the person to use the browser's own window, and resolves when they are done. Absent where a panel does this. */
  requestHandoff?(reason: string, signal: AbortSignal): Promise<Approval>;
}
