// A controller in a management cluster rebuilds a cluster for as long as its object exists there.
import { looksGenerated } from '../../plugin/index.ts';
import type { Plan } from './plan.ts';

export const REBUILD_REMEDY =
  'delete or pause the object that manages the cluster, such as its Cluster in the Cluster API management cluster, and then run this command again';

/**
 * Returns a warning if Cluster API may rebuild the cluster. It notices a deletion only at its next sync, which may be
 * minutes after the final scan has found nothing.
 */
export function warnOfRebuild({ cluster, removals }: Plan): string[] {
  // OpenShift's installer uses Cluster API only while it installs.
  if (looksGenerated(cluster)) return [];
  const isManaged = [...removals.keys()].some(({ role, producer }) => role === 'network' && producer === 'cluster-api');
  if (!isManaged) return [];
  return [
    'warning: Cluster API created this cluster, and will create it again within minutes unless its Cluster object in the management cluster is deleted or paused',
  ];
}
