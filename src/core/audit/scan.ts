import type { Resource } from '../../plugin/index.ts';
import type { InventoryIndex } from '../inventory.ts';
import type { KeepRule } from '../keep.ts';
import { bearsId } from '../names/claims.ts';
import { nearMissNotes } from '../names/near-miss.ts';
import { Ownership } from '../ownership/ownership.ts';
import { planCluster } from '../plan/plan.ts';
import { describePlan, type ResourceReport, type TargetReport } from '../plan/result.ts';
import { removalOf } from './removal.ts';
import { ageSeconds, type ClusterSummary, standsAlone, summariseCluster, type SummaryOptions } from './summary.ts';
import type { AuditedResource, AuditPart, Leak, LeakType } from './types.ts';

const DEFAULT_MIN_AGE_MS = 60 * 60_000;

export interface AuditRequest {
  /** In milliseconds since 1970. */
  now: number;
  /** Narrows the audit to one cluster. */
  cluster?: string;
  aliases?: readonly string[];
  keep?: readonly KeepRule[];
  minAgeMs?: number;
  /** The flags with which a printed command reaches the same target. */
  flags?: readonly string[];
}

export interface ScanFacts extends Pick<SummaryOptions, 'machinesHidden'> {
  target: TargetReport;
  skipped: readonly string[];
  quirks?: ReadonlySet<string>;
}

/** Audits one scan with the verdicts and plans of a destroy, in time linear in its size. */
export function auditInventory(inventory: InventoryIndex, facts: ScanFacts, request: AuditRequest): AuditPart {
  return new ScanAudit(inventory, facts, request).run();
}

class ScanAudit {
  readonly #ownership: Ownership;
  readonly #facts: ScanFacts;
  readonly #request: AuditRequest;
  readonly #part: AuditPart;
  /** What two clusters claim is one leak. */
  readonly #leaked = new Set<Resource>();
  /** Keys of what a cluster with machines borrows, which is not idle. */
  readonly #inUse = new Set<string>();

  constructor(inventory: InventoryIndex, facts: ScanFacts, request: AuditRequest) {
    const { cluster, aliases, keep } = request;
    this.#ownership = new Ownership(inventory, { cluster, aliases, keep });
    this.#facts = facts;
    this.#request = request;
    const { provider, name, id, label } = facts.target;
    const key = name ?? id;
    const seen = { scanned: [...inventory.scanned], skipped: [...facts.skipped], resources: inventory.size };
    const target = { key, provider, name, id, label, reached: true, ...seen };
    const gaps = inventory.gaps.map((gap) => ({ target: key, ...gap }));
    this.#part = { target, gaps, notes: inventory.warningNotes(), clusters: [], leaks: [], unowned: [] };
  }

