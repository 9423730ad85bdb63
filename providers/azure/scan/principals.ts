import { groupBy, orNothing, type Resource } from 'cloudreap/plugin';
import { isUnsupported } from '../client/errors.ts';
import { parseName } from '../client/ids.ts';
import { managedIdentity } from '../kinds/managed-identity.ts';
import { roleAssignment } from '../kinds/role-assignment.ts';
import { toListingScope } from '../kinds/shared/lookup.ts';
import { inherit, link } from '../links.ts';
import type { Scan } from './context.ts';
import { type Draft, type Drafts, findGroup, toDraft } from './drafts.ts';

export interface Principal {
  resource: Resource;
  principalId: string;
  /** For a user-assigned identity: the key of its group. */
  group?: string;
}

/** Lists the resources that a cluster may own or that `mayBeDeleted` accepts, and that a role can be assigned to. */
export function listPrincipals(drafts: Drafts, mayBeDeleted: (draft: Draft) => boolean): Principal[] {
  return [...drafts.values()].flatMap((draft) => {
    const {
      resource,
      facts: { principalId },
      owners,
      kind,
      group,
    } = draft;
    if (!principalId || !(mayBeDeleted(draft) || owners.length || findGroup(drafts, draft)?.owners.length)) return [];
    return [{ resource, principalId, group: kind === managedIdentity ? group : undefined }];
  });
}

/**
 * Azure keeps a role assignment after its principal is deleted, and only the principal shows which cluster it belongs
 * to.
 */
export async function addRoleAssignments(
  drafts: Drafts,
  principals: Principal[],
  { arm, log, options, signal }: Scan,
): Promise<void> {
  if (!principals.length) return;
  const byId = groupBy(principals, ({ principalId }) => principalId.toLowerCase());
  const { service, name: kind } = roleAssignment;
  const found = await log.read(service, toListingScope(kind), () =>
    arm
      .listType(arm.root, roleAssignment, signal, (record) => toDraft(record, options, true))
      .catch(orNothing(isUnsupported)),
  );
  for (const { resource } of principals) resource.needs = [...(resource.needs ?? []), toListingScope(kind)];
  for (const draft of found ?? []) {
    const [principal] = byId.get(draft.facts.principalId?.toLowerCase() ?? '') ?? [];
    if (!principal || !arm.contains(draft.resource.id)) continue;
    assign(drafts, draft, principal);
    drafts.set(draft.resource.key, draft);
  }
}

function assign(drafts: Drafts, draft: Draft, principal: Principal): void {
  const { resource } = draft;
  const scope = resource.id.split('/').slice(0, -4).join('/');
  resource.name = `${principal.resource.name} on ${parseName(scope)}`;
  inherit(draft, { from: [principal.resource.key], evidence: 'role assignment of' });
  link(resource, 'uses', principal.resource);
  link(principal.resource, 'keeps', resource, { sameCluster: true });
  // Deleting a group deletes the role assignments in it, even if the login may not delete them directly. The link is
  // optional, so an assignment never blocks the group.
  const group = findGroup(drafts, draft);
  if (group?.owners.length && draft.group === principal.group)
    link(resource, 'dies-with', group.resource, { sameCluster: true, optional: true });
}
