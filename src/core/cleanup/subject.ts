// A cleanup deletes what a cluster's own controllers and CSI drivers left, after Cluster API has deleted its machines.
// This file describes what is known about that cluster from outside the cloud.
import type { Resource } from '../../plugin/index.ts';
import type { Referrer } from '../ask/answer.ts';
import type { KeepPolicy } from '../keep.ts';

/** What a cluster's Kubernetes API last said. */
export interface RecordedCluster {
  /** How messages name the cluster. */
  label: string;
  referrers: readonly Referrer[];
  /** The provider ids of its Nodes. */
  nodes: readonly string[];
}

export interface CleanupSubject extends RecordedCluster, Pick<KeepPolicy, 'keep'> {
  /** The id under which the infrastructure provider tags the cluster's resources. */
  cluster: string;
  /** The cluster names that its Service and Ingress controllers use, or probably use. */
  aliases: readonly string[];
  /** The cluster names that its CSI drivers use. They never cause a deletion, and only show what to report. */
  volumeNames: readonly string[];
  /** The names that other clusters use too, so that they prove nothing by themselves. */
  sharedNames: ReadonlySet<string>;
  /** The other clusters of the management cluster. */
  others: readonly RecordedCluster[];
  /** The cluster went unread before its deletion, so a recorded policy may have been changed to `Retain`. */
  isOutdated?: boolean;
  /** If all data is to be retained, the reason why. It follows the word "it". */
  retainsData?: string;
  /** Names the other cluster whose CSI driver seems to have created the volume, whatever this one's objects say. */
  findOtherCreator?(resource: Resource): string | undefined;
  /** Whether the machine says nothing about the cluster being alive, as a bastion does not. */
  ignoresMachine?(machine: Resource): boolean;
}
