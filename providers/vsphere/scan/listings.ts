import type { Claim, ScanLog, ScanRequest } from '../../../src/plugin/index.ts';
import { unlessUnsupported } from '../client/faults.ts';
import { stillExisting } from '../client/first-class-disks.ts';
import { type Disk, type Entity, readInventory, type Unborn } from '../client/inventory.ts';
import type { Policy } from '../client/policies.ts';
import type { Tag, Tagging } from '../client/tags.ts';
import type { Part, VCenter } from '../client/vcenter.ts';
import { readSnapshots, readVolumes, type Snapshot, type Volume } from '../client/volumes.ts';
import { clusterOf, machineNameClaims, tagClaims } from '../marks/claims.ts';
import type { NamedMarks } from '../marks/named.ts';

/** VM groups and rules come with the inventory, but have a service of their own so that they can be skipped. */
export const GROUP_SERVICE = 'groups';

/** What one scan read in one vCenter. Each kind turns its part into resources. */
export interface Survey {
  vcenter: VCenter;
  entities: ReadonlyMap<string, Entity>;
  unborn: Unborn[];
  /** Those whose groups and rules were read. */
  hostClusters: Entity[];
  /** The ids that have an installer's tag here. */
  taggedIds: ReadonlySet<string>;
  /** Undefined if the tags were skipped or could not be read. */
  tagging?: Tagging;
  volumes: ReadonlyMap<string, Volume>;
  /** What is left of `VCenter.detached`. */
  detached: Disk[];
  snapshots: Snapshot[];
  policies: Policy[];
  named?: NamedMarks;
}

export async function survey(vcenter: VCenter, log: ScanLog, scan: ScanRequest, named?: NamedMarks): Promise<Survey> {
  const { signal, skip } = scan;
  const { soap } = vcenter;
  // One login serves every read, so that a vCenter that is down is asked only once.
  const login = soap.session.get(signal);
  login.catch(() => {});
  const read = <Value>(service: string, what: Part, run: () => Promise<Value>): Promise<Value | undefined> =>
    log.read(service, vcenter.scope(what), () => login.then(run));
  for (const part of ['new VMs', 'groups and rules'] as const) log.declare(vcenter.scope(part));
  const doomed = [...vcenter.detached.values()].filter(({ goes, volumeId }) => goes && volumeId);
  const [tree, tagging, volumes, snapshots, policies, survivors] = await Promise.all([
    read('inventory', 'inventory', () => readInventory(soap, signal)),
    read('tags', 'tags', () => vcenter.tags.readAll(signal)),
    read('volumes', 'volumes', () => unlessUnsupported(readVolumes(soap, signal))),
    read('volumes', 'volume snapshots', () => unlessUnsupported(readSnapshots(vcenter.tasks, signal))),
    read('policies', 'policies', () => unlessUnsupported(vcenter.policies.readAll(signal))),
    doomed.length ? read('inventory', 'volumes', () => stillExisting(soap, doomed, signal)) : undefined,
  ]);
  const [fault, ...more] = tree?.faults.values() ?? [];
  if (fault) {
    const message = fault.message + (more.length ? `; and ${more.length} more objects` : '');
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
    unborn: tree?.unborn ?? [],
    hostClusters,
    taggedIds: new Set(tagging?.tags.flatMap((tag) => clusterOf(tag) ?? [])),
    tagging,
    volumes: listed,
    detached: [...vcenter.detached.values()].filter((disk) => !doomed.includes(disk) || survivors?.includes(disk)),
    snapshots: snapshots ?? [],
    policies: policies ?? [],
    named,
  };
}

export function tagsOf({ tagging }: Survey, { ref }: Entity): Tag[] {
  return tagging?.byObject.get(ref.id) ?? [];
}

export function machineClaims(found: Survey, vm: Entity): Claim[] {
  const tags = tagsOf(found, vm);
  const names = (vm.machine ? machineNameClaims(vm.name, vm.machine) : []).map((claim) =>
    found.taggedIds.has(claim.cluster) ? { ...claim, onlyIfKnown: false } : claim,
  );
  const own = [...tagClaims(tags), ...names];
  return found.named?.claimsOn(vm, tags, found.entities, own) ?? own;
}
