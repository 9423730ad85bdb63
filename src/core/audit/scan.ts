// Audits one target: lists the clusters, leaks, orphans and idle resources in one scan, and suggests commands for them.
import { copyWith, groupBy, type IdleFacts, type Resource } from '../../plugin/index.ts';
import type { Prices } from '../cost/prices.ts';
import { priceResources } from '../cost/total.ts';
import type { GuardFacts } from '../guards/facts.ts';
import { assessState } from '../guards/guards.ts';
import { listSome } from '../inventory.ts';
import { namesClusterId } from '../names/claims.ts';
import { suggestClusterIds } from '../names/suggestions.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { findLiveNeighbour, findObjection, isKnownCluster } from '../ownership/suggestions.ts';
import { option, type OptionUse, phrase, type Wording } from '../phrase.ts';
import { planCluster } from '../plan/plan.ts';
import { describeRefusal } from '../plan/refusal.ts';
import { Orphans } from '../prune/orphans.ts';
import { DEFAULT_OLDER_THAN_MS, planPrune, type PrunePlan } from '../prune/plan.ts';
import { validateProofs } from '../prune/proof.ts';
import { References } from '../prune/references.ts';
import { type Markers, chooseOwnershipTags } from '../repair/plan.ts';
import { describePlan } from '../reports/describe.ts';
import type { ResourceReport, TargetReport } from '../reports/fields.ts';
import { type AccountRequest, Accounts } from './accounts.ts';
import { describeEntry, type EntryContext } from './entry.ts';
import { listPruneFlags, SuggestedCommands } from './removal.ts';
import { addClusterStatus } from './status.ts';
import { guardSuggestions } from './suggestions.ts';
import { ageSeconds, type ClusterSummary, DEFAULT_MIN_AGE_MS, summariseCluster } from './summary.ts';
import type { AuditedResource, AuditPart, Leak, LeakType, Orphan } from './types.ts';
import type { TaggedKind } from './user-tags.ts';

const MAX_IDS_NAMED = 5;
const NEEDS_KUBECONFIG = "it was found with Hive's kubeconfig. To prune it by hand, pass the cluster's kubeconfig";

export interface AuditRequest extends AccountRequest {
  /** In milliseconds since 1970. */
  now: number;
  minAgeMs?: number;
  /** The flags with which a printed command reaches the same target. */
  flags?: readonly string[];
  olderThanMs?: number;
  /** The plan of a prune that has read Kubernetes. If it is absent, orphans are found from the scan alone. */
  orphans?: PrunePlan;
  /** The plan of a sweep's own prune, if that has read Kubernetes. It overrules the scan for what it has judged. */
  swept?: PrunePlan;
  /** The further flags with which a printed prune finds the same orphans. */
  pruneFlags?: readonly OptionUse[];
  /** The clusters whose orphans were found with a kubeconfig that no command line can name, such as Hive's. */
  clustersWithoutCommand?: ReadonlySet<string>;
  idleness?: InspectedIdleness;
  /** Further notes, on what the caller could not read. */
  warnings?: readonly string[];
}

export interface InspectedIdleness {
  facts: ReadonlyMap<Resource, IdleFacts>;
  warnings: string[];
}

export interface ScanFacts {
  target: TargetReport;
  skipped: readonly string[];
  quirks?: ReadonlySet<string>;
  kinds?: readonly (Markers[number] & TaggedKind)[];
  prices?: Prices;
  wording: Wording;
}

/** Audits one scan, using the same verdicts and plans as a destroy. It takes time linear in the size of the scan. */
export function auditInventory(guards: GuardFacts, facts: ScanFacts, request: AuditRequest): AuditPart {
  const part = new ScanAudit(guards, facts, request).run();
  guardSuggestions(part, guards, request.minAgeMs);
  return part;
}

/** Gives a leak that is also an orphan its prune. A repair would leave it in place, and restart its minimum age. */
function preferPrunes({ leaks, orphans }: AuditPart): void {
  const prunes = new Map(orphans.map(({ key, command }) => [key, command]));
  for (const leak of leaks) {
    const command = prunes.get(leak.key);
    if (command !== undefined) Object.assign(leak, { command, caution: undefined });
  }
}

