import { repair, type RepairRequest } from '../../../operations/repair.ts';
import { chooseClusterId } from '../../cluster-arguments.ts';
import type { Context } from '../../context.ts';
import { type OperationFlags, runJob } from '../../run-operation.ts';
import { readNamingFlags } from '../../targets.ts';

export interface Flags extends OperationFlags {
  clusterId?: string;
  alias?: string[];
}

export async function run(context: Context, flags: Flags, args: string[]): Promise<number> {
  const clusterId = chooseClusterId(context, args, flags.clusterId);
  const request: RepairRequest = readNamingFlags({ ...flags, clusterId });
  return runJob(context, flags, {
    operation: repair,
    request,
    consent: 'at-terminal',
    scope: { clusterId: request.cluster },
  });
}
