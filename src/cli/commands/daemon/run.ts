import { Daemon } from '../../../daemon/daemon.ts';
import { messageOf, UsageError } from '../../../plugin/index.ts';
import type { TargetFlags } from '../../command.ts';
import type { Context } from '../../context.ts';
import { parseListenAddress } from '../../listen.ts';
import { sendProgressToLog } from '../../unattended-log.ts';
import { openSweeper, selectSweptTargets } from '../sweep/open-sweeper.ts';

export interface Flags extends TargetFlags {
  dryRun?: boolean;
  listen?: string;
}

export async function run(context: Context, flags: Flags): Promise<number> {
  const { dryRun = false } = flags;
  // The daemon mostly waits, and its log says when a pass starts and ends.
  context.status.close();
  const swept = await selectSweptTargets(context, flags);
  const { schedule, daemon, path } = swept.config;
  if (!schedule) throw new UsageError(`the config ${path} has no schedule. Add one, such as schedule: "*/15 * * * *"`);
  const settings = { ...daemon, ...parseListenAddress(flags) };

  const sweeper = await openSweeper(sendProgressToLog(context), flags, swept, {
    resident: !dryRun,
    audits: true,
    suggestsActions: true,
  });
  // Resolves to an error message if the new config cannot be used.
  const reload = (): Promise<string | undefined> =>
    selectSweptTargets(context, flags)
      .then(({ config, specs }) => sweeper.reconfigure(config, specs))
      .then(
        () => undefined,
        (error: unknown) => context.secrets.redact(messageOf(error)),
      );
  const options = { schedule, settings, dryRun, reload, log: context.log, signal: context.io.signal };
  const drained = await new Daemon(sweeper, options).run().finally(() => sweeper.close());
  return drained ? 0 : 1;
}
