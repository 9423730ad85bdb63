import { plainId } from '../core/names/cluster-id.ts';
import type { Naming } from '../core/names/names.ts';
import { checkRequest } from '../engine/plan.ts';
import { UsageError } from '../plugin/index.ts';

/** For commands that may name a cluster, and need not. */
export function namingFrom({ clusterId: cluster, alias: aliases }: { clusterId?: string; alias?: string[] }): Naming {
  if (cluster !== undefined) checkRequest({ cluster, aliases });
  else if (aliases) throw new UsageError('--alias is another name for one cluster; pass --cluster-id too');
  return { cluster: cluster && plainId(cluster), aliases };
}
