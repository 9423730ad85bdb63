// Plans a prune. It decides which of the findings from orphans.ts are deleted, by their age, their keep tags and
// whatever still needs them.
import {
  append,
  findChangeBeforePrune,
  formatDuration,
  type Gap,
  groupBy,
  type Inspection,
  type Resource,
} from '../../plugin/index.ts';
import { type Edge, isMachine, formatName } from '../inventory.ts';
import type { Ownership } from '../ownership/ownership.ts';
import { option, phrase } from '../phrase.ts';
import { sortTopologically } from '../plan/graph.ts';
import { type Cause, describeGap, type Block } from '../plan/blocks.ts';
import { buildSteps, putPartsFirst, type StepOptions } from '../plan/order.ts';
import type { Picked, Plan } from '../plan/plan.ts';
import { indexStepsByResource } from '../plan/step.ts';
import { BY_HAND, type Finding, isAttachment, isData, type Selection } from './orphans.ts';
import { type References, keptBecause } from './references.ts';
import { addStampSteps, addTagSteps, type Tagging } from './resume.ts';

export const DEFAULT_OLDER_THAN_MS = 24 * 3_600_000;

export interface PrunePolicy extends Selection {
  cluster?: string;
  olderThanMs: number;
  /** Only these kinds are deleted. */
  kinds?: readonly string[];
  /** The keys of the orphans that a person approved or an earlier pass announced. Nothing else is deleted. */
  approved?: ReadonlySet<string>;
  /**
   * The keys of the resources that were old enough when this run began. Their age is not checked again, because the
   * run's own steps may have changed them since.
   */
  aged?: ReadonlySet<string>;
}

export interface PruneFacts extends StepOptions {
  /** In milliseconds since 1970. */
  now: number;
  references: References;
  findings: readonly Finding[];
  /** The result of each resource's inspection, or the failure if it could not be inspected. */
  inspections?: ReadonlyMap<Resource, Inspection | Gap>;
  /** Whether a failed listing or a skipped service could hide a machine. */
  machinesHidden: boolean;
  /** If this is absent, the plan writes no prune tags for a rerun. */
  tagging?: Tagging;
}

export interface PrunePlan extends Plan {
  picked: Picked;
  /** For each resource in the plan, the finding that it belongs to. */
  findings: ReadonlyMap<Resource, Finding>;
  /** The resources that pass every test for an orphan, but are only reported and not deleted. */
  reported: ReadonlySet<Resource>;
  references: References;
  /** What the plan was made from, so that a part of it can be planned without reading anything again. */
  facts: PruneFacts;
  /** The failed listings, from both the cloud and Kubernetes. */
  gaps: Gap[];
  /** Notes about the resources that were not judged, because they may belong to another cluster. */
  notes?: readonly string[];
  tagging?: Tagging;
}

export function planPrune(ownership: Ownership, policy: PrunePolicy, facts: PruneFacts): PrunePlan {
  const isWanted = (resource: Resource): boolean => isOfWantedKind(ownership, policy, resource);
  const orphans = new Map<Resource, string[]>();
  const findings = new Map<Resource, Finding>();
  const blocks = new Map<Resource, Block>();
  const removals = new Set<Resource>();
  const reported = new Set<Resource>();
  const toEntry = (gap: Gap): [string, Gap] => [`${gap.scope} ${gap.message}`, gap];
  const gaps = new Map([...ownership.inventory.gaps, ...facts.references.gaps].map(toEntry));
  for (const finding of facts.findings) {
    const { resource: parent, parts, evidence } = finding;
    const wanted = [parent, ...parts].filter(isWanted);
    if (!wanted.length) continue;
    const inspection = facts.inspections?.get(parent);
    if (finding.cause?.gap) gaps.set(...toEntry(finding.cause.gap));
    if (isGap(inspection)) gaps.set(...toEntry(inspection));
    const guard = finding.cause && !finding.isReported ? undefined : checkOrphan(ownership, finding, policy, facts);
    const cause = finding.cause ?? guard;
    if (finding.isReported && !guard) reported.add(parent);
    for (const resource of wanted) {
      orphans.set(resource, [resource === parent ? evidence : `it is part of ${formatName(parent)}`]);
      findings.set(resource, finding);
      if (cause) blocks.set(resource, { state: cause.state, blockers: [], cause });
      else removals.add(resource);
    }
  }
  keepServingGroups(facts.findings, removals, blocks);
  const children = addChildren(ownership, removals, findings);
  keepWhatIsNeeded(ownership, removals, blocks, findings, isWanted);
  for (const [resource, parent] of children) {
    blocks.delete(resource);
    if (removals.has(resource)) orphans.set(resource, [`it is deleted along with ${formatName(parent)}`]);
  }
  const picked = { noun: 'an orphan', evidence: orphans };
  const plan = { cluster: policy.cluster ?? '', ownership, blocks, picked, findings, reported, tagging: facts.tagging };
  return {
    ...plan,
    ...orderPrune(plan, removals, facts),
    references: facts.references,
    facts,
    gaps: [...gaps.values()],
  };
}

