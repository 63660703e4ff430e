// `driver: cli`: the same browsers, with their pages driven through playwright-cli.
import { messageOf } from '../../core/errors.ts';
import { requireCdp } from '../../drivers/cdp/page.ts';
import { resolveCommand } from '../../drivers/cli/command.ts';
import { Daemon } from '../../drivers/cli/daemon.ts';
import { CliPage } from '../../drivers/cli/page.ts';
import type { BrowserSource } from '../../drivers/contract.ts';
import { onePer } from '../lifetime.ts';
import type { Runtime } from '../runtime.ts';
import { Serializer } from '../serializer.ts';
import type { CliReport } from './status.ts';

const daemonOf = onePer((runtime: Runtime) => {
  const serializer = new Serializer(runtime, 'cli');
  const daemon = new Daemon(runtime.rules, (operation, work) => serializer.turn(operation, work));
  runtime.onDispose(() => daemon.stop());
  return daemon;
});

export function throughCli(runtime: Runtime, source: BrowserSource): BrowserSource {
  return {
    ...source,
    async connect(signal) {
      // A missing program is reported before any browser is started or tab opened.
      resolveCommand(runtime.config);
      const connection = await source.connect(signal);
      return {
        ended: connection.ended,
        notice: connection.notice,
        open: (...request) => connection.open(...request),
        claim: (...request) => connection.claim(...request),
        isInUse: connection.isInUse?.bind(connection),
        release: (owner) => connection.release(owner),
        close: () => connection.close(),
        attach: async (...request) =>
          new CliPage(requireCdp(await connection.attach(...request), 'This'), daemonOf(runtime)),
      };
    },
  };
}

export function cliReport({ config }: Runtime): CliReport {
  const { command, session } = config;
  try {
    return { command, session, resolved: resolveCommand(config) };
  } catch (error) {
    return { command, session, resolved: null, error: messageOf(error) };
  }
}
