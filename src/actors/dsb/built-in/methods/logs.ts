// Dialogs and the console.
import type { CdpPage } from '../../../../drivers/cdp/page.ts';
import { flag, method } from '../method.ts';

const MAX_LINES = 200;

export function consoleOf({ console }: CdpPage): { logs: string[]; errors: string[] } {
  return { logs: console.messages('debug').slice(-MAX_LINES), errors: console.messages('error').slice(-MAX_LINES) };
}

const getDialog = method({ consume: flag.default(false) }, ({ consume }, turn) =>
  turn.visit(
    () => {
      const dialog = turn.task.lastDialog;
      if (consume) turn.task.lastDialog = undefined;
      return { dialog };
    },
    { kind: 'log' },
  ),
);

const clearDialog = method({}, (_, { task }) => {
  const cleared = task.lastDialog !== undefined;
  task.lastDialog = undefined;
  return { cleared };
});

export const logMethods = {
  get_dialog: getDialog,
  get_js_dialog: getDialog,
  clear_dialog: clearDialog,
  clear_js_dialog: clearDialog,
  set_dialog_behavior: method({ dismiss: flag.default(false) }, ({ dismiss }, { task }) => {
    task.dismissesDialogs = dismiss;
    return { dismiss };
  }),
  get_console_logs: method({}, (_, turn) => turn.visit(({ page }) => consoleOf(page), { kind: 'log' })),
  clear_console_logs: method({}, (_, turn) =>
    turn.visit(
      ({ page }) => {
        page.console.clear();
        return { cleared: true };
      },
      { kind: 'log' },
    ),
  ),
};
