import type { AzureCloud } from '../../../simulators/azure/cloud.ts';
import type { Stored } from '../../../simulators/azure/store.ts';
import type { Removal, RemovalWatcher } from '../harness/removals.ts';

/** `redis` is a cache, and `servers` are those of Azure SQL. */
export function classify({ noun, body }: Stored): Removal['type'] {
  if (noun === 'virtualmachines') return 'machine';
  return /^(disks|snapshots|storageaccounts|redis|servers)$/.test(noun) && !body.properties?.osType ? 'data' : 'other';
}

export function watchRemovals(cloud: AzureCloud): RemovalWatcher {
  return {
    listRemovals({ method, url }) {
      const target = method === 'DELETE' ? cloud.get(decodeURIComponent(url.pathname)) : undefined;
      // One request deletes a resource group with all that is in it.
      const removed = target ? [target, ...cloud.store.listDescendants(target.key)] : [];
      return removed.map((stored) => ({ key: stored.key, type: classify(stored) }));
    },
    listMachines() {
      cloud.jobs.settle();
      return [...cloud.store.all()].filter((stored) => classify(stored) === 'machine').map(({ key }) => key);
    },
  };
}
