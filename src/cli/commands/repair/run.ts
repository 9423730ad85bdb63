import { repair, type RepairRequest } from '../../../operations/repair.ts';
import type { Context } from '../../context.ts';
import { type OperationFlags, runJob } from '../../run-operation.ts';
import { readNamingFlags } from '../../targets.ts';

export interface Flags extends OperationFlags {
  clusterId?: string;
  alias?: string[];
}

export async function run(context: Context, flags: Flags): Promise<number> {
  const request: RepairRequest = readNamingFlags(flags);
  return runJob(context, flags, {
    operation: repair,
    request,
    consent: 'at-terminal',
    scope: { clusterId: request.cluster },
  });
}
