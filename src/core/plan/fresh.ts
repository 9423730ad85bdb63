// Judges a step again just before it runs, using a read that is newer than the plan. If there is any doubt, the step is
// left to the next scan.
import type { Claim, FreshFacts, Link, Resource } from '../../plugin/index.ts';
import { formatName } from '../inventory.ts';
import { findKeep } from '../keep.ts';
import { getClusterFor, type Plan } from './plan.ts';
import type { Step } from './step.ts';

/** A change to a resource that makes the plan invalid for it. */
export interface Change {
  resource: Resource;
  /** A sentence that names the resource. */
  reason: string;
}

/**
 * Finds the first change that a fresh read of `subject` shows, in it or in any other resource that the plan removes.
 */
export function findChange(plan: Plan, subject: Resource, read: readonly FreshFacts[]): Change | undefined {
  const { inventory } = plan.ownership;
  for (const fresh of read) {
    const resource = inventory.get(fresh.key);
    if (resource && (resource === subject || plan.removals.has(resource))) {
      const started = plan.picked && fresh.running && !resource.running ? 'has been started' : undefined;
      const description =
        started ??
        describeNewKeep(plan, resource, fresh) ??
        describeOwnerChange(plan, resource, fresh, resource === subject);
      if (description) return { resource, reason: `${formatName(resource)} ${description}` };
    }
    for (const link of fresh.links) {
      const change = findNewLink(plan, { ...link, from: link.from ?? fresh.key }, resource === undefined);
      if (change) return change;
    }
  }
  return undefined;
}

/**
 * Finds an ownership tag that the resource did not have before. A tag for the cluster itself, such as the one that
 * cloudreap writes, is ignored.
 */
export function findNewTag(before: Resource, claims: readonly Claim[], cluster: string): Claim | undefined {
  return claims.find(
    (claim) => claim.strength === 'mark' && claim.cluster !== cluster && !hasClaim(before.claims, claim),
  );
}

function hasClaim(claims: readonly Claim[], { evidence, strength }: Claim): boolean {
  return claims.some((claim) => claim.evidence === evidence && claim.strength === strength);
}

function describeNewKeep(plan: Plan, resource: Resource, fresh: FreshFacts): string | undefined {
  const { ownership } = plan;
  const cluster = getClusterFor(plan, resource);
  const { name = resource.name, labels, keepMark, protection } = fresh;
  const owners = [cluster, ...(ownership.getAttribution(resource)?.overruled ?? [])];
  const keep = findKeep({ ...resource, name, labels, keepMark, protection }, owners, ownership.policy);
  return keep && keep.type !== findKeep(resource, owners, ownership.policy)?.type
    ? `has changed, and ${keep.reason}`
    : undefined;
}

function describeOwnerChange(
  plan: Plan,
  resource: Resource,
  { name = resource.name, claims, inherits }: FreshFacts,
  hasNamePatterns: boolean,
): string | undefined {
  const { ownership } = plan;
  const cluster = getClusterFor(plan, resource);
  if (resource.automatic) return undefined;
  if (name !== resource.name) return `has been renamed to ${name}`;
  const gained = findNewTag(resource, claims, cluster);
  if (gained) return `has a new ownership tag (${gained.evidence})`;
  // A new ownership tag for this cluster is proof enough, whatever has become of the earlier evidence.
  const isNewlyTagged = claims.some(
    (claim) => claim.strength === 'mark' && claim.cluster === cluster && !hasClaim(resource.claims, claim),
  );
  if (isNewlyTagged) return undefined;
  const { claims: proof = [], rule } = ownership.getAttribution(resource) ?? {};
  const lost = proof.find((claim) => (hasNamePatterns || claim.strength === 'mark') && !hasClaim(claims, claim));
  if (lost) return `has lost the evidence of its owner (${lost.evidence})`;
  // Some inheritance rules only confirm a name on the resource itself, so that name must still be there.
  const isConfirmed = (claim: Claim): boolean => claim.nameKind === 'controller' && claim.cluster === rule?.only;
  const confirmed = resource.claims.find(isConfirmed);
  if (confirmed && !claims.some(isConfirmed)) return `has lost the evidence of its owner (${confirmed.evidence})`;
  const stillInherits = inherits?.some(
    ({ evidence, from }) => evidence === rule?.evidence && from.every((key) => rule.from.includes(key)),
  );
  return rule && stillInherits === false
    ? 'is no longer part of the resource that linked it to the cluster'
    : undefined;
}

/** Reports a link that the scan did not show, between a resource that the plan removes and one that it does not. */
function findNewLink(plan: Plan, link: Link & { from: string }, isFromNewResource: boolean): Change | undefined {
  const { inventory } = plan.ownership;
  const from = inventory.get(link.from);
  const to = inventory.get(link.to);
  const removals = [from, to].filter((end) => end !== undefined && plan.removals.has(end));
  const [resource] = removals;
  if (!resource || removals.length > 1 || link.sameCluster) return undefined;
  const declares = (end: Resource | undefined): boolean =>
    end?.links.some(
      (one) => one.relation === link.relation && one.to === link.to && (one.from ?? end.key) === link.from,
    ) ?? false;
  const isEdge =
    from && inventory.outgoing(from).some((edge) => edge.to === to && edge.link.relation === link.relation);
  if (!isFromNewResource && (isEdge || declares(from) || declares(to))) return undefined;
  const other = resource === to ? from : to;
  const key = resource === to ? link.from : link.to;
  const asTarget = link.relation === 'dies-with' ? 'would now be deleted together with' : 'is now needed by';
  const description = resource === from ? 'is now connected to' : asTarget;
  return {
    resource,
    reason: `${formatName(resource)} ${description} ${other ? formatName(other) : key}, which is not in the plan`,
  };
}

/**
 * Lists the other resources that the decision to run this step depends on, and that must be checked with it:
 * - those that would block its resources if they were kept, but need not be deleted first, such as a port's machine;
 * - those that prove who owns its resources, or that contain them.
 *
 * Resources for which `isPast` is true are left out, such as those whose deletion has already been sent.
 */
export function listEvidenceSources(plan: Plan, step: Step, isPast: (resource: Resource) => boolean): Resource[] {
  const { ownership, removals, picked } = plan;
  const { inventory } = ownership;
  const own = new Set([step.resource, ...step.carries]);
  const found = new Set(own);
  for (const resource of found) {
    const { parents = [], shownBy } = ownership.getAttribution(resource) ?? {};
    const dependents = inventory
      .incoming(resource)
      .flatMap(({ from, link }) =>
        link.relation === 'keeps' && removals.has(from) && removals.has(resource) ? from : [],
      );
    const parent = picked && inventory.get(resource.purpose?.partOf ?? resource.host ?? '');
    const protectors = picked?.listProtectors?.(resource) ?? [];
    for (const source of [
      ...dependents,
      ...parents,
      ...protectors,
      shownBy,
      parent,
      ownership.findContainer(resource),
    ]) {
      if (source && !isPast(source)) found.add(source);
    }
  }
  return [...found].filter((resource) => !own.has(resource) && !resource.automatic);
}

/** Returns the blocker, together with the resources in the plan that cannot be deleted while it exists. */
export function findBlockedBy({ ownership, removals }: Plan, blocker: Resource): Set<Resource> {
  const blocked = new Set([blocker]);
  for (const resource of blocked) {
    for (const { to, link } of ownership.inventory.outgoing(resource)) {
      if (link.relation !== 'precedes' && removals.has(to)) blocked.add(to);
    }
  }
  return blocked;
}
