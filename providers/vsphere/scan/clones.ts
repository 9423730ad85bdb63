import { type Log, type ScanLog, type ScanRequest, sleep } from 'cloudreap/plugin';
import { type Entity, type PendingVm, recheckChildren } from '../client/inventory.ts';
import { TASK_SERVICE } from '../client/services.ts';
import type { VCenter } from '../client/vcenter.ts';
import { readTagCluster } from '../marks/claims.ts';
import { type Listings, listTags, readVmClaims } from './listings.ts';
import { buildView } from './view.ts';

/** How long to wait for a clone that is in progress. */
export const CLONE_PATIENCE_MS = 300_000;
const POLL_MS = 2000;

interface Reading {
  log: ScanLog;
  perVCenter: Listings[];
}

/**
 * A clone in progress has no name or tag yet, so only its folder suggests its owner. A scan waits for clones that may
 * belong to the cluster. Otherwise a teardown could report success while a new machine is about to appear.
 */
export class CloneWatch {
  #clusters: readonly string[];
  readonly #log: Log;
  /** The time at which the wait for each VM ends, by VM key. */
  readonly #deadlines = new Map<string, number>();
  #scans = 0;

  constructor(cluster: string | undefined, log: Log) {
    this.#clusters = cluster === undefined ? [] : [cluster];
    this.#log = log;
  }

  async readWhenSettled({ skip, signal, clusters }: ScanRequest, read: () => Promise<Reading>): Promise<Reading> {
    if (clusters?.length) this.#clusters = clusters;
    const isFirst = this.#scans++ === 0;
    let reading = await read();
    if (!reading.perVCenter.some(({ pendingVms }) => pendingVms.length)) return reading;
    // The first scan does not wait if the cluster still has machines. They start new clones, so they are deleted first.
    const isPostponed = isFirst && reading.perVCenter.some((listings) => this.#findClusterFolders(listings).size);
    if (!isPostponed && !skip.has(TASK_SERVICE)) {
      const waits = reading.perVCenter.map((listings) =>
        this.#wait(listings.vcenter, this.#findNearbyClones(listings), signal),
      );
      if ((await Promise.all(waits)).includes(true)) reading = await read();
    }
    for (const listings of reading.perVCenter) this.#report(listings, reading.log);
    return reading;
  }

  /** Resolves to whether there was anything to wait for. */
  async #wait(vcenter: VCenter, near: readonly PendingVm[], signal: AbortSignal): Promise<boolean> {
    const toKey = ({ ref }: PendingVm): string => vcenter.key('vm', ref.id);
    for (const key of near.map(toKey)) {
      if (!this.#deadlines.has(key)) this.#deadlines.set(key, performance.now() + CLONE_PATIENCE_MS);
    }
    const hasTime = (one: PendingVm): boolean => performance.now() < (this.#deadlines.get(toKey(one)) ?? 0);
    let awaited = near.filter(hasTime);
    if (!awaited.length) return false;
    this.#log.info({ vms: awaited.map(toKey) }, 'waiting for VMs that are being created');
    while (awaited.length) {
      await sleep(POLL_MS, signal);
      // A failed read is ignored, because the next poll, and in the end the scan, reads the VMs again.
      const { pendingVms } = await recheckChildren(vcenter.soap, awaited, signal).catch(() => ({
        pendingVms: awaited,
      }));
      awaited = pendingVms.filter(hasTime);
    }
    return true;
  }

  #report({ vcenter, pendingVms, entities }: Listings, log: ScanLog): void {
    for (const { ref, folder } of pendingVms) {
      const message = `the VM ${ref.id} in the folder ${entities.get(folder.id)?.name} is still being created, so its owner is not known`;
      const wasAwaited = this.#deadlines.has(vcenter.key('vm', ref.id));
      if (wasAwaited) log.addGap({ service: TASK_SERVICE, scope: vcenter.scope('new VMs'), message });
      else log.warn(`${vcenter.name}: ${message}`);
    }
  }

  /** The ids of the folders that hold the cluster's VMs. */
  #findClusterFolders(listings: Listings): Set<string | undefined> {
    const isOurs = (vm: Entity): boolean =>
      readVmClaims(listings, vm).some(
        ({ cluster, strength }) => this.#clusters.includes(cluster) && strength !== 'hint',
      );
    return new Set(
      [...listings.entities.values()].filter((one) => one.machine && isOurs(one)).map((vm) => vm.parent?.id),
    );
  }

  #findNearbyClones(listings: Listings): PendingVm[] {
    const { vcenter, entities, pendingVms, selection } = listings;
    const clusterFolders = this.#findClusterFolders(listings);
    // If the cluster's VMs were deleted before this run, nothing shows which folder they were in.
    const mayBeAnywhere = !selection && !clusterFolders.size && !vcenter.workedIn.size && this.#hasLeftovers(listings);
    return pendingVms.filter(({ folder: { id } }) => {
      const folder = entities.get(id);
      if (
        !folder ||
        clusterFolders.has(id) ||
        vcenter.workedIn.has(id) ||
        selection?.findEnclosingFolder(folder, entities)
      )
        return true;
      const owners = listTags(listings, folder).flatMap((tag) => readTagCluster(tag) ?? []);
      return owners.length ? owners.some((owner) => this.#clusters.includes(owner)) : mayBeAnywhere;
    });
  }

  #hasLeftovers(listings: Listings): boolean {
    const { taggedIds, policyIds } = buildView(listings);
    return this.#clusters.some((cluster) => taggedIds.has(cluster) || policyIds.has(cluster));
  }
}
