// Finds the resources that a cluster asks to retain. Keeping is the safe choice, so even a loose match counts.
import type { Resource } from '../../plugin/index.ts';
import { formatName } from '../inventory.ts';
import type { Ownership } from '../ownership/ownership.ts';
import type { Referrer } from './answer.ts';
import {
  findTagHolder,
  isRetainable,
  isServiceAddress,
  RETAINED_LIST_KEY,
  readRetainedList,
  toListEntry,
} from './records.ts';

const RETAINING_SETTINGS: Readonly<Record<Referrer['type'], string>> = {
  volume: 'the reclaim policy Retain',
  snapshot: 'the deletion policy Retain',
  backup: 'CSI snapshots, and this may be one of them: no VolumeSnapshotContent refers to it',
  service: 'the keep-floatingip annotation',
};

/**
 * Maps the key of each retained resource to the reason. It considers only what the teardown could delete or would tag
 * anyway: the cluster's own resources, its suspects, and the keys in `referred`. Other resources are left untouched.
 */
export function findRetained(
  ownership: Ownership,
  cluster: string,
  referrers: readonly Referrer[],
  referred: Iterable<string>,
  canLabel: (resource: Resource) => boolean,
): Map<string, string> {
  const members = ownership.listMembers(cluster);
  const listed = new Set(members.filter(({ last }) => last).flatMap(readRetainedList));
  const byWord = new Map<string, Referrer>();
  for (const referrer of referrers.filter(({ retains }) => retains)) {
    const { type, object, ids, words } = referrer;
    for (const word of [object.toLowerCase(), ...ids, ...words]) byWord.set(`${type} ${word}`, referrer);
  }
  const retained = new Map<string, string>();
  if (!byWord.size && !listed.size) return retained;

  const suspects = ownership.listSuspects(cluster).filter((suspect) => !ownership.getAttribution(suspect));
  const taken = [...referred].flatMap((key) => ownership.inventory.get(key) ?? []);
  const candidates = new Set([...members, ...suspects, ...taken]);
  const findBackup = createBackupFinder(referrers);
  for (const resource of candidates) {
    if (!isRetainable(resource) || resource.host !== undefined) continue;
    const matches = listWords(resource).flatMap((word) => byWord.get(word.toLowerCase()) ?? []);
    const referrer = matches[0] ?? findBackup(resource);
    if (referrer) retained.set(resource.key, describeRetention(referrer));
    else if (listed.has(toListEntry(resource)))
      retained.set(resource.key, `was retained by an earlier run, which recorded that in the tag ${RETAINED_LIST_KEY}`);
  }
  // A retained snapshot that cannot be tagged is protected by retaining its volume.
  for (const resource of candidates) {
    const reason = retained.get(resource.key);
    const holder = reason === undefined ? resource : findTagHolder(ownership.inventory, resource, canLabel);
    if (holder !== resource && candidates.has(holder) && !retained.has(holder.key))
      retained.set(holder.key, `contains ${formatName(resource)}, which ${reason}`);
  }
  return retained;
}

/**
 * Velero removes the VolumeSnapshotContent of a finished backup and leaves its snapshot, which has no tag of Velero's.
 * Kubernetes itself deletes a snapshot before its object unless it is retained, so few others lack an object.
 * See `DeleteReadyVolumeSnapshot` in https://github.com/vmware-tanzu/velero/blob/main/pkg/util/csi/volume_snapshot.go
 */
function createBackupFinder(referrers: readonly Referrer[]): (resource: Resource) => Referrer | undefined {
  const backup = referrers.find(({ type }) => type === 'backup');
  const recorded = new Set(referrers.flatMap(({ type, ids }) => (type === 'snapshot' ? ids : [])));
  return ({ id, purpose }) => (purpose?.type === 'copy' && !recorded.has(id.toLowerCase()) ? backup : undefined);
}

function listWords(resource: Resource): string[] {
  const { id, name, handles = [], purpose: { names = [], objects = [] } = {} } = resource;
  // The address of a Service that has become internal is unbound, and then only its description names the Service.
  if (isServiceAddress(resource)) return [name, ...names, ...objects].map((word) => `service ${word}`);
  // A snapshot's handle may also contain its volume's id or, for an Azure share, its storage account. So a snapshot is
  // matched only by its own id and name.
  const asSnapshot = resource.purpose?.type === 'copy' ? [id, name] : handles;
  return [
    ...[id, ...handles, ...names].map((word) => `volume ${word}`),
    ...asSnapshot.map((word) => `snapshot ${word}`),
  ];
}

function describeRetention({ type, object }: Referrer): string {
  return `is retained because ${object} has ${RETAINING_SETTINGS[type]}`;
}
