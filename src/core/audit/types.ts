import type { Gap, Purpose, Usage } from '../../plugin/index.ts';
import type { Price } from '../cost/prices.ts';
import type { Verdict } from '../ownership/verdict.ts';
import type { Cost, ResourceReport } from '../reports/fields.ts';
import type { Action } from './actions.ts';
import type { ClusterSummary } from './summary.ts';

export interface AuditedTarget {
  /** The value of `target` in this target's entries: its name in the config, or else its id. */
  key: string;
  provider: string;
  name?: string;
  /** The project, subscription or vCenter. Absent when it was not reached. */
  id?: string;
  label: string;
  reached: boolean;
  scanned: string[];
  skipped: string[];
  /** How many resources the scan showed, whoever owns them. */
  resources: number;
}

export interface AuditGap extends Gap {
  target: string;
}

/** A command line that is safe to paste, and what a person has to know before running it. */
export interface Removal {
  /** Absent when the guards spare the cluster, or the command line would refuse its id. */
  command?: string;
  caution?: string;
}

export interface ClusterProtection {
  /** `keep` has no end, `until` is an extension or an expiry time, and `live` is an entry in a live source. */
  type: 'keep' | 'until' | 'live';
  reason: string;
  until?: string;
}

export interface AuditedCluster extends ClusterSummary, Removal {
  target: string;
  /** The values of its owner tags. */
  owner?: string;
  protection?: ClusterProtection;
  /** With a price list: what all of its resources cost. */
  cost?: Cost;
  leaks: number;
  orphans: number;
  /** How many of its resources a destroy would have to leave for a person to decide. */
  blocked: number;
  /** The cluster has no machine, and one of its resources is younger than the minimum age. */
  maybeInstalling: boolean;
  /** What a dry run of its destroy would list. */
  resources: ResourceReport[];
}

export interface AuditedResource extends Price {
  target: string;
  key: string;
  kind: string;
  id: string;
  name: string;
  evidence: string[];
  createdAt?: string;
  ageSeconds?: number;
  holdsData?: boolean;
  usage?: Usage;
}

/** An idle resource that no cluster claims. */
export interface IdleResource extends AuditedResource {
  /** It has not been used since this time. It may have been idle for longer. */
  idleSince?: string;
  idleSeconds?: number;
  /** `prune --unowned` does not consider it, so a person has to delete it with the cloud's own tools. */
  reportOnly?: boolean;
  /** A keep tag, a keep rule or a lock protects it. */
  kept?: boolean;
  /** The values of its owner tags. */
  owner?: string;
}

/** A resource that no cluster claims, and that is not known to be idle. */
export interface UsedResource extends Omit<AuditedResource, 'evidence'> {
  /** The required tags that it lacks. */
  missingTags?: string[];
}

/** The resources that are in use, belong to no cluster, and share one of the user's own tags. */
export interface TagGroup {
  target: string;
  /** The shared tags, each as `key` or `key=value`. It is empty for the resources that cannot be tagged. */
  tags: string[];
  counts: Record<string, number>;
  usage: Required<Usage>;
  cost?: Cost;
  resources: UsedResource[];
}

/** The leftovers, orphans and idle resources, each counted once. The fields of `Cost` need a price list. */
export interface Waste extends Required<Usage>, Partial<Cost> {
  resources: number;
}

export interface OwnerCost extends Cost {
  /** It is absent for the resources that have no owner tag. */
  owner?: string;
  resources: number;
}

/** What all the scanned resources cost, whether they are wasted or not. */
export interface CostBreakdown extends Cost {
  /** The keys that the price list lacks. */
  missingRates: string[];
  /** The most expensive comes first. A cluster's resources count for the cluster's owner. */
  byOwner: OwnerCost[];
}

