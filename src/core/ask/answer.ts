// What a cluster's own Kubernetes API says before its teardown.

/** A PersistentVolume, a VolumeSnapshotContent, a Velero Backup, a Service or an Ingress. */
export interface Referrer {
  type: 'volume' | 'snapshot' | 'backup' | 'service';
  /** Its kind and name, such as `Service shop/front`. */
  object: string;
  /** In lower case, what identifies a resource beyond doubt: a volume's handle, a load balancer's id, the object's uid. */
  ids: string[];
  /** In lower case, a Service's addresses, or every word in a volume's source or a snapshot's handle. */
  words: string[];
  /** Its volume, snapshot or address is meant to outlive it. */
  retains: boolean;
  /** A controller of this cluster created the volume or snapshot for it. */
  isProvisioned?: boolean;
  /** Its API server was proved to be the cluster's. Without that it can keep a resource, and never cause a deletion. */
  isProved?: boolean;
}

/** What a saved plan stores, so that `apply` knows it after the API server is gone. */
export interface SavedAnswer {
  referrers: Referrer[];
  /** Whether the cluster has listed all of these objects at least once. */
  isComplete: boolean;
}

export interface Answer extends SavedAnswer {
  /**
   * What kind of kubeconfig was, or may have been, the cluster's.
   * - `found`: cloudreap came across it. If it does not answer, the teardown goes on.
   * - `listed`: a person gave it among others, or in a config.
   * - `sole`: a person gave it, and no other, for this one cluster.
   */
  origin: 'found' | 'listed' | 'sole';
  /** Why the answer is not complete. */
  failure?: string;
}

/**
 * Takes in a later reading. An object that retained something still counts after it is gone, since deleting a
 * PersistentVolume with the policy `Retain` does not give up its volume.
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
  return answer && !answer.isComplete ? `reclaim policies are unknown: ${answer.failure}` : undefined;
}
