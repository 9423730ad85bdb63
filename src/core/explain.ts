// Builds the answer of `cloudreap explain`: who owns a resource, why, and what a destroy would do with it.
import { append, type Gap, type Resource } from '../plugin/index.ts';
import type { Ownership } from './ownership/ownership.ts';
import { findBorrowed } from './ownership/verdict.ts';
import type { Wording } from './phrase.ts';
import { type Plan, planCluster } from './plan/plan.ts';
import { describeResource } from './reports/describe.ts';
import type { ResourceReport, TargetReport } from './reports/fields.ts';

export type Reference = Pick<Resource, 'key' | 'kind' | 'id' | 'name'>;

export interface Explanation extends ResourceReport {
  /** The cluster whose destroy the verdict and the state refer to. It is absent if the resource concerns no cluster. */
  cluster?: string;
  owners: string[];
  producer?: string;
  missingMark?: string;
  idle?: string;
  /** What a prune would do with the resource, if it looks like an orphan. */
  orphan?: Pick<ResourceReport, 'evidence' | 'state' | 'reason' | 'remedy'>;
  /**
   * The resource and its ancestors, up to the one with the ownership tag. It is empty if no cluster owns the resource.
   */
  chain: (Reference & { evidence: string[] })[];
  /** The keys of the resources that can be deleted only after this one. */
  waitedForBy: string[];
  /** The keys of the resources that the cloud deletes along with this one. */
  carries: string[];
  /** The keys of the resources that are blocked because this one is kept. */
  holds: string[];
  /** The kind, id and name for each key that this explanation mentions. */
  related: Reference[];
}

/** The object that `explain --format json` prints. */
export interface ExplainReport {
  schemaVersion: 1;
  type: 'explanation';
  query: string;
  target: TargetReport;
  outcome: 'found' | 'nothing-found' | 'incomplete';
  exitCode: 0 | 1;
  scanned: string[];
  skipped: string[];
  gaps: Gap[];
  notes: string[];
  resources: Explanation[];
}

/** One cluster's plan, with reverse indexes of its dependencies and its blocks. */
interface View {
  plan: Plan;
  borrowed: ReadonlyMap<Resource, Resource>;
  dependents: ReadonlyMap<string, Resource[]>;
  blocked: ReadonlyMap<Resource, Resource[]>;
}

/** Explains resources by the plans that a destroy would follow. Each cluster is planned once at most. */
export class Explainer {
  readonly #ownership: Ownership;
  readonly #wording: Wording;
  readonly #prune: Plan | undefined;
  readonly #views = new Map<string, View>();

  /** `prune` is the plan of a prune, on the same scan. */
  constructor(ownership: Ownership, wording: Wording, prune?: Plan) {
    this.#wording = wording;
    this.#prune = prune;
    this.#ownership = ownership;
  }

  explain(resource: Resource): Explanation {
    const ownership = this.#ownership;
    const cluster = this.#chooseCluster(resource);
    // The empty id matches no cluster, so its plan is empty and every resource is foreign to it.
    const { plan, borrowed, dependents, blocked } = this.#getView(cluster ?? '');
    const entry = describeResource(plan, resource, this.#wording, borrowed);
    const step = plan.removals.get(resource);
    const listKeys = (resources: readonly Resource[] = []): string[] => resources.map(({ key }) => key);
    const relations = {
      waitedForBy: listKeys(dependents.get(resource.key)),
      carries: listKeys(step?.resource === resource ? step.carries : []),
      holds: listKeys(blocked.get(resource)),
    };
    const keys = [entry.host, entry.goesWith, entry.waitsFor, entry.heldBy, ...Object.values(relations)].flat();
    const keep = entry.verdict === 'kept' ? undefined : ownership.findKeep(resource);
    return {
      ...entry,
      evidence: keep ? [...entry.evidence, `it ${keep.reason}`] : entry.evidence,
      cluster,
      owners: [...(ownership.getAttribution(resource)?.owners ?? [])],
      producer: resource.producer,
      missingMark: ownership.getAttribution(resource) && resource.missingMark,
      idle: resource.idle,
      orphan: this.#describeOrphan(resource),
      chain: this.#buildChain(resource),
      ...relations,
      related: [...new Set(keys)].flatMap((key) => ownership.inventory.get(key ?? '') ?? []).map(toReference),
    };
  }

  #describeOrphan(resource: Resource): Explanation['orphan'] {
    const evidence = this.#prune?.picked?.evidence.get(resource);
    if (!this.#prune || !evidence) return undefined;
    const { state, reason, remedy } = describeResource(this.#prune, resource, this.#wording);
    return { evidence: [...evidence], state, reason, remedy };
  }

  #chooseCluster(resource: Resource): string | undefined {
    const ownership = this.#ownership;
    return (
      ownership.policy.cluster ??
      ownership.getAttribution(resource)?.owners[0] ??
      ownership.listSuspicions(resource)[0]?.cluster ??
      ownership.clusters().find((id) => this.#getView(id).blocked.has(resource)) ??
      ownership.clusters().find((id) => this.#getView(id).borrowed.has(resource))
    );
  }

  #buildChain(resource: Resource): Explanation['chain'] {
    const ownership = this.#ownership;
    if (!ownership.getAttribution(resource)) return [];
    const chain = new Set([resource]);
    for (const member of chain) {
      for (const parent of ownership.getAttribution(member)?.parents ?? []) chain.add(parent);
    }
    return [...chain].map((member) => ({ ...toReference(member), evidence: ownership.listEvidence(member) }));
  }

  #getView(cluster: string): View {
    const known = this.#views.get(cluster);
    if (known) return known;
    const plan = planCluster(this.#ownership, cluster);
    const dependents = new Map<string, Resource[]>();
    const blocked = new Map<Resource, Resource[]>();
    for (const { action, resource, after } of plan.steps) {
      if (action !== 'remove') continue;
      for (const id of after) append(dependents, id, resource);
    }
    for (const [resource, { blockers, cause }] of plan.blocks) {
      for (const blocker of new Set([...blockers, cause.resource])) {
        if (blocker && blocker !== resource) append(blocked, blocker, resource);
      }
    }
    const view = { plan, borrowed: findBorrowed(this.#ownership, cluster), dependents, blocked };
    this.#views.set(cluster, view);
    return view;
  }
}

function toReference({ key, kind, id, name }: Resource): Reference {
  return { key, kind, id, name };
}
