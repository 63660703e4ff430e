import { within } from '../../core/async.ts';
import { messageOf } from '../../core/errors.ts';

/** After this the process ends anyway, and a browser that it launched follows when its pipe closes. */
const CLOSE_WAIT_MS = 8000;
/** SIGBREAK is Ctrl+Break on Windows, which has no SIGTERM to answer. */
const ENDINGS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGBREAK', 'disconnect'];

/** A command may open several runtimes in turn. One that has closed already must not end the process for the rest. */
const closers: (() => Promise<void>)[] = [];
let closing = false;

/** Closes and exits on a signal, when the parent process goes, or when the returned function is called. */
export function closeOnExit(close: () => Promise<void>, exitCode = 0): () => void {
  closers.push(close);
  const exit = (): void => {
    if (closing) return;
    closing = true;
    const closed = closers.map((each) => each().catch((error: unknown) => console.error(messageOf(error))));
    void within(CLOSE_WAIT_MS, Promise.all(closed)).then(() => process.exit(exitCode));
  };
  for (const event of ENDINGS) process.on(event, exit);
  // The parent may have gone while this process was still loading.
  if (process.send && !process.connected) exit();
  return exit;
}
