import {
  type ConnectRequest,
  type Inventory,
  quoteArgument,
  type Resource,
  ScanLog,
  type ScanRequest,
} from 'cloudreap/plugin';
import type { VCenter } from '../client/vcenter.ts';
import { describeLooseDisks, findSharedDiskLinks } from '../kinds/disk-attachment.ts';
import { describeInfrastructure } from '../kinds/folder.ts';
import * as all from '../kinds/index.ts';
import type { VsphereKind } from '../kinds/shared/kind.ts';
import { linkTagCopies } from '../kinds/tag.ts';
import { findPossibleClusterIds } from '../kinds/volume.ts';
import type { VmSelection } from '../marks/vm-selection.ts';
import type { CloneWatch } from './clones.ts';
import type { CreationTimes } from './creation-times.ts';
import { type Listings, readListings } from './listings.ts';

export const kinds: readonly VsphereKind[] = Object.values(all);

/**
 * These kinds show that an installer created the cluster. The tag, its category and the policy do not, because the
 * storage operator creates them in user-provisioned clusters too. A `vm` without the machine role is an image whose
 * import was interrupted.
 */
const INSTALLER_KINDS = ['template', 'vm', 'folder', 'vm-group', 'drs-rule'];

/** The logged-in vCenters, and what the command says about its cluster. */
export interface Cloud extends Pick<ConnectRequest, 'userClaims'> {
  vcenters: readonly VCenter[];
  clusterId?: string;
  selection?: VmSelection;
  clones: CloneWatch;
  creationTimes: CreationTimes;
}

export async function scan(
  { vcenters, clusterId, selection, clones, creationTimes, userClaims }: Cloud,
  request: ScanRequest,
): Promise<Inventory> {
  const lists = kinds.flatMap((kind) => kind.lists ?? []);
  const { log, perVCenter } = await clones.readWhenSettled(request, async () => {
    const log = new ScanLog(request);
    return {
      log,
      perVCenter: await Promise.all(vcenters.map((vcenter) => readListings(vcenter, lists, log, request, selection))),
    };
  });
  for (const name of clusterId === undefined
    ? []
    : perVCenter.flatMap((found) => findPossibleClusterIds(clusterId, found))) {
    log.warn(
      `volumes with the CNS cluster id ${name} are kept, because they may belong to this cluster or to a running one. ` +
        `To list them, run cloudreap audit --cluster-id ${quoteArgument(name)}`,
    );
  }
  const resources = perVCenter.flatMap(describe);
  linkTagCopies(resources);
  if (request.needsAges) {
    const isPurged = createPurgeCheck(resources, request);
    const isWanted = (vm: Resource): boolean => (request.purge ? isPurged(vm) : Boolean(userClaims?.(vm).length));
    await creationTimes.correct(resources, isWanted, log, request.signal);
  }
  // A cluster can span vCenters, so machines that could not be listed in one may need the volumes in another.
  const machineScopes = vcenters.flatMap((vcenter) => [vcenter.scope('inventory'), vcenter.scope('tags')]);
  return { ...log.inventory(resources, machineScopes), installerKinds: INSTALLER_KINDS };
}

function createPurgeCheck(resources: readonly Resource[], { purge }: ScanRequest): (resource: Resource) => boolean {
  const byKey = new Map(resources.map((resource) => [resource.key, resource]));
  return function isPurged({ locatedIn = '' }): boolean {
    const folder = byKey.get(locatedIn);
    return folder !== undefined && (purge?.covers(folder.location ?? '') || isPurged(folder));
  };
}

function describe(found: Listings): Resource[] {
  const resources = kinds.flatMap((kind) => kind.describe(found));
  const diskLinks = findSharedDiskLinks(found);
  for (const { key, links } of resources) links.push(...(diskLinks.get(key) ?? []));
  return [...resources, ...describeLooseDisks(found), ...describeInfrastructure(found)];
}
