import { within } from '../../core/async.ts';
import { messageOf } from '../../core/errors.ts';

/** After this the process ends anyway, and a browser that it launched follows when its pipe closes. */
const CLOSE_WAIT_MS = 8000;

/** Closes and exits on a signal, when the parent process goes, or when the returned function is called. */
export function closeOnExit(close: () => Promise<void>, exitCode = 0): () => void {
  let closing = false;
  const exit = (): void => {
    if (closing) return;
    closing = true;
    within(CLOSE_WAIT_MS, close())
      .catch((error) => console.error(messageOf(error)))
      .then(() => process.exit(exitCode));
  };
  for (const event of ['SIGINT', 'SIGTERM', 'SIGHUP', 'disconnect']) process.on(event, exit);
  // The parent may have gone while this process was still loading.
  if (process.send && !process.connected) exit();
  return exit;
}