/** Builds the ordered steps for these removals. It is called again if the cloud turns out to need a different order. */
export function orderPrune(
  { ownership, findings, tagging }: Pick<PrunePlan, 'ownership' | 'findings' | 'tagging'>,
  toRemove: ReadonlySet<Resource>,
  options: StepOptions,
): Pick<Plan, 'steps' | 'removals'> {
  const removals = buildSteps(ownership, toRemove, options);
  const stamped = addStampSteps(removals, findings);
  const all = tagging ? addTagSteps(ownership.inventory, stamped, findings, tagging) : stamped;
  putPartsFirst(all);
  // The sort drops the steps of a cycle. They are added back, so that the report lists them as left.
  const steps = [...new Set([...sortTopologically(all), ...all])];
  return { steps, removals: indexStepsByResource(steps) };
}

/**
 * Whether the resource is of a kind that the user asked for. A resource cannot be deleted without its attachments, so
 * they count as its kind too.
 */
function isOfWantedKind({ inventory }: Ownership, { kinds }: PrunePolicy, resource: Resource): boolean {
  if (!kinds || kinds.includes(resource.kind)) return true;
  const parent = isAttachment(resource) ? inventory.get(resource.purpose?.partOf ?? '') : undefined;
  return parent !== undefined && parent.host === undefined && kinds.includes(parent.kind);
}

/**
 * Keeps a security group on the nodes while the load balancer whose traffic it admits is kept. That happens, for
 * example, if the load balancer has healthy members after a restore of etcd.
 */
function keepServingGroups(findings: readonly Finding[], removals: Set<Resource>, blocks: Map<Resource, Block>): void {
  const keptByObject = new Map<string, Resource>();
  for (const { resource, cluster } of findings) {
    if (removals.has(resource) || !(resource.endpoint || resource.host)) continue;
    for (const object of resource.purpose?.objects ?? []) keptByObject.set(`${cluster} ${object}`, resource);
  }
  for (const { resource, cluster, parts } of findings) {
    const [blocker] = (resource.purpose?.serves ?? []).flatMap(
      (object) => keptByObject.get(`${cluster} ${object}`) ?? [],
    );
    if (!blocker || !parts.length) continue;
    const cause = keptBecause(`it allows traffic from ${formatName(blocker)}, which is kept`);
    for (const member of [resource, ...parts])
      if (removals.delete(member)) blocks.set(member, { state: cause.state, blockers: [blocker], cause });
  }
}

function isGap(inspection: Inspection | Gap | undefined): inspection is Gap {
  return inspection !== undefined && 'scope' in inspection;
}