  run(): AuditPart {
    const [ownership, part, { cluster }] = [this.#ownership, this.#part, this.#request];
    const ids = new Set(ownership.clusters());
    const idle: Resource[] = [];
    for (const resource of ownership.inventory.resources()) {
      if (ownership.attributionOf(resource)) continue;
      const suspicions = ownership.suspicionsOf(resource);
      for (const suspicion of suspicions) ids.add(suspicion.cluster);
      if (!suspicions.length && resource.idle !== undefined && standsAlone(resource)) idle.push(resource);
    }
    for (const id of ids) if (cluster === undefined || id === cluster) this.#addCluster(id);
    if (cluster !== undefined && !part.clusters.length) {
      const { refusal } = planCluster(ownership, cluster);
      part.notes = [...new Set([...part.notes, ...(refusal ? [refusal] : nearMissNotes(ownership, cluster))])];
    }
    part.unowned = idle.filter(({ key }) => !this.#inUse.has(key)).map((resource) => this.#describeIdle(resource));
    return part;
  }

  #addCluster(id: string): void {
    const [ownership, part, { now, flags = [] }] = [this.#ownership, this.#part, this.#request];
    const summary = summariseCluster(ownership, id, { now, machinesHidden: this.#facts.machinesHidden });
    const plan = planCluster(ownership, id, { quirks: this.#facts.quirks });
    const resources = describePlan(plan);
    const maybeInstalling = this.#maybeInstalling(summary, summary.newestAt);
    const removal = removalOf(ownership, { ...summary, maybeInstalling }, flags);
    const leaksBefore = part.leaks.length;
    for (const entry of resources) {
      if (entry.verdict === 'borrowed' && summary.machines) this.#inUse.add(entry.key);
      const resource = ownership.inventory.get(entry.key);
      const type = resource && !this.#leaked.has(resource) && this.#leakType(summary, resource, entry);
      if (!resource || !type) continue;
      this.#leaked.add(resource);
      const include = type === 'suspected' ? resource.key : undefined;
      part.leaks.push(Object.assign(this.#describeLeak(summary, resource, entry, type), removal(include)));
    }
    if (plan.refusal) part.notes.push(plan.refusal);
    // Suspicion alone makes a leak, but no cluster.
    if (!ownership.membersOf(id).length && !summary.machines) return;
    part.clusters.push({
      target: part.target.key,
      ...summary,
      leaks: part.leaks.length - leaksBefore,
      blocked: resources.filter(({ state, host }) => state === 'blocked' && host === undefined).length,
      maybeInstalling,
      ...removal(),
      resources,
    });
  }

  #leakType(cluster: ClusterSummary, resource: Resource, entry: ResourceReport): LeakType | undefined {
    const [ownership, { id, state }] = [this.#ownership, cluster];
    if (resource.automatic || ownership.keepOf(resource)?.type === 'wish') return undefined;
    if (!ownership.owns(id, resource)) return this.#isSuspectedLeak(cluster, resource, entry) ? 'suspected' : undefined;
    const host = resource.host === undefined ? undefined : ownership.inventory.get(resource.host);
    // An entry in the cluster's own resource goes with it. One that is left in a borrowed resource is a leak.
    if (host && ownership.owns(id, host)) return undefined;
    if (resource.missingMark !== undefined) return 'missing-mark';
    return state === 'remains' ? 'remains' : undefined;
  }

  /** What a cluster with machines has under another name, or runs on without proof, is in use and no leak. */
  #isSuspectedLeak({ id, state }: ClusterSummary, resource: Resource, { verdict }: ResourceReport): boolean {
    const ownership = this.#ownership;
    if (verdict !== 'suspected' || ownership.attributionOf(resource)) return false;
    if (state === 'remains') return true;
    const hasLocalName = resource.claims.some((claim) => !bearsId(claim));
    return !hasLocalName && !ownership.probableMachinesOf(id).length;
  }

  #describeLeak(cluster: ClusterSummary, resource: Resource, entry: ResourceReport, type: LeakType): Leak {
    const { missingMark, producer = 'unknown', host, createdAt = cluster.newestAt } = resource;
    const lack = type === 'missing-mark' ? [`lacks ${missingMark}`] : [];
    const abandoned = cluster.state === 'remains' && type !== 'suspected' ? ['its cluster has no machine left'] : [];
    return Object.assign(this.#describe(resource, [...entry.evidence, ...lack, ...abandoned]), {
      cluster: cluster.id,
      type,
      verdict: entry.verdict,
      producer,
      missingMark: type === 'missing-mark' ? missingMark : undefined,
      maybeInstalling: this.#maybeInstalling(cluster, createdAt),
      host,
      reason: entry.reason,
      remedy: entry.remedy,
    });
  }

  #describeIdle(resource: Resource): AuditedResource {
    const keep = this.#ownership.keepOf(resource);
    return this.#describe(resource, [resource.idle ?? '', ...(keep ? [keep.reason] : [])]);
  }

  #describe({ key, kind, id, name, createdAt, holdsData, usage }: Resource, evidence: string[]): AuditedResource {
    return {
      target: this.#part.target.key,
      key,
      kind,
      id,
      name,
      evidence,
      createdAt,
      ageSeconds: ageSeconds(createdAt, this.#request.now),
      holdsData: holdsData || undefined,
      usage,
    };
  }

  #maybeInstalling({ machines }: ClusterSummary, createdAt: string | undefined): boolean {
    const { now, minAgeMs = DEFAULT_MIN_AGE_MS } = this.#request;
    const age = ageSeconds(createdAt, now);
    return machines === 0 && age !== undefined && age * 1000 < minAgeMs;
  }
}
