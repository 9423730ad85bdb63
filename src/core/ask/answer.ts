// Before a teardown, cloudreap asks the cluster's own Kubernetes API which cloud resources it refers to, and which of
// them it wants to retain. The files in this folder call the result the cluster's "answer".

/**
 * A Kubernetes object that refers to a cloud resource: a PersistentVolume, a VolumeSnapshotContent, a Velero Backup, a
 * Service or an Ingress.
 */
export interface Referrer {
  type: 'volume' | 'snapshot' | 'backup' | 'service';
  /** Its kind and name, such as `Service shop/front`. */
  object: string;
  /** Exact identifiers, in lower case, such as a volume's handle, a load balancer's id or the object's uid. */
  ids: string[];
  /**
   * Looser matches, in lower case: a Service's addresses, or every word in a volume's source or a snapshot's handle.
   */
  words: string[];
  /** The object's volume, snapshot or address is meant to outlive the object. */
  retains: boolean;
  /** A controller of this cluster created the object's volume or snapshot, as opposed to importing it. */
  isProvisioned?: boolean;
  /**
   * The object comes from an API server that was proved to be the cluster's. Without that proof, the object can keep a
   * resource but can never cause a deletion.
   */
  isProved?: boolean;
}

/** The part of an answer that a saved plan stores, so that `apply` still has it after the API server is deleted. */
export interface SavedAnswer {
  referrers: Referrer[];
  /** Whether the cluster has listed all of these objects at least once. */
  isComplete: boolean;
}

export interface Answer extends SavedAnswer {
  /**
   * Where the kubeconfig that is, or may be, the cluster's came from.
   * - `found`: cloudreap found it by itself. If its API server does not answer, the teardown continues.
   * - `listed`: the user gave it among others, or in a config.
   * - `sole`: the user gave it, and no other, for this one cluster.
   */
  origin: 'found' | 'listed' | 'sole';
  /** Why the answer is not complete. */
  failure?: string;
}

/**
 * Merges a later answer into an earlier one. An object that retained a resource still counts after the object is
 * deleted, because deleting a PersistentVolume with the policy `Retain` does not give up its volume.
 */
export function mergeAnswers(earlier: SavedAnswer | undefined, later: SavedAnswer): SavedAnswer {
  const listed = new Set(later.referrers.map(({ object }) => object));
  const remembered = (earlier?.referrers ?? []).filter(
    ({ object, retains }) => !listed.has(object) && (retains || !later.isComplete),
  );
  return {
    referrers: [...later.referrers, ...remembered],
    isComplete: later.isComplete || (earlier?.isComplete ?? false),
  };
}

export function describeUnknownPolicies(answer: Answer | undefined): string | undefined {
  return answer && !answer.isComplete
    ? `the reclaim policies of the cluster's volumes are unknown: ${answer.failure}`
    : undefined;
}
