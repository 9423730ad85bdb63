import { repair, type RepairRequest } from '../../../operations/repair.ts';
import type { Context } from '../../context.ts';
import { type OperationFlags, runJob } from '../../run-operation.ts';
import { namingFrom } from '../../targets.ts';

export interface Flags extends OperationFlags {
  clusterId?: string;
  alias?: string[];
}

export async function run(context: Context, flags: Flags): Promise<number> {
  const request: RepairRequest = namingFrom(flags);
  return runJob(context, flags, {
    operation: repair,
    request,
    consent: 'at-terminal',
    scope: { clusterId: request.cluster },
  });
}
