import { type Claim, copyWith, type ScanLog, type ScanRequest } from 'cloudreap/plugin';
import { ignoreUnsupported } from '../client/faults.ts';
import { filterExistingDisks } from '../client/first-class-disks.ts';
import { type Disk, type Entity, type PendingVm, readInventory } from '../client/inventory.ts';
import { GROUP_SERVICE } from '../client/services.ts';
import type { Tag, Tagging } from '../client/tags.ts';
import type { VCenter } from '../client/vcenter.ts';
import { readVolumes, type Volume } from '../client/volumes.ts';
import { claimByTags, readTagCluster } from '../marks/claims.ts';
import type { VmSelection } from '../marks/vm-selection.ts';
import { claimVmByName } from '../producers/registry.ts';

/** A listing that only some kinds need. If a vCenter lacks the call, the listing is empty. */
export interface Listing<Item> {
  service: string;
  /** The name under which a failure is reported, followed by the vCenter's name. */
  scope: string;
  read(vcenter: VCenter, signal: AbortSignal): Promise<Item[]>;
}

/** What one scan read in one vCenter. Each kind turns its part into resources. */
export interface Listings {
  vcenter: VCenter;
  entities: ReadonlyMap<string, Entity>;
  pendingVms: PendingVm[];
  /** The host clusters whose groups and rules were read. */
  hostClusters: Entity[];
  /** The ids that have an installer's tag here. */
  taggedIds: ReadonlySet<string>;
  /** This is undefined if the tags were skipped or could not be read. */
  tagging?: Tagging;
  volumes: ReadonlyMap<string, Volume>;
  /** The disks in `VCenter.detached`, except those that are confirmed to have been deleted. */
  detached: Disk[];
  /** Returns the items of a kind's own listing. It is empty if that listing failed. */
  all<Item>(listing: Listing<Item>): Item[];
  selection?: VmSelection;
  isPurge: boolean;
}

export async function readListings(
  vcenter: VCenter,
  lists: readonly Listing<unknown>[],
  log: ScanLog,
  scan: ScanRequest,
  selection?: VmSelection,
): Promise<Listings> {
  const { signal, skip } = scan;
  const { soap } = vcenter;
  // One login serves every read, so that a vCenter that is down is asked only once.
  const login = soap.session.get(signal);
  login.catch(() => {});
  const read = <Value>(service: string, what: string, run: () => Promise<Value>): Promise<Value | undefined> =>
    log.read(service, vcenter.scope(what), () => login.then(run));
  for (const part of ['new VMs', 'groups and rules']) log.declare(vcenter.scope(part));
  const dueForDeletion = [...vcenter.detached.values()].filter(({ goes, volumeId }) => goes && volumeId);
  const [tree, tagging, volumes, own, survivors] = await Promise.all([
    read('inventory', 'inventory', () => readInventory(soap, signal)),
    read('tags', 'tags', () => vcenter.tags.readAll(signal)),
    read('volumes', 'volumes', () => ignoreUnsupported(readVolumes(soap, signal))),
    Promise.all(lists.map((one) => read(one.service, one.scope, () => ignoreUnsupported(one.read(vcenter, signal))))),
    dueForDeletion.length
      ? read('inventory', 'volumes', () => filterExistingDisks(soap, dueForDeletion, signal))
      : undefined,
  ]);
  const [fault, ...more] = tree?.faults.values() ?? [];
  if (fault) {
    const message = fault.message + (more.length ? ` (and ${more.length} more)` : '');
    log.addGap({ service: 'inventory', scope: vcenter.scope('inventory'), message });
  }
  const listed = new Map(volumes?.map((volume) => [volume.id, volume]));
  for (const { file, volumeId = '' } of vcenter.detached.values())
    if (listed.has(volumeId)) vcenter.detached.delete(file);
  const entities = tree?.entities ?? new Map<string, Entity>();
  const hostClusters = skip.has(GROUP_SERVICE) ? [] : [...entities.values()].filter((one) => one.drs ?? one.drsFault);
  for (const { name, drsFault } of hostClusters) {
    const scope = vcenter.scope('groups and rules');
    if (drsFault) log.addGap({ service: GROUP_SERVICE, scope, message: `host cluster ${name}: ${drsFault.message}` });
  }
  return {
    vcenter,
    entities,
    pendingVms: tree?.pendingVms ?? [],
    hostClusters,
    taggedIds: new Set(tagging?.tags.flatMap((tag) => readTagCluster(tag) ?? [])),
    tagging,
    volumes: listed,
    detached: [...vcenter.detached.values()].filter(
      (disk) => !dueForDeletion.includes(disk) || survivors?.includes(disk),
    ),
    all: <Item>(listing: Listing<Item>) => (own[lists.indexOf(listing)] ?? []) as Item[],
    selection,
    isPurge: scan.purge !== undefined,
  };
}

export function listTags({ tagging }: Listings, { ref }: Entity): Tag[] {
  return tagging?.byObject.get(ref.id) ?? [];
}

export function readVmClaims(found: Listings, vm: Entity): Claim[] {
  const tags = listTags(found, vm);
  const names = (vm.machine ? claimVmByName(vm.name, vm.machine) : []).map((claim) =>
    found.taggedIds.has(claim.cluster) ? copyWith(claim, { onlyIfKnown: false }) : claim,
  );
  const own = [...claimByTags(tags), ...names];
  return found.selection?.claimVm(vm, tags, found.entities, own) ?? own;
}
