// The tags that record a cluster's answer in the cloud, for the runs that come after its API server is gone.
import { KEEP_KEY, type Resource, STAMP_KEY } from '../../plugin/index.ts';
import { digest } from '../digest.ts';
import type { InventoryIndex } from '../inventory.ts';
import { listLabelValues, MARK_KEY_SEPARATOR } from '../keep.ts';
import { getNameKind } from '../names/claims.ts';

/** The value of the keep tag on a resource that the cluster asked to retain. */
export const RETAINED = 'retained';
/**
 * A tag on the resource that is deleted last. It lists the retained resources whose keep tag a controller may erase.
 */
export const RETAINED_LIST_KEY = 'cloudreap-retained';
/**
 * A tag that is written next to cloudreap's ownership tag. It records the controller name that the answer showed to be
 * the cluster's. Its value is a digest, because a name can be too long for a tag.
 */
export const CONTROLLER_KEY = 'cloudreap-controller';

export function hasRetainedTag({ labels }: Resource): boolean {
  return listLabelValues(labels, KEEP_KEY).includes(RETAINED);
}

/** Whether the resource has the ownership tag that cloudreap writes for this cluster. */
export function isStamped({ labels }: Resource, cluster: string): boolean {
  return listLabelValues(labels, STAMP_KEY).includes(cluster);
}

export function isServiceAddress({ purpose, usage }: Resource): boolean {
  return purpose?.type === 'service' && Boolean(usage?.floatingIps);
}

/** Whether a PersistentVolume, a VolumeSnapshotContent or a Service could ask to retain this resource. */
export function isRetainable(resource: Resource): boolean {
  return Boolean(resource.holdsData) || isServiceAddress(resource);
}

/**
 * Finds the resource whose tags record the answer for this one, which is usually the resource itself. Some snapshots
 * cannot be tagged, as on vSphere. They cannot exist without their volume, so the volume's tags are used instead.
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

/** Lists the cluster names that controllers have written on the resource. */
export function listControllerNames({ claims }: Resource): string[] {
  const marks = claims.filter((claim) => claim.strength === 'mark' && getNameKind(claim) === 'controller');
  return [...new Set(marks.map(({ cluster }) => cluster))];
}

export function isRecordedController(resource: Resource, name: string): boolean {
  return listLabelValues(resource.labels, CONTROLLER_KEY).includes(digest(name));
}

/** A tag has little room, so the retained list holds digests. At worst, a collision keeps one resource too many. */
export function toListEntry({ id }: Resource): string {
  return digest(id);
}