class ScanAudit {
  readonly #guards: GuardFacts;
  readonly #ownership: Ownership;
  readonly #facts: ScanFacts;
  readonly #request: AuditRequest;
  readonly #commands: SuggestedCommands;
  readonly #part: AuditPart;
  readonly #entryContext: EntryContext;
  /** The resources that are already listed as leaks. A resource that two clusters claim is listed only once. */
  readonly #leaked = new Set<Resource>();
  /** The keys of the resources that a cluster with machines borrows. They are not listed as idle. */
  readonly #inUse = new Set<string>();

  constructor(guards: GuardFacts, facts: ScanFacts, request: AuditRequest) {
    const { inventory } = guards.ownership;
    this.#guards = guards;
    this.#ownership = guards.ownership;
    this.#facts = facts;
    this.#request = request;
    this.#commands = new SuggestedCommands(guards, facts.wording);
    const { provider, name, id, label } = facts.target;
    const key = name ?? id;
    const seen = { scanned: [...inventory.scanned], skipped: [...facts.skipped], resources: inventory.size };
    const target = { key, provider, name, id, label, reached: true, ...seen };
    const gaps = (request.orphans ?? inventory).gaps.map((gap) => ({ target: key, ...gap }));
    this.#entryContext = { target: key, now: request.now, prices: facts.prices };
    this.#part = {
      target,
      gaps,
      notes: [
        ...inventory.listWarningNotes(),
        ...guards.live.errors.map((error) => `warning: ${error}`),
        ...(request.warnings ?? []),
        ...(request.idleness?.warnings ?? []),
      ],
      actions: [],
      clusters: [],
      leaks: [],
      orphans: [],
      unowned: [],
      untagged: [],
      groups: [],
      quotas: [],
    };
  }

  run(): AuditPart {
    const ownership = this.#ownership;
    const part = this.#part;
    const { cluster } = this.#request;
    const { wording } = this.#facts;
    const ids = new Set(ownership.clusters());
    for (const resource of ownership.inventory.resources()) {
      if (ownership.getAttribution(resource)) continue;
      for (const suspicion of ownership.listSuspicions(resource)) ids.add(suspicion.cluster);
    }
    part.orphans = this.#addSwept(this.#describeOrphans(this.#request.orphans ?? this.#findOrphansFromScan()));
    const orphans = groupBy(part.orphans, (orphan) => orphan.cluster);
    for (const id of ids)
      if (cluster === undefined || id === cluster) this.#addCluster(id, orphans.get(id)?.length ?? 0);
    if (cluster !== undefined && !part.clusters.length) {
      const { refusal } = planCluster(ownership, cluster);
      const notes = refusal ? [wording.say(describeRefusal(refusal))] : suggestClusterIds(ownership, cluster);
      part.notes = [...new Set([...part.notes, ...notes])];
    }
    preferPrunes(part);
    const unproved = part.clusters
      .filter(({ state, machines }) => state === 'unknown' && !machines)
      .map(({ id }) => id);
    if (unproved.length && cluster === undefined && !this.#guards.machinesHidden) {
      part.notes.push(
        wording.say(
          phrase`warning: no machines were found for ${listSome(unproved, MAX_IDS_NAMED)}. The resources of such a cluster are not counted as leaks, because it may have machines that cloudreap does not recognise. If you know that a cluster was deleted, audit it with ${option('cluster')}`,
        ),
      );
    }
    addClusterStatus(part, this.#guards, this.#request.ownerTags);
    const { machinesHidden } = this.#guards;
    const facts = {
      ...this.#entryContext,
      kinds: this.#facts.kinds ?? [],
      borrowed: this.#inUse,
      machinesHidden,
      inspected: this.#request.idleness?.facts,
    };
    new Accounts(part, ownership, facts, this.#request).complete();
    return part;
  }

  #findOrphansFromScan(): PrunePlan {
    const { cluster, now, olderThanMs = DEFAULT_OLDER_THAN_MS } = this.#request;
    const references = new References(this.#ownership);
    const findings = new Orphans(this.#ownership).find(references, {
      clusters: cluster === undefined ? undefined : [cluster],
    });
    const { machinesHidden } = this.#guards;
    return planPrune(this.#ownership, { olderThanMs }, { ...this.#facts, machinesHidden, now, references, findings });
  }

  #describeOrphans({ ownership, picked, findings, removals, reported, references }: PrunePlan): Orphan[] {
    const { clustersWithoutCommand } = this.#request;
    return [...picked.evidence].flatMap(([resource, evidence]): Orphan[] => {
      const finding = findings.get(resource);
      if (!finding || !resource.purpose || resource.automatic || !(removals.has(resource) || reported.has(resource)))
        return [];
      const { cluster, type, cause } = finding;
      // A prune refuses kubeconfigs that are all for other clusters.
      const hasKubeconfigs = validateProofs(references.proofs, cluster) === undefined;
      const words = listPruneFlags(this.#request, { hasData: type === 'data', hasKubeconfigs });
      const reason = cause?.reason ?? (clustersWithoutCommand?.has(cluster) ? NEEDS_KUBECONFIG : undefined);
      const advice = reason ? { reason } : { command: this.#commands.format('prune', cluster, words) };
      const facts = this.#describe(resource, [...evidence, ...ownership.listEvidence(resource)]);
      return [copyWith(facts, { cluster, type: resource.purpose.type, ...advice })];
    });
  }

  #addSwept(fromScan: Orphan[]): Orphan[] {
    const { swept } = this.#request;
    if (!swept) return fromScan;
    const judged = new Set([...swept.picked.evidence.keys()].map(({ key }) => key));
    // No command is printed for these, because the reader does not have the sweep's kubeconfigs.
    const found = this.#describeOrphans(swept).map((orphan) => ({
      ...orphan,
      command: undefined,
      reason: orphan.reason ?? "it is left to the sweep's own prune",
    }));
    return [...fromScan.filter(({ key }) => !judged.has(key)), ...found];
  }

  #addCluster(id: string, orphans: number): void {
    const ownership = this.#ownership;
    const part = this.#part;
    const { now, flags = [] } = this.#request;
    const { wording } = this.#facts;
    const life = assessState(this.#guards, id);
    const summary = summariseCluster(ownership, id, { now, state: life.state });
    // A user who names a cluster wants to know what is left of it. Its leaks are then listed without a proof of death,
    // unless machines may be hidden or it has a current sign of life.
    const isNamed = this.#request.cluster === id && life.doubt?.type !== 'hidden' && life.doubt?.type !== 'active';
    if (this.#request.cluster === id && life.doubt?.type === 'active')
      part.notes.push(
        `cluster ${id} seems to be running, so its resources are not counted as leaks: ${life.doubt.reason}`,
      );
    const isPresumedDead = life.state === 'unknown' && isNamed && !summary.machines;
    const isAbandoned = life.state === 'remains' || isPresumedDead;
    const plan = planCluster(ownership, id, { quirks: this.#facts.quirks });
    const resources = describePlan(plan, wording);
    const maybeInstalling = this.#maybeInstalling(summary, summary.newestAt);
    const removal = this.#commands.prepareDestroy(summary, flags, this.#request.minAgeMs);
    // For a cluster that may be alive, suggest a repair that restores its ownership tags instead of a destroy.
    const missingTags = isAbandoned ? undefined : chooseOwnershipTags(plan, this.#facts.kinds ?? []);
    const repair = { command: missingTags?.size ? this.#commands.format('repair', id, flags) : undefined };
    // If a cluster may be alive and is known only from its controllers' tags, its suspected resources are what it runs
    // on. They are not leaks.
    const hasUnknownInstaller = !isAbandoned && ownership.hasOnlyControllerTags(id);
    const leaksBefore = part.leaks.length;
    for (const entry of resources) {
      if (entry.verdict === 'borrowed' && summary.machines) this.#inUse.add(entry.key);
      const resource = ownership.inventory.get(entry.key);
      if (!resource || this.#leaked.has(resource)) continue;
      const type = this.#classifyLeak(id, isAbandoned, resource, entry);
      if (!type || (type === 'suspected' && hasUnknownInstaller)) continue;
      this.#leaked.add(resource);
      const include = type === 'suspected' ? resource.key : undefined;
      const objection = include === undefined ? undefined : findObjection(ownership, id, resource);
      const destroy = objection ? { caution: `no command is suggested, because ${objection}` } : removal(include);
      const remedy = typeof missingTags?.get(resource) === 'string' ? repair : destroy;
      part.leaks.push(Object.assign(this.#describeLeak(summary, isAbandoned, resource, entry, type), remedy));
    }
    if (isPresumedDead && part.leaks.length > leaksBefore)
      part.notes.push(
        `warning: these resources are leaks only if cluster ${id} was deleted, and it may still exist: ${life.doubt?.reason}`,
      );
    if (plan.refusal) part.notes.push(wording.say(describeRefusal(plan.refusal)));
    // An id that has only suspected resources can have leaks, but is not listed as a cluster.
    if (!ownership.listMembers(id).length && !summary.machines) return;
    part.clusters.push({
      target: part.target.key,
      ...summary,
      cost: priceResources(this.#facts.prices, ownership.listMembers(id)),
      leaks: part.leaks.length - leaksBefore,
      orphans,
      blocked: resources.filter(({ state, host }) => state === 'blocked' && host === undefined).length,
      maybeInstalling,
      ...removal(),
      resources,
    });
  }

  #classifyLeak(id: string, isAbandoned: boolean, resource: Resource, entry: ResourceReport): LeakType | undefined {
    const ownership = this.#ownership;
    if (resource.automatic || ownership.findKeep(resource)?.type === 'user') return undefined;
    if (!ownership.owns(id, resource))
      return this.#isSuspectedLeak(id, isAbandoned, resource, entry) ? 'suspected' : undefined;
    const host = resource.host === undefined ? undefined : ownership.inventory.get(resource.host);
    // An attachment in one of the cluster's own resources is deleted with it. Only one in a borrowed resource can leak.
    if (host && ownership.owns(id, host)) return undefined;
    if (resource.missingMark !== undefined) return 'missing-mark';
    return isAbandoned ? 'remains' : undefined;
  }

  /**
   * Whether a suspected resource counts as a leak. In a cluster that may be alive, a resource is taken to be in use if
   * it is tagged with a local name, or if the cluster has machines that are only probably its own.
   */
  #isSuspectedLeak(id: string, isAbandoned: boolean, resource: Resource, { verdict }: ResourceReport): boolean {
    const ownership = this.#ownership;
    if (verdict !== 'suspected' || ownership.getAttribution(resource)) return false;
    // The id may be mistyped. A resource that may belong to another, live cluster is then not a leak.
    if (!isKnownCluster(ownership, id, resource) && findLiveNeighbour(ownership, id, resource)) return false;
    if (isAbandoned) return true;
    // A user's DNS record or key pair that points to a living cluster is simply in use.
    if (resource.mirrored !== undefined) return false;
    const hasLocalName = resource.claims.some((claim) => !namesClusterId(claim));
    return !hasLocalName && !ownership.listProbableMachines(id).length;
  }

  #describeLeak(
    cluster: ClusterSummary,
    isAbandoned: boolean,
    resource: Resource,
    entry: ResourceReport,
    type: LeakType,
  ): Leak {
    const { missingMark, producer = 'unknown', host, createdAt = cluster.newestAt } = resource;
    const lack = type === 'missing-mark' ? [`it is missing an ownership tag (${missingMark})`] : [];
    const deathEvidence =
      cluster.state === 'remains' ? 'its cluster has no machines left' : 'no machines were found for its cluster';
    const abandoned = isAbandoned && type !== 'suspected' ? [deathEvidence] : [];
    return copyWith(this.#describe(resource, [...entry.evidence, ...lack, ...abandoned]), {
      cluster: cluster.id,
      type,
      verdict: entry.verdict,
      producer,
      missingMark: type === 'missing-mark' ? missingMark : undefined,
      leftover: abandoned.length > 0 || undefined,
      maybeInstalling: this.#maybeInstalling(cluster, createdAt),
      host,
      reason: entry.reason,
      remedy: entry.remedy,
    });
  }

  #describe(resource: Resource, evidence: string[]): AuditedResource {
    return Object.assign(describeEntry(resource, this.#entryContext), { evidence });
  }

  #maybeInstalling({ machines }: ClusterSummary, createdAt: string | undefined): boolean {
    const { now, minAgeMs = DEFAULT_MIN_AGE_MS } = this.#request;
    const age = ageSeconds(createdAt, now);
    return machines === 0 && age !== undefined && age * 1000 < minAgeMs;
  }
}
