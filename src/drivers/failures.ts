import { BrowserError } from '../core/errors.ts';
import type { Dialog } from './contract.ts';

export function dialogOpenError({ type, message }: Dialog): BrowserError {
  return new BrowserError(
    'DIALOG_OPEN',
    `A dialog blocks the page: ${type} ${JSON.stringify(message)}. Answer it with browser_dialog.`,
  );
}
