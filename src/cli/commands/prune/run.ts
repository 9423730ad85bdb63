import { option } from '../../../core/phrase.ts';
import { prune } from '../../../operations/prune/operation.ts';
import { parsePruneOptions } from '../../../operations/prune/request.ts';
import { parseDuration } from '../../../plugin/index.ts';
import { COMMAND_LINE_WORDING } from '../../../report/phrases.ts';
import { chooseClusterId } from '../../cluster-arguments.ts';
import type { OrphanFlags } from '../../command.ts';
import type { Context } from '../../context.ts';
import { type OperationFlags, runJob } from '../../run-operation.ts';

export interface Flags extends OperationFlags, OrphanFlags {
  clusterId?: string;
  alias?: string[];
  kind?: string[];
  data?: boolean;
  unowned?: boolean;
}

export async function run(context: Context, flags: Flags, args: string[]): Promise<number> {
  const cluster = chooseClusterId(context, args, flags.clusterId);
  const { alias: aliases, data, unowned } = flags;
  const olderThanMs = parseDuration(flags.olderThan, '--older-than');
  const kinds = flags.kind?.flatMap((list) => list.split(','));
  const request = parsePruneOptions(
    { cluster, aliases, olderThanMs, kinds, data, unowned },
    {
      hasKubeconfig: flags.kubeconfig !== undefined || flags.context !== undefined,
      isUnseen: flags.yes === true && !flags.dryRun,
      skipsPrompt: option('yes'),
    },
    COMMAND_LINE_WORDING,
  );
  return runJob(context, flags, { operation: prune, request, scope: { clusterId: request.cluster } });
}
