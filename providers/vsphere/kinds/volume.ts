import {
  type Claim,
  groupBy,
  type Idleness,
  labelsUnder,
  type Link,
  orNothing,
  type Resource,
  STAMP_KEY,
} from 'cloudreap/plugin';
import { ignoreGone, ignoreUnsupported, isGone } from '../client/faults.ts';
import { deleteDisk } from '../client/first-class-disks.ts';
import type { Disk } from '../client/inventory.ts';
import { TASK_SERVICE } from '../client/services.ts';
import type { VCenter } from '../client/vcenter.ts';
import { buildCnsCall, buildIdElement, readCreationTime, type Volume } from '../client/volumes.ts';
import { leaf } from '../client/xml.ts';
import { claimById } from '../marks/claims.ts';
import { HOLDER_DESCRIPTION, nameHolder } from '../marks/tag-holder.ts';
import { claimVolume, findSignsOfLife, mayBeVolumeIdOf, readPolicyName, VOLUME_TRAITS } from '../producers/registry.ts';
import type { Listings } from '../scan/listings.ts';
import { POLICIES } from '../scan/policies.ts';
import { buildView } from '../scan/view.ts';
import type { VsphereKind } from './shared/kind.ts';
import { VOLUME_LABELS } from './shared/labellers.ts';
import { inheritSuspicion, listMounts, type Mount, readBaseName } from './shared/mounts.ts';

export interface VolumeData {
  vcenter: VCenter;
  volume: Volume;
  /** This is set if CNS does not list the volume, so that it is visible only through a VM. */
  unlisted?: Disk;
}

function readClaims(one: Volume): Claim[] {
  const ownClaims = labelsUnder(one.labels, STAMP_KEY).map(({ label, value }) =>
    claimById(value, 'mark', `label ${label}`),
  );
  return [...claimVolume(one), ...ownClaims];
}

/** CNS can omit an attached volume for a while. The resource gets the key that it will have once CNS lists it. */
function describeUnlisted(
  { vcenter }: Listings,
  id: string,
  disk: Disk,
  mounts: readonly Mount[],
): Resource<VolumeData> {
  const name = readBaseName(disk.file);
  return {
    key: vcenter.key('volume', id),
    kind: 'volume',
    id,
    name,
    claims: [],
    inherits: inheritSuspicion(mounts, 'first-class disk that is not listed in CNS and is attached to'),
    links: [],
    needs: [...listRequiredScopes(vcenter), vcenter.scope('volumes')],
    holdsData: true,
    usage: { diskGb: Math.round(disk.capacityKb / 2 ** 20) },
    data: {
      vcenter,
      volume: { id, name, clusters: [], labels: [], capacityMb: disk.capacityKb / 1024 },
      unlisted: disk,
    },
  };
}

function describeIdleness(mounts: readonly Mount[] | undefined): Idleness | undefined {
  const serves = mounts?.map(({ vm }) => vm);
  return serves && { evidence: 'it is attached only to a VM that is not running', serves };
}

/** Only this vCenter's VMs can use its volumes, so a failed listing in another vCenter does not block them. */
function listRequiredScopes(vcenter: VCenter): string[] {
  return [vcenter.scope('inventory'), vcenter.scope('tags'), vcenter.scope('volume snapshots')];
}

/** The other CNS cluster ids that may mean this cluster. */
export function findPossibleClusterIds(cluster: string, { volumes }: Listings): string[] {
  const names = new Set([...volumes.values()].flatMap(({ clusters }) => clusters));
  return [...names].filter((name) => mayBeVolumeIdOf(name, cluster));
}

export const volume: VsphereKind<VolumeData> = {
  name: 'volume',
  service: TASK_SERVICE,
  describe(listings) {
    const { vcenter, volumes, entities, all, detached } = listings;
    const mounts = listMounts(listings);
    const attached = groupBy(mounts, ({ disk }) => disk.volumeId ?? '');
    const disks = new Map([...detached, ...mounts.map(({ disk }) => disk)].map((disk) => [disk.volumeId, disk]));
    const unlisted = [...disks].flatMap(([id, disk]) =>
      id && !volumes.has(id) ? describeUnlisted(listings, id, disk, attached.get(id) ?? []) : [],
    );
    const policyIds = new Map(all(POLICIES).map(({ name, id }) => [readPolicyName(name)?.cluster, id]));
    const signsOfLife = findSignsOfLife(buildView(listings));
    const link = (relation: Link['relation'], id: string | undefined): Link[] =>
      id ? [{ relation, to: vcenter.key('storage-policy', id) }] : [];
    const listed = [...volumes.values()].map(
      (one): Resource<VolumeData> => ({
        key: vcenter.key('volume', one.id),
        kind: 'volume',
        id: one.id,
        name: one.name,
        claims: readClaims(one),
        inherits: inheritSuspicion(attached.get(one.id) ?? [], 'volume that has no cluster id and is attached to'),
        links: [
          ...link('uses', one.policyId),
          ...one.clusters.flatMap((cluster) => link('precedes', policyIds.get(cluster))),
        ],
        labels: one.labels,
        tagHazard: VOLUME_TRAITS.tagHazard,
        signOfLife: signsOfLife.get(one.id),
        needs: listRequiredScopes(vcenter),
        holdsData: true,
        // Pods mount a file volume over the network, so it is never attached.
        idle:
          entities.size && !attached.has(one.id) && !(one.isFileVolume && one.pod)
            ? 'it is not attached to a VM'
            : undefined,
        idleUnlessUsed: describeIdleness(attached.get(one.id)),
        producer: VOLUME_TRAITS.producer,
        usage: { diskGb: Math.round(one.capacityMb / 1024) },
        purpose: { type: 'data', names: one.volumeNames, inUse: attached.has(one.id) ? 'is attached' : undefined },
        data: { vcenter, volume: one },
      }),
    );
    return [...listed, ...unlisted];
  },
  actions: {
    // Attachments are not re-read, because CNS itself refuses to delete a volume that was attached after the scan.
    async reread({ key, id, data: { vcenter, volume: seen, unlisted } }) {
      const read = vcenter.rereadVolume(id);
      const fresh = unlisted ? ((await ignoreUnsupported(read)) ?? seen) : await read;
      return fresh ? [{ key, claims: readClaims(fresh), labels: fresh.labels, links: [] }] : [];
    },
    reportsIdle: true,
    labeller: VOLUME_LABELS,
    createTagHolder: ({ data: { vcenter } }, cluster, { signal }) =>
      vcenter.tags.createCategory(nameHolder(cluster), HOLDER_DESCRIPTION, signal),
    async inspect({ id, data: { vcenter } }, signal) {
      // "Not found" is ignored here, because the re-read that follows decides whether the volume still exists.
      const read = readCreationTime(vcenter.tasks, id, signal).catch(orNothing(isGone));
      return { changedAt: await ignoreUnsupported(read) };
    },
    async remove({ id, data: { vcenter, unlisted } }, { signal }) {
      const args = [buildIdElement('volumeIds', id), leaf('deleteDisk', true)];
      const throughCns = (): Promise<'gone'> =>
        ignoreGone(vcenter.tasks.run(buildCnsCall('CnsDeleteVolume', args, signal)));
      if (!unlisted) return throughCns();
      // CNS may know a disk that it does not list, so it is asked first. Its "not found" does not prove that the disk
      // was deleted, so the disk is then deleted directly.
      await ignoreUnsupported(throughCns());
      return ignoreGone(deleteDisk(vcenter, unlisted, signal));
    },
  },
};