/** One row of `list --resources`. */
export interface ListedResource extends Omit<AuditedResource, 'evidence'> {
  /**
   * - `cluster`, `leftover`, `orphan`: it belongs to `cluster`, and the last two are waste.
   * - `suspected`: it may belong to `cluster`.
   * - `cloud`: it belongs to the cloud itself or to another project, or is a part of another resource.
   * - `idle`, `untagged`, `group`: it is in the audit's `unowned`, `untagged` or `groups`.
   */
  category: 'cluster' | 'leftover' | 'orphan' | 'suspected' | 'cloud' | 'idle' | 'untagged' | 'group';
  cluster?: string;
  /** The tags of its group. */
  group?: string;
  /** The values of its cluster's owner tags, or else of its own. */
  owner?: string;
  tags: string[];
}

export type LeakType = 'missing-mark' | 'remains' | 'suspected';

export interface Leak extends AuditedResource, Removal {
  cluster: string;
  type: LeakType;
  verdict: Verdict;
  /** The tool that probably created the resource, or `unknown`. */
  producer: string;
  missingMark?: string;
  /** Its cluster has no machines left, so it counts as waste. */
  leftover?: boolean;
  maybeInstalling: boolean;
  /** For an attachment: the key of the borrowed resource that contains it. */
  host?: string;
  /** Why the suggested command would keep the resource. `remedy` says how to have it deleted. */
  reason?: string;
  remedy?: string;
}

/** A running cluster's resource that the cluster no longer refers to. */
export interface Orphan extends AuditedResource {
  cluster: string;
  type: Purpose['type'];
  /** Why a prune would only report it, and not delete it. */
  reason?: string;
  /** The prune command that deletes it. */
  command?: string;
}

export interface ProducerLeaks {
  producer: string;
  leaks: number;
  /** How many of the leaks lack an ownership tag that the producer should have set. */
  missingMarks: number;
  clusters: number;
  counts: Record<string, number>;
}

/** The use of one quota. The other amounts are in the same unit as `used`. */
export interface QuotaUse {
  target: string;
  service: string;
  name: string;
  region?: string;
  used: number;
  /** Absent if the quota is unlimited. */
  limit?: number;
  leaks: number;
  orphans: number;
  unowned: number;
  /** How much would be freed by deleting the leftovers, the orphans and the idle resources that nothing protects. */
  freeable: number;
}

export interface Totals {
  clusters: number;
  leaks: number;
  orphans: number;
  unowned: number;
  untagged: number;
  gaps: number;
}

export interface Change {
  list: 'clusters' | 'leaks' | 'unowned';
  target: string;
  kind: string;
  id: string;
  name: string;
  cluster?: string;
}

export interface Comparison {
  since: string;
  new: Change[];
  gone: Change[];
  /** Entries of the earlier audit that are missing now, in a target that this audit could not read completely. */
  unseen: Change[];
}

/** What one target adds to an audit. */
export interface AuditPart {
  target: AuditedTarget;
  gaps: AuditGap[];
  notes: string[];
  /** What to do. In a whole report, the most expensive entry comes first. */
  actions: Action[];
  clusters: AuditedCluster[];
  leaks: Leak[];
  orphans: Orphan[];
  unowned: IdleResource[];
  untagged: UsedResource[];
  groups: TagGroup[];
  quotas: QuotaUse[];
  /** It is absent without a price list. */
  cost?: CostBreakdown;
  /** Every resource, if the request asked for that. */
  inventory?: ListedResource[];
}

/** The report of an audit, exactly as `--format json` prints it. */
export interface AuditReport extends Omit<AuditPart, 'target' | 'inventory'> {
  schemaVersion: 1;
  type: 'audit';
  generatedAt: string;
  /** The cluster that it was narrowed to. */
  cluster?: string;
  /** Orphans count as leaks here. `waste-found` means that there are only idle resources. */
  outcome: 'clean' | 'nothing-found' | 'leaks-found' | 'waste-found' | 'incomplete';
  exitCode: 0 | 1 | 4;
  /** `usage` is the quota that the clusters use. */
  totals: Totals & { usage: Required<Usage> };
  waste: Waste;
  targets: (AuditedTarget & { totals: Totals; waste: Waste; cost?: Cost })[];
  producers: ProducerLeaks[];
  comparison?: Comparison;
}
