import type { GuardFacts } from '../../core/guards/facts.ts';
import type { InventoryIndex } from '../../core/inventory.ts';
import { Ownership } from '../../core/ownership/ownership.ts';
import type { Cause } from '../../core/plan/blocks.ts';
import type { StepOptions } from '../../core/plan/order.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { Candidates } from '../../core/purge/candidates.ts';
import { orderPurge, planPurge, type PurgeFacts, type PurgePlan } from '../../core/purge/plan.ts';
import { checkProtectingTags, keepBecause } from '../../core/purge/policy.ts';
import type { Report } from '../../core/reports/model.ts';
import type { Recheck } from '../../engine/execute/fresh-check.ts';
import type { GuardSources } from '../../engine/guards/sources.ts';
import type { Group, RunSoFar } from '../../engine/operation.ts';
import type { Target } from '../../engine/target.ts';
import type { FreshFacts, Resource } from '../../plugin/index.ts';

/**
 * Each name on Azure can be used again, so only the date tells a resource from its successor. A VM that becomes a
 * template keeps its key.
 */
function isSameResource(earlier: Resource | undefined, later: Resource): boolean {
  return earlier?.kind === later.kind && !(Date.parse(later.createdAt ?? '') > Date.parse(earlier.createdAt ?? ''));
}

/** The part of a purge that deletes the resources which no cluster owns. It never deletes more than its first plan. */
export class UnownedResources implements Group<PurgePlan> {
  readonly plan: PurgePlan;
  readonly forecast: PurgePlan;
  readonly #target: Target;
  readonly #facts: PurgeFacts;
  readonly #sources: GuardSources | undefined;
  /** The resources that may still be deleted, by key, as the latest plan before the first change saw them. */
  #approved: ReadonlyMap<string, Resource>;

  constructor(target: Target, candidates: Candidates, facts: PurgeFacts, sources: GuardSources | undefined) {
    this.#target = target;
    this.#facts = facts;
    this.#sources = sources;
    this.forecast = this.#plan(candidates, { isForecast: true });
    this.plan = facts.clusterKeys.size ? this.#plan(candidates, {}) : this.forecast;
    this.#approved = indexByKey(this.forecast);
  }

  async replan(inventory: InventoryIndex, signal: AbortSignal, run?: RunSoFar<PurgePlan>): Promise<PurgePlan> {
    const { ownership: first, scope, policy } = this.plan.candidates;
    const ownership = new Ownership(inventory, first.policy);
    const candidates = new Candidates(ownership, scope.named, policy);
    const approved = this.#approved;
    const isApproved = (resource: Resource): boolean => isSameResource(approved.get(resource.key), resource);
    const { chosen, clusterKeys, guards, locked } = this.#facts;
    const members = [...chosen].flatMap((cluster) => ownership.listMembers(cluster));
    const later = {
      guards: { ...guards, ownership } satisfies GuardFacts,
      // What a cluster has created since is deleted with it too.
      clusterKeys: new Set([
        ...clusterKeys,
        ...members.flatMap((one) => (first.inventory.get(one.key) ? [] : one.key)),
      ]),
      locked: locked?.flatMap(({ key }) => inventory.get(key) ?? []).filter(({ protection }) => protection),
      dataInUse: await this.#readDataInUse(ownership, isApproved, signal),
      wasPlanned: run && isApproved,
      checkApproval: (resource: Resource) => (isApproved(resource) ? undefined : this.#explainUnapproved(resource)),
    };
    if (!run) this.#approved = indexByKey(this.#plan(candidates, { ...later, isForecast: true }));
    return this.#plan(candidates, later);
  }

  reorder(plan: PurgePlan, options: StepOptions): Plan {
    return { ...plan, ...orderPurge(plan.candidates, new Set(plan.removals.keys()), this.#facts, options) };
  }

  /** The engine's own fresh read looks for keep tags and new users. This adds the rules that only a purge has. */
  recheck({ ownership, candidates, removals }: PurgePlan): Recheck {
    function findProtection({ key, kind, locatedIn, labels, exemption }: FreshFacts): Cause | undefined {
      const resource = ownership.inventory.get(key);
      if (!resource || !(removals.has(resource) || candidates.scope.locate(resource) !== 'nowhere')) return undefined;
      if (candidates.findKeep(resource)) return undefined;
      if (kind !== undefined && kind !== resource.kind) return keepBecause(resource, `has become a ${kind}`);
      if (locatedIn !== undefined && locatedIn !== resource.locatedIn) return keepBecause(resource, 'has been moved');
      if (exemption && removals.has(resource)) return keepBecause(resource, exemption.reason);
      return checkProtectingTags({ ...resource, labels }, candidates.policy.now);
    }
    return {
      ready: () => {},
      judge: async () => undefined,
      observe: (read) => read.map(findProtection).find((cause) => cause !== undefined)?.reason,
    };
  }

  annotate(report: Report, { ownership, candidates }: PurgePlan): Report {
    const resources = report.resources.map((entry) => {
      const resource = entry.state === 'stays' ? ownership.inventory.get(entry.key) : undefined;
      const kept = resource && candidates.findKeep(resource) ? { verdict: 'kept' as const } : undefined;
      // The reason names the resource at the start of the chain, which need not be this one.
      const reason = entry.state === 'stays' && entry.heldBy && `needed by a resource that is kept: ${entry.reason}`;
      return { ...entry, ...kept, ...(reason && { reason }) };
    });
    return { ...report, resources };
  }

  #plan(candidates: Candidates, more: Partial<PurgeFacts>): PurgePlan {
    const { quirks, history } = this.#target;
    return planPurge(candidates, { ...this.#facts, ...more }, { quirks, failed: history.failed });
  }

  async #readDataInUse(
    ownership: Ownership,
    isApproved: (resource: Resource) => boolean,
    signal: AbortSignal,
  ): Promise<PurgeFacts['dataInUse']> {
    const deletesData = [...ownership.inventory.resources()].some((one) => one.holdsData && isApproved(one));
    return (
      (deletesData && (await this.#sources?.kubeconfigReader.readDataInUse(ownership, signal))) || this.#facts.dataInUse
    );
  }

  /** A resource that existed all along should have been deleted, so leaving it makes the run incomplete. */
  #explainUnapproved(resource: Resource): Cause {
    const unapproved = this.#facts.checkApproval?.(resource);
    if (unapproved) return unapproved;
    const { inventory } = this.plan.ownership;
    const isNew = !isSameResource(inventory.get(resource.key), resource) && !inventory.gaps.length;
    const cause = keepBecause(
      resource,
      isNew ? 'appeared during the run' : 'was not in the plan',
      'run again to delete it',
    );
    return isNew ? cause : { ...cause, state: 'held' };
  }
}

function indexByKey({ removals }: Plan): Map<string, Resource> {
  return new Map([...removals.keys()].map((resource) => [resource.key, resource]));
}
