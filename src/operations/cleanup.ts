// The controller's operation. It deletes what a cluster's controllers left, if the guards show the cluster to be dead.
import { type CleanupOptions, planCleanup } from '../core/cleanup/plan.ts';
import { type Leftovers, selectLeftovers } from '../core/cleanup/select.ts';
import type { CleanupSubject } from '../core/cleanup/subject.ts';
import { NO_MEMORY, type RememberedProtection } from '../core/guards/facts.ts';
import { checkGuards, type Criteria, isChoice, isTemporary, type Objection } from '../core/guards/guards.ts';
import { rememberClusters } from '../core/guards/memory.ts';
import { type InventoryIndex, formatName, listNames } from '../core/inventory.ts';
import { listMachines } from '../core/audit/summary.ts';
import type { Ownership } from '../core/ownership/ownership.ts';
import type { Block } from '../core/plan/blocks.ts';
import type { Plan } from '../core/plan/plan.ts';
import { formatIsoTime } from '../core/time.ts';
import type { Recheck } from '../engine/execute/fresh-check.ts';
import { gatherFacts, NO_OUTSIDE_FACTS } from '../engine/guards/facts.ts';
import type { Group, Operation } from '../engine/operation.ts';
import type { Target } from '../engine/target.ts';
import { messageOf } from '../plugin/index.ts';
import { type Checkpoint, Checkpoints } from './destroy/checkpoints.ts';

/** Somebody has deleted the cluster, so its age does not matter. */
const CRITERIA: Criteria = { states: ['remains'], minAgeMs: 0 };

export interface CleanupRequest extends CleanupSubject, Pick<CleanupOptions, 'isProviderWorking'> {
  /** The protection that earlier scans saw. The infrastructure provider deletes the resources that have the tags. */
  protections?: RememberedProtection[];
  /** If another cluster that is still wanted has the same id, a sentence that says so. */
  wanted?: string;
  /** Reads the management cluster again. It resolves to the reason if the cluster may no longer be cleaned up. */
  confirm?(signal: AbortSignal): Promise<string | undefined>;
}

export const cleanup: Operation<CleanupRequest> = {
  name: 'controller',
  success: 'done',
  journal: { start: 'teardown-started', end: 'teardown-ended' },
  plan: async ({ target, inventory }, request) => ({ groups: [new Cleanup(target, inventory, request)] }),
};

export function findLeftovers(target: Target, scan: InventoryIndex, subject: CleanupSubject): Leftovers {
  return selectLeftovers(scan, subject, (resource) => target.canLabel(resource));
}

/** Returns the protection to remember after this scan. */
export function rememberProtections(
  target: Target,
  ownership: Ownership,
  { cluster, protections }: CleanupRequest,
): RememberedProtection[] | undefined {
  if (!ownership.listMembers(cluster).length) return protections;
  const earlier = new Map([[cluster, { cluster, protections }]]);
  return rememberClusters(ownership, earlier, target.cloudTime()).get(cluster)?.protections;
}

class Cleanup implements Group {
  readonly plan: Plan;
  readonly #target: Target;
  readonly #passed = new Set<Checkpoint>();
  #request: CleanupRequest;

  constructor(target: Target, inventory: InventoryIndex, request: CleanupRequest) {
    this.#target = target;
    this.#request = request;
    this.plan = this.#planFrom(inventory);
  }

  async replan(scan: InventoryIndex, signal: AbortSignal): Promise<Plan> {
    const plan = this.#planFrom(scan);
    const reason = plan.steps.length ? await this.#request.confirm?.(signal) : undefined;
    return reason === undefined ? plan : refuse(plan, reason, 'held');
  }

  /** Asks the management cluster and the guards again, before the first change and before the first data. */
  recheck(plan: Plan, signal: AbortSignal): Recheck {
    const checkpoints = new Checkpoints(plan, this.#passed, () => this.#check(plan, signal));
    return { ready: (step) => void checkpoints.reach(step), judge: (step) => checkpoints.reach(step) };
  }

  async #check({ removals }: Plan, signal: AbortSignal): Promise<string | undefined> {
    try {
      const fresh = await this.replan(await this.#target.scan(signal), signal);
      const { inventory } = fresh.ownership;
      const changed = [...removals.keys()].flatMap(({ key }) => inventory.get(key) ?? []);
      const spared = changed.find((resource) => !resource.automatic && !fresh.removals.has(resource));
      return fresh.refusal?.reason ?? (spared && `${formatName(spared)} has changed since the scan`);
    } catch (error) {
      return `could not repeat the safety checks: ${messageOf(error)}`;
    }
  }

  #planFrom(scan: InventoryIndex): Plan {
    const target = this.#target;
    const leftovers = findLeftovers(target, scan, this.#request);
    const { ownership } = leftovers;
    this.#request = { ...this.#request, protections: rememberProtections(target, ownership, this.#request) };
    const { cluster, isProviderWorking } = this.#request;
    const plan = planCleanup(leftovers, cluster, {
      isProviderWorking,
      quirks: target.quirks,
      failed: target.history.failed,
      canLabel: (resource) => target.canLabel(resource),
    });
    const keepsAll = !plan.removals.size && [...plan.blocks.values()].every(({ state }) => state === 'kept');
    const objection = keepsAll && !plan.steps.length ? undefined : this.#findObjection(ownership);
    // Protection is no reason not to write the keep tags, which are all that such a plan has.
    if (!objection || (keepsAll && objection.guard === 'protected')) return plan;
    const machines = objection.guard === 'state' ? listMachines(ownership, cluster) : [];
    const reason = machines.length ? `the cloud still has its ${listNames(machines)}` : objection.reason;
    return refuse(plan, reason, isTemporary(objection) ? 'held' : 'blocked');
  }

  #findObjection(ownership: Ownership): Objection | undefined {
    const { cluster, nodes, protections, wanted } = this.#request;
    // The recorded Nodes are the proof of death: cloudreap would recognise their machines if the scan had any.
    const machines = nodes.length ? { seenAt: formatIsoTime(this.#target.cloudTime()), resources: [] } : undefined;
    const facts = gatherFacts(this.#target, ownership, {
      ...NO_OUTSIDE_FACTS,
      live: { wanted: new Map(wanted === undefined ? [] : [[cluster.toLowerCase(), wanted]]), errors: [] },
      memory: { ...NO_MEMORY, clusters: new Map([[cluster, { cluster, machines, protections }]]) },
    });
    const verdict = checkGuards(facts, cluster, CRITERIA);
    return isChoice(verdict) ? undefined : verdict;
  }
}

/** Returns the plan without any step. What it keeps anyway is still reported as kept. */
function refuse(plan: Plan, cause: string, state: 'held' | 'blocked'): Plan {
  const refusal = { reason: `nothing more is deleted, because ${cause}`, remedy: 'the controller will check again' };
  const block: Block = { state, blockers: [], cause: { state, ...refusal } };
  const blocks = new Map([...plan.blocks, ...Array.from(plan.removals.keys(), (one) => [one, block] as const)]);
  return { ...plan, steps: [], removals: new Map(), blocks, refusal };
}
