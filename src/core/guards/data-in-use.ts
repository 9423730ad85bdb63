// Stops a teardown from deleting data that another cluster's Kubernetes objects refer to.
import type { Resource } from '../../plugin/index.ts';
import { isStamped } from '../ask/records.ts';
import { formatName } from '../inventory.ts';
import type { Ownership } from '../ownership/ownership.ts';
import type { Cause } from '../plan/blocks.ts';
import type { DataUse } from '../prune/data-in-use.ts';

/** What was read from all the kubeconfigs that a command knows. */
export interface DataInUse {
  /** The objects that refer to each data resource, by the resource's key. */
  uses: ReadonlyMap<string, readonly DataUse[]>;
  /** The kubeconfigs that could not be read, with the cluster that each has been proved to be, if any. */
  unread: readonly { source: string; cluster?: string; message: string }[];
}

/** Returns the reason why each of the cluster's data resources must be kept, if it must, by the resource's key. */
export function blockDataInUse(
  ownership: Ownership,
  cluster: string,
  inUse: DataInUse | undefined,
): Map<string, Cause> {
  const causes = new Map<string, Cause>();
  if (!inUse) return causes;
  const others = inUse.unread.filter((one) => one.cluster !== cluster);
  const unread = others.find((one) => one.cluster !== undefined) ?? others[0];
  // A teardown deletes the cluster's own API server, so on a rerun an unreachable kubeconfig may simply be this
  // cluster's. If cloudreap has written its ownership tag on the data, an earlier run has already read every
  // kubeconfig. Some snapshots cannot be tagged, so the tag on their volume counts too.
  const mayBeOwnAndAlreadyRead = (kubeconfig: DataInUse['unread'][number], resource: Resource): boolean =>
    kubeconfig.cluster === undefined &&
    [resource, ownership.inventory.get(resource.purpose?.copyOf ?? '')].some((one) => one && isStamped(one, cluster));
  for (const resource of ownership.listMembers(cluster).filter(({ holdsData }) => holdsData)) {
    const use = inUse.uses.get(resource.key)?.find((one) => one.cluster !== cluster);
    if (use) {
      const reason = `${formatName(resource)} is used by another cluster: ${use.reason}`;
      causes.set(resource.key, {
        state: 'blocked',
        reason,
        remedy: 'delete that Kubernetes object, or add a cloudreap-keep tag to the resource to keep it',
        resource,
      });
    } else if (unread && !mayBeOwnAndAlreadyRead(unread, resource)) {
      causes.set(resource.key, describeUnreadKubeconfig(unread));
    }
  }
  return causes;
}

export function describeUnreadKubeconfig({ source, message }: DataInUse['unread'][number]): Cause {
  return {
    state: 'held',
    reason: `another cluster may use this data, and cloudreap could not read ${source} to check: ${message}`,
    remedy: "run again when that cluster's API server answers, or leave out its kubeconfig",
    isGap: true,
  };
}
