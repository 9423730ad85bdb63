// A group with `managedBy` is part of its manager. Azure deletes it, and everything in it, when the manager is deleted.
import { groupBy, type Protection } from 'cloudreap/plugin';
import { parseGroupId, parseName } from '../client/ids.ts';
import { isDnsRecord } from '../kinds/shared/kind.ts';
import { toKey, toListingScope } from '../kinds/shared/lookup.ts';
import { link } from '../links.ts';
import { type Draft, type Drafts, findGroup, isInManagedGroup } from './drafts.ts';
import { findServiceOf } from './managed-clusters.ts';
import { findManager } from './managers.ts';
import { EVERY_LISTING } from './scopes.ts';

/** Call this after all other inheritance rules have been added, because its rules take precedence over them. */
export function relateManagedGroups(drafts: Drafts): void {
  const managed = [...drafts.values()].filter((draft) => isInManagedGroup(drafts, draft));
  const contents = groupBy(managed, (draft) => findGroup(drafts, draft));
  for (const group of drafts.values()) {
    if (!group.facts.manager) continue;
    const manager = findManager(drafts, group);
    const inside = contents.get(group) ?? [];
    adoptContents(group, inside);
    if (manager) bindToManager(group, manager);
    else protectWithoutManager(drafts, group, inside);
    for (const draft of [group, ...inside]) leaveToService(draft, group, manager);
  }
}

/** The contents are deleted only with the group, and are all kept if it is. */
function adoptContents({ resource: group }: Draft, contents: readonly Draft[]): void {
  for (const { resource, kind } of contents) {
    if (resource.automatic) continue;
    resource.inherits = [{ from: [group.key], evidence: 'part of the managed' }, ...(resource.inherits ?? [])];
    if (!isDnsRecord(kind)) link(resource, 'dies-with', group);
    group.links.push({ relation: 'keeps', to: resource.key });
  }
}

function bindToManager({ resource: group }: Draft, { resource: manager }: Draft): void {
  group.inherits = [{ from: [manager.key], evidence: 'managed by and deleted together with' }];
  link(group, 'dies-with', manager);
  link(manager, 'keeps', group);
  // Any failed listing could hide a resource in the group that has to be kept.
  manager.needs = [...(manager.needs ?? []), ...EVERY_LISTING, toListingScope('lock')];
}

function protectWithoutManager(drafts: Drafts, group: Draft, contents: readonly Draft[]): void {
  const { manager = '', isManagerGone } = group.facts;
  // Azure is already deleting the group after its manager, so cloudreap only has to wait for that to finish.
  if (isManagerGone && group.resource.status === 'Deleting') return;
  const protection: Protection = isManagerGone
    ? {
        reason: `belongs to a managed resource group whose manager, ${manager}, no longer exists`,
        remedy:
          `check that nothing in the resource group ${group.resource.name} is needed, ` +
          'then delete the group with az group delete',
      }
    : {
        reason: `belongs to a resource group that is managed by ${manager}`,
        remedy: 'delete it through the service that manages the group',
      };
  for (const { resource } of [group, ...contents]) resource.protection = protection;
  if (isManagerGone) return;
  // The group counts as the control plane, so that a cluster without nodes is not taken for leftovers.
  if (group.facts.standsForCluster) group.resource.role = 'machine';
  // The manager could not be read. Deleting the group that contains it would delete it unseen, so that is blocked.
  const managerGroup = drafts.get(toKey(parseGroupId(manager) ?? ''));
  if (managerGroup) link(group.resource, 'keeps', managerGroup.resource);
}

/**
 * The service decides which resources in its group it needs. Only those that Kubernetes created there for a Service or
 * a PersistentVolumeClaim can be orphans.
 */
function leaveToService(draft: Draft, group: Draft, manager: Draft | undefined): void {
  const { resource, facts } = draft;
  const producer = findServiceOf(group.facts.manager ?? '');
  const isOfMachine = resource.purpose?.type === 'machine' || resource.purpose?.type === 'machine-part';
  if (isOfMachine) resource.purpose = undefined;
  resource.missingMark = undefined;
  resource.urgent = undefined;
  // The group decides which cluster a node belongs to. That cluster's id may differ from the name in the node's tag.
  resource.claims = resource.claims.filter(({ probable }) => !probable);
  // The service copies the cluster's tags to the resources that it creates, so they look as if the cluster's producer
  // had created them.
  if (producer && [undefined, manager?.resource.producer].includes(resource.producer))
    resource.producer = producer.name;

  const name = producer?.service?.title ?? parseName(group.facts.manager ?? '');
  if (manager?.facts.deniesChanges)
    resource.tagHazard = {
      reason: `${name} has a deny assignment on the resource group, which blocks almost all changes`,
    };
  if (producer) resolveControllerName(draft);
  if (manager && producer?.service?.allowsPruning && !manager.facts.deniesChanges) {
    // The service's own tag on a Service's address does not make it needed.
    if (resource.purpose?.type === 'service')
      resource.idle = facts.usedBy?.length ? undefined : 'it is not attached to anything';
    else if (!resource.purpose) resource.idle = undefined;
    return;
  }
  facts.pruneDoubt = `its resource group is managed by ${name}, and only that service may change resources in it`;
  if (resource.purpose) resource.purpose = { ...resource.purpose, doubt: facts.pruneDoubt };
  resource.idle = undefined;
}

/**
 * Every cluster of the service has the controller name `kubernetes`. That is not ambiguous here, because the group
 * belongs to one cluster.
 */
function resolveControllerName({ resource: { purpose }, facts }: Draft): void {
  facts.groupEvidence = undefined;
  facts.controllerName = undefined;
  if (purpose) purpose.controllerName = undefined;
}
