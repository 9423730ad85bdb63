import type { ClusterState } from '../../../core/audit/summary.ts';
import { purge } from '../../../operations/purge/operation.ts';
import { parsePurgeOptions } from '../../../operations/purge/request.ts';
import { parseDuration, UsageError } from '../../../plugin/index.ts';
import { COMMAND_LINE_WORDING, formatFlag } from '../../../report/phrases.ts';
import { refuseClusterSettings } from '../../../targets/cluster-settings.ts';
import { findPurgeSetting } from '../../../targets/open.ts';
import type { Context } from '../../context.ts';
import { type OperationFlags, runJob } from '../../run-operation.ts';

export interface Flags extends OperationFlags {
  olderThan: string;
  kind?: string[];
  excludeKind?: string[];
  only?: string[];
  state?: ClusterState[];
  data?: boolean;
}

export async function run(context: Context, given: Flags): Promise<number> {
  const { within, flags } = takeScope(context, given);
  const splitLists = (lists: string[] | undefined): string[] | undefined => lists?.flatMap((list) => list.split(','));
  const request = parsePurgeOptions({
    within,
    olderThanMs: parseDuration(flags.olderThan, '--older-than'),
    states: flags.state,
    kinds: splitLists(flags.kind),
    excludeKinds: splitLists(flags.excludeKind),
    only: flags.only,
    data: flags.data,
  });
  return runJob(context, flags, {
    operation: purge,
    request,
    configure(asked, spec) {
      refuseClusterSettings(context.providers, spec, COMMAND_LINE_WORDING);
      return asked;
    },
    savesConfig: true,
  });
}

/**
 * Reads what to empty, which only a flag can say. A resource group or a folder is taken out of the flags, because to
 * the provider that setting describes a cluster.
 */
function takeScope({ providers }: Context, flags: Flags): { within: string[]; flags: Flags } {
  const values: Record<string, unknown> = { ...flags };
  const settings = providers.flatMap((provider) => {
    const setting = findPurgeSetting(provider);
    return setting ? { ...setting, provider: provider.name } : [];
  });
  const [setting, other] = settings.filter(({ key }) => values[key] !== undefined);
  if (!setting) {
    const choices = settings.map(({ key, provider }) => `${formatFlag(key)} on ${provider}`).join(', ');
    throw new UsageError(`name what to purge: ${choices}. The login's default is never used for a purge`);
  }
  const { key, takes, provider } = setting;
  if (other) throw new UsageError(`use ${formatFlag(key)} or ${formatFlag(other.key)}, not both`);
  if (flags.provider !== undefined && flags.provider !== provider)
    throw new UsageError(`${formatFlag(key)} applies only to ${provider}, but --provider is ${flags.provider}`);
  const withoutScope = takes === 'target' ? flags : { ...flags, [key]: undefined };
  return { within: values[key] as string[], flags: { ...withoutScope, provider } };
}
