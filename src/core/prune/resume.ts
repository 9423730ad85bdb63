// Adds the tagging steps that let a second run finish an interrupted prune. plugin/kit/prune-tag.ts describes the tag.
import { append, formatPruneTag, PRUNE_KEY, type Resource } from '../../plugin/index.ts';
import type { InventoryIndex } from '../inventory.ts';
import { createLabelStep, type Step } from '../plan/step.ts';
import { type Finding, isAttachment } from './orphans.ts';

export interface Tagging {
  /** In milliseconds since 1970. */
  now: number;
  /** The kinds that can be tagged. */
  kinds: ReadonlySet<string>;
}

/**
 * Adds a step that writes an ownership tag on a resource before its attachments are removed, if they are the only
 * evidence of its owner.
 */
export function addStampSteps(steps: readonly Step[], findings: ReadonlyMap<Resource, Finding>): Step[] {
  const removed = new Set(steps.flatMap(({ action, resource }) => (action === 'remove' ? resource : [])));
  const stamps = new Map<Finding | undefined, Step>();
  for (const step of steps) {
    const finding = findings.get(step.resource);
    if (!finding || !isAttachment(step.resource) || finding.resource.host !== undefined) continue;
    const { resource, cluster } = finding;
    if (!removed.has(resource)) continue;
    if (resource.claims.some((claim) => claim.strength === 'mark' && claim.cluster === cluster)) continue;
    stamps.set(finding, { id: `stamp:${resource.key}`, action: 'stamp', resource, after: [], carries: [] });
  }
  const waiting = steps.map((step) => {
    const stamp = step.action === 'remove' ? stamps.get(findings.get(step.resource)) : undefined;
    return stamp && !step.after.includes(stamp.id) ? { ...step, after: [...step.after, stamp.id] } : step;
  });
  const planned = new Set(steps.map(({ id }) => id));
  return [...[...stamps.values()].filter(({ id }) => !planned.has(id)), ...waiting];
}

/**
 * Adds a step that writes the prune tag on each resource that another step will change. All other steps for the same
 * orphan wait for it.
 */
export function addTagSteps(
  inventory: InventoryIndex,
  steps: readonly Step[],
  findings: ReadonlyMap<Resource, Finding>,
  { now, kinds }: Tagging,
): Step[] {
  const removed = new Set(steps.flatMap(({ action, resource }) => (action === 'remove' ? resource : [])));
  const stamped = new Set(steps.flatMap(({ action, resource }) => (action === 'stamp' ? resource : [])));
  // A link that depends on a quirk counts too, because the cloud may show the quirk only during the run.
  const losesUser = (resource: Resource): boolean =>
    inventory
      .incoming(resource)
      .some(({ from, link }) => (link.relation === 'uses' || link.relation === 'precedes') && removed.has(from));
  const isPart = ({ purpose }: Resource): boolean => purpose?.type === 'machine-part' || purpose?.partOf !== undefined;

  const tagSteps = new Map<Finding | undefined, Step[]>();
  for (const resource of removed) {
    const willChange = stamped.has(resource) || (isPart(resource) && losesUser(resource));
    const value = willChange && kinds.has(resource.kind) ? formatPruneTag(resource, now) : undefined;
    if (value === undefined) continue;
    append(
      tagSteps,
      findings.get(resource),
      createLabelStep(`label:${resource.key}`, resource, { key: PRUNE_KEY, value }),
    );
  }
  const waiting = steps.map((step) => {
    const tags = tagSteps.get(findings.get(step.resource)) ?? [];
    return { ...step, after: [...step.after, ...tags.map(({ id }) => id)] };
  });
  return [...[...tagSteps.values()].flat(), ...waiting];
}
