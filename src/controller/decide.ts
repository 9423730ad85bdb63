// Decides, from the objects alone, what the controller may do about one cluster.
import { OPENSHIFT_NAMESPACE } from '../kubernetes/cluster-api.ts';
import {
  ALLOW_EXTERNAL,
  DELETE_FOR_MOVE,
  FINALIZER,
  GIVE_UP,
  MANAGED_BY,
  JANITOR_VOLUMES_POLICY,
  MODE_LABEL,
  PAUSED,
} from './names.ts';
import { type AnyObject, isDeleting, type Subject } from './objects.ts';

export type Mode = 'live' | 'shadow';

export type Decision =
  /** Removes the finalizers, if there are any, and deletes nothing. */
  | { action: 'release'; reason: string; message: string; isWarning?: boolean }
  /** Changes nothing, and leaves the finalizers as they are. */
  | { action: 'wait'; reason: string; message: string }
  /** `follow` keeps the finalizer and the record up to date. `clean` also needs the checks in `findRemainingObject`. */
  | { action: 'follow' | 'clean'; mode: Mode };

export function hasFinalizer({ metadata }: AnyObject, finalizer = FINALIZER): boolean {
  return metadata.finalizers.includes(finalizer);
}

/** Reads an annotation from the infrastructure cluster or, failing that, from its Cluster. */
export function readAnnotation({ infra, cluster }: Subject, key: string): string | undefined {
  return infra.metadata.annotations[key] ?? cluster?.metadata.annotations[key];
}

/** If the Cluster and its infrastructure cluster disagree, the volumes are kept. */
export function retainsVolumes({ infra, cluster }: Subject): boolean {
  return [infra, cluster].some((one) => (one?.metadata.annotations[JANITOR_VOLUMES_POLICY] ?? 'delete') !== 'delete');
}

/** The Cluster's label outranks its namespace's, so that one cluster can be left out with any other value. */
export function readModeLabel({ cluster, namespace }: Subject): string | undefined {
  return cluster?.metadata.labels[MODE_LABEL] ?? namespace?.metadata.labels[MODE_LABEL];
}

export function decide(subject: Subject): Decision {
  const { infra, cluster } = subject;
  const has = (key: string): boolean => readAnnotation(subject, key) !== undefined;
  const isSet = (key: string): boolean =>
    [infra, cluster].some((object) => object?.metadata.annotations[key]?.toLowerCase() === 'true');
  const release = (reason: string, message: string, isWarning = false): Decision => ({
    action: 'release',
    reason,
    message,
    isWarning,
  });
  const wait = (reason: string, message: string): Decision => ({ action: 'wait', reason, message });

  if (isSet(GIVE_UP)) return release('GaveUp', `the annotation ${GIVE_UP} is set`, true);
  if (infra.metadata.namespace === OPENSHIFT_NAMESPACE)
    return release('NotChosen', "it is OpenShift's own cluster, which outlives these objects");
  // A move deletes the objects while the machines keep running. It removes every finalizer by itself.
  if (has(DELETE_FOR_MOVE)) return wait('Moving', 'the cluster is being moved to another management cluster');
  if (cluster?.spec.paused || has(PAUSED)) return wait('Paused', 'the cluster is paused');
  if (has(MANAGED_BY) && !isSet(ALLOW_EXTERNAL))
    return release('NotChosen', `its infrastructure is managed from outside, as the annotation ${MANAGED_BY} says`);
  if (!cluster) {
    // An object that is absent proves nothing: a move or a forced delete looks just the same.
    return isDeleting(infra)
      ? release('ClusterMissing', 'its Cluster no longer exists, so nothing shows that the cluster was deleted', true)
      : wait('ClusterMissing', 'no Cluster refers to it');
  }
  const mode = readModeLabel(subject);
  if (mode !== 'live' && mode !== 'shadow')
    return release('NotChosen', `the label ${MODE_LABEL} is neither live nor shadow`);
  return { action: isDeleting(infra) && isDeleting(cluster) ? 'clean' : 'follow', mode };
}
