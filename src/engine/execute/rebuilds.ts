import { standsAlone } from '../../core/audit/summary.ts';
import { type InventoryIndex, isMachine, listNames } from '../../core/inventory.ts';
import { isTeardown, type Plan } from '../../core/plan/plan.ts';
import { REBUILD_REMEDY } from '../../core/plan/rebuild.ts';
import type { Refusal } from '../../core/plan/refusal.ts';
import type { Step } from '../../core/plan/step.ts';
import type { Resource } from '../../plugin/index.ts';

/**
 * A lagging listing can reveal a resource late once or twice. If more scans than this do so, something is still
 * creating resources.
 */
const MAX_LATE_SCANS = 4;
const MAX_NAMED = 3;
/** How far a resource's date may lag behind our estimate of the cloud's time. */
const CLOCK_MARGIN_MS = 10_000;

const formatKindAndName = ({ kind, name }: Resource): string => `${kind} ${name}`;

/**
 * Detects that a controller outside the cluster is undoing a teardown. The cluster's own controllers also recreate
 * resources, but only until its last machine is deleted, and they never recreate its network.
 */
export class Rebuilds {
  /** The keys of the cluster's machines whose deletion has not been confirmed. */
  #machines = new Set<string>();
  /** The ids of the steps whose delete was sent after the last machine had been deleted. */
  readonly #sentLate = new Set<string>();
  /** By step id, the cloud's time when its delete was first sent. */
  readonly #sentAt = new Map<string, number>();
  /** The deleted resources that the cluster's own controllers cannot have recreated, by kind and name. */
  readonly #deletedForGood = new Map<string, { resource: Resource; sentAt?: number }>();
  /** The keys of all resources that any scan so far has attributed to the cluster. */
  readonly #known = new Set<string>();
  #previous: InventoryIndex;
  #lateScans = 0;

  constructor(first: Plan) {
    this.#previous = first.ownership.inventory;
    this.#remember(first);
  }

  onDeleteSent({ id }: Step, cloudTime: number): void {
    if (!this.#sentAt.has(id)) this.#sentAt.set(id, cloudTime);
    if (!this.#machines.size) this.#sentLate.add(id);
  }

  onDeleted({ id, resource, carries }: Step): void {
    const deleted = [resource, ...carries];
    const hadMachine = deleted.some(({ key }) => this.#machines.has(key));
    for (const { key } of deleted) this.#machines.delete(key);
    // A deletion is confirmed some time after it happens, so only the time of sending proves that no machine was left.
    const isLate = this.#sentLate.has(id) || (hadMachine && !this.#machines.size);
    for (const one of deleted)
      if (one.name && (isLate || one.role === 'network'))
        this.#deletedForGood.set(formatKindAndName(one), { resource: one, sentAt: this.#sentAt.get(id) });
  }

  /** Is called with the plan for each later scan. Returns the reason to stop if the cluster is being rebuilt. */
  inspect(plan: Plan): Refusal | undefined {
    // Any other operation leaves the cluster and its controllers running.
    if (!isTeardown(plan)) return undefined;
    const created = plan.ownership.listMembers(plan.cluster).filter((one) => standsAlone(one) && this.#isNew(one));
    const returned = created.filter((one) => this.#hasReturned(one));
    if (created.length && !this.#machines.size) this.#lateScans++;
    this.#remember(plan);
    if (returned.length) return describeRebuild(`${listNames(returned, MAX_NAMED)} came back after being deleted`);
    if (this.#lateScans <= MAX_LATE_SCANS) return undefined;
    return describeRebuild(`new resources such as ${listNames(created, MAX_NAMED)} keep appearing`);
  }

  /**
   * Whether the resource replaces a deleted one. A controller that retries can leave several resources with one name,
   * so one that is older than the delete does not count.
   */
  #hasReturned(resource: Resource): boolean {
    const deleted = this.#deletedForGood.get(formatKindAndName(resource));
    if (!deleted) return false;
    if (deleted.resource.key === resource.key) return true;
    const { sentAt = 0 } = deleted;
    const isOlder = Date.parse(resource.createdAt ?? '') < sentAt - CLOCK_MARGIN_MS;
    return !isOlder || resource.dating === 'doubtful';
  }

  #isNew(resource: Resource): boolean {
    if (!this.#known.has(resource.key)) return !this.#previous.gaps.length && !this.#previous.get(resource.key);
    // Where the name is the id, as on Azure, only the date distinguishes a new resource from a stale listing of the old
    // one.
    const deleted = this.#deletedForGood.get(formatKindAndName(resource))?.resource;
    return deleted?.key === resource.key && Date.parse(resource.createdAt ?? '') > Date.parse(deleted.createdAt ?? '');
  }

  #remember({ ownership, cluster }: Plan): void {
    const members = ownership.listMembers(cluster);
    for (const { key } of members) this.#known.add(key);
    this.#machines = new Set(members.filter(isMachine).map(({ key }) => key));
    this.#previous = ownership.inventory;
  }
}

function describeRebuild(sign: string): Refusal {
  return { reason: `a controller outside the cluster is recreating its resources: ${sign}`, remedy: REBUILD_REMEDY };
}
