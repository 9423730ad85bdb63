// The tags that record a cluster's answer in the cloud, for the runs that come after its API server is gone.
import { KEEP_KEY, type Resource, STAMP_KEY } from '../../plugin/index.ts';
import { digest } from '../digest.ts';
import type { InventoryIndex } from '../inventory.ts';
import { listLabelValues, MARK_KEY_SEPARATOR } from '../keep.ts';
import { getNameKind } from '../names/claims.ts';

/** The value of the keep tag on what the cluster asked to retain. */
export const RETAINED = 'retained';
/** On the resource that is deleted last, it lists the retained resources whose own tag a controller may erase. */
export const RETAINED_LIST_KEY = 'cloudreap-retained';
/**
 * Beside an ownership tag, it holds the controller's name that the answer showed to be the cluster's. It is a digest,
 * since a name can be too long for a tag.
 */
export const CONTROLLER_KEY = 'cloudreap-controller';

export function hasRetainedTag({ labels }: Resource): boolean {
  return listLabelValues(labels, KEEP_KEY).includes(RETAINED);
}

export function isStamped({ labels }: Resource, cluster: string): boolean {
  return listLabelValues(labels, STAMP_KEY).includes(cluster);
}

export function isServiceAddress({ purpose, usage }: Resource): boolean {
  return purpose?.type === 'service' && Boolean(usage?.floatingIps);
}

/** Whether a PersistentVolume, a VolumeSnapshotContent or a Service could ask for it to be kept. */
export function isRetainable(resource: Resource): boolean {
  return Boolean(resource.holdsData) || isServiceAddress(resource);
}

/**
 * The resource whose tags record the answer for this one. Some snapshots take no tags, as on vSphere. They cannot
 * exist without their volume, so its tags stand for them.
 */
export function findTagHolder(
  inventory: InventoryIndex,
  resource: Resource,
  canLabel: (resource: Resource) => boolean,
): Resource {
  const original = resource.purpose?.copyOf;
  return (original === undefined || canLabel(resource) ? undefined : inventory.get(original)) ?? resource;
}

export function readRetainedList({ labels }: Resource): string[] {
  return listLabelValues(labels, RETAINED_LIST_KEY).flatMap((value) => value.split(MARK_KEY_SEPARATOR));
}

/** The names that controllers have written on it. */
export function listControllerNames({ claims }: Resource): string[] {
  const marks = claims.filter((claim) => claim.strength === 'mark' && getNameKind(claim) === 'controller');
  return [...new Set(marks.map(({ cluster }) => cluster))];
}

export function isRecordedController(resource: Resource, name: string): boolean {
  return listLabelValues(resource.labels, CONTROLLER_KEY).includes(digest(name));
}

/** A tag has little room, so the list holds digests. A collision keeps a resource too many. */
export function toListEntry({ id }: Resource): string {
  return digest(id);
}