/** Returns the first reason to keep an orphan, or undefined if it may be deleted. */
function checkOrphan(
  ownership: Ownership,
  finding: Finding,
  policy: PrunePolicy,
  facts: PruneFacts,
): Cause | undefined {
  const { inventory } = ownership;
  const { resource: parent, parts, type } = finding;
  const inspection = facts.inspections?.get(parent);
  if (isGap(inspection)) return { ...describeGap(inspection), reason: `cloudreap could not read ${inspection.scope}` };
  if (inspection?.inUse !== undefined) return keptBecause(`it ${inspection.inUse}`);
  if (type === 'machine' && isData(finding) && inspection?.poweredOffAt === undefined)
    return keptBecause('the cloud does not report when it was powered off', BY_HAND);
  const members = [parent, ...parts];
  // A prune does not tag a server, because a failed one accepts no metadata. The tags on its parts are used instead.
  const labels = members.flatMap((member) => member.labels ?? []);
  const keep = findKeep(ownership, members);
  if (keep) return keep;
  for (const resource of members) {
    const tooYoung = policy.aged?.has(resource.key)
      ? undefined
      : explainTooYoung(resource, labels, inspection, policy, facts.now);
    if (tooYoung !== undefined)
      return keptBecause(
        `${resource === parent ? 'it' : formatName(resource)} ${tooYoung}`,
        phrase`wait until it is older, or lower ${option('olderThanMs')}`,
      );
  }
  // Any failed listing could hide a disk's snapshot or its user. For other resources, only the listings in `needs`
  // matter.
  const isOnDisk = isData(finding) || members.some(({ usage }) => usage?.diskGb);
  const gap = inventory.gaps.find(({ scope }) => isOnDisk || members.some(({ needs }) => needs?.includes(scope)));
  if (gap) return describeGap(gap);
  if (facts.machinesHidden)
    return {
      state: 'held',
      reason: 'a failed listing or a skipped service may hide a machine that uses it',
      remedy: phrase`run again when every listing works, and without ${option('skip')}`,
      isGap: true,
    };
  const locked = members.find(({ protection }) => protection);
  if (locked?.protection)
    return { state: 'blocked', ...locked.protection, reason: `${formatName(locked)} ${locked.protection.reason}` };
  const isApproved = members.every(
    (member) => (policy.approved?.has(member.key) ?? true) || !isOfWantedKind(ownership, policy, member),
  );
  return isApproved ? undefined : keptBecause('it was not in the approved plan', 'make a new plan to delete it');
}

/** Finds a keep tag or rule that covers one of these resources, or its host. `ownership` may be from a later scan. */
export function findKeep(ownership: Ownership, resources: readonly Resource[]): Cause | undefined {
  for (const key of resources.flatMap((resource) => [resource.key, resource.host ?? ''])) {
    const resource = ownership.inventory.get(key);
    const keep = resource && ownership.findKeep(resource);
    if (resource && keep?.type === 'user') return keptBecause(`${formatName(resource)} ${keep.reason}`, keep.remedy);
  }
  return undefined;
}

/** Returns the reason why the resource is not known to be old enough, or undefined if it is. */
function explainTooYoung(
  resource: Resource,
  labels: string[],
  inspection: Inspection | undefined,
  { olderThanMs }: PrunePolicy,
  now: number,
): string | undefined {
  if (olderThanMs === 0) return undefined;
  const changedAt =
    findChangeBeforePrune(resource) ??
    findChangeBeforePrune({ changedAt: resource.changedAt, labels }) ??
    resource.changedAt;
  const times = [resource.createdAt, changedAt, inspection?.changedAt, inspection?.poweredOffAt].flatMap((time) =>
    time ? Date.parse(time) : [],
  );
  // A part without a date is judged by the age of its parent.
  if (!times.length) return resource.purpose?.partOf ? undefined : 'has no creation date, so its age is unknown';
  const ageMs = Math.max(0, now - Math.max(...times));
  return ageMs >= olderThanMs
    ? undefined
    : `was last changed ${formatDuration(ageMs)} ago, and the minimum age is ${formatDuration(olderThanMs)}`;
}

/**
 * Adds to `removals` the children that the cloud deletes along with an orphan and that have no use without it. Returns
 * a map from each of them to its parent.
 */
function addChildren(
  ownership: Ownership,
  removals: Set<Resource>,
  findings: Map<Resource, Finding>,
): Map<Resource, Resource> {
  const { inventory } = ownership;
  const children = new Map<Resource, Resource>();
  for (const parent of removals) {
    for (const { from, link } of inventory.incoming(parent)) {
      if (link.relation !== 'dies-with' || findings.has(from) || ownership.findKeep(from)) continue;
      const inheritsOwner =
        ownership.getAttribution(from)?.parents?.includes(parent) && !from.holdsData && !from.purpose;
      const isOwnAttachment = from.host !== undefined && ownership.owns(findings.get(parent)?.cluster ?? '', from);
      const isDeletedToo = from.automatic
        ? inventory.listParents(from).every((one) => removals.has(one))
        : inheritsOwner || isOwnAttachment;
      if (!isDeletedToo) continue;
      removals.add(from);
      children.set(from, parent);
      findings.set(from, findings.get(parent) as Finding);
    }
  }
  return children;
}

/**
 * Takes out of `removals` every resource that a kept resource needs, together with the rest of its finding. A resource
 * that is kept this way may need others in turn, so this repeats until nothing changes.
 */
function keepWhatIsNeeded(
  ownership: Ownership,
  removals: Set<Resource>,
  blocks: Map<Resource, Block>,
  findings: ReadonlyMap<Resource, Finding>,
  isWanted: (resource: Resource) => boolean,
): void {
  if (!removals.size) return;
  const children = indexChildren(ownership);
  const groups = groupBy([...removals], (resource) => findings.get(resource));
  let previousSize = -1;
  while (previousSize !== removals.size) {
    previousSize = removals.size;
    for (const resource of removals) {
      const need = findBlocker(ownership, resource, removals, children);
      if (!need) continue;
      const { blocker, how } = need;
      const earlier = blocks.get(blocker)?.cause;
      const remedy =
        isWanted(blocker) || !blocker.purpose
          ? undefined
          : phrase`add ${option('kinds', blocker.kind)} if ${formatName(blocker)} is also an orphan`;
      const cause = earlier?.isGap
        ? earlier
        : keptBecause(`${formatName(blocker)} is kept, and it ${how} ${formatName(resource)}`, remedy);
      for (const member of groups.get(findings.get(resource)) ?? []) {
        removals.delete(member);
        blocks.set(member, { state: cause.state, blockers: [blocker], cause });
      }
    }
  }
}

/** An audit plans a prune for each cluster, and must not walk the whole scan each time. */
const childrenByOwnership = new WeakMap<Ownership, Map<Resource, Resource[]>>();

/** Maps each resource to the resources whose owner is known through it. */
function indexChildren(ownership: Ownership): Map<Resource, Resource[]> {
  const known = childrenByOwnership.get(ownership);
  if (known) return known;
  const children = new Map<Resource, Resource[]>();
  for (const resource of ownership.inventory.resources())
    for (const parent of listOwnerEvidence(ownership, resource)) append(children, parent, resource);
  childrenByOwnership.set(ownership, children);
  return children;
}

/** Lists the resources that show which cluster this one belongs to. */
function listOwnerEvidence(ownership: Ownership, resource: Resource): readonly Resource[] {
  const { shownBy, parents } = ownership.getAttribution(resource) ?? {};
  return parents ?? (shownBy ? [shownBy] : []);
}

/** Finds a kept resource that needs this one. `how` describes the dependency, for the message. */
function findBlocker(
  ownership: Ownership,
  resource: Resource,
  removals: ReadonlySet<Resource>,
  children: ReadonlyMap<Resource, Resource[]>,
): { blocker: Resource; how: string } | undefined {
  const { inventory } = ownership;
  const edges = inventory.incoming(resource);
  const detached = new Set(edges.flatMap(({ from }) => (removals.has(from) ? from.host : [])));
  const blocks = ({ from, link }: Edge): boolean => {
    if (removals.has(from) || link.relation === 'precedes' || from.key === resource.host) return false;
    // A managed resource group has `keeps` links to its contents only to stop a teardown from deleting them one by one.
    if (link.relation === 'keeps' && from.key === resource.container && !link.blocksPrune) return false;
    // The part's parent is an orphan too, and is kept only because `--kind` excludes it.
    if (link.sameCluster && from.key === resource.purpose?.partOf) return false;
    // A child that the cloud created for several parents survives with the other parents, so it does not block this
    // one.
    if (link.relation === 'dies-with' && from.automatic && !ownership.findKeep(from))
      return inventory.listParents(from).length === 1;
    // If the user's attachment to this resource is removed too, it no longer uses the resource.
    return !detached.has(from.key);
  };
  const user = edges.find(blocks)?.from;
  if (user) return { blocker: user, how: 'needs' };
  const disk =
    isMachine(resource) && inventory.listNeighbours(resource).find((one) => one.holdsData && !removals.has(one));
  if (disk) return { blocker: disk, how: 'is attached to' };
  const child = children
    .get(resource)
    ?.find((one) => !removals.has(one) && listOwnerEvidence(ownership, one).every((parent) => removals.has(parent)));
  return child && { blocker: child, how: 'is linked to the cluster only through' };
}
