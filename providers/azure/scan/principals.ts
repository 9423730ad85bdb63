import { groupBy, type Resource } from '../../../src/plugin/index.ts';
import { isUnsupported, orNothing } from '../client/errors.ts';
import { nameOf } from '../client/ids.ts';
import { managedIdentity, roleAssignment } from '../kinds/identity.ts';
import { scopeOf } from '../kinds/index.ts';
import { type Entries, type Entry, groupOf, inherit, link, toEntry } from './drafts.ts';
import type { SurveyRequest } from './listings.ts';

export interface Principal {
  resource: Resource;
  principalId: string;
  /** For a user-assigned identity: the key of its group. */
  group?: string;
}

/** Whatever a cluster may own and a role can be assigned to. */
export function principalsIn(entries: Entries, everyOne: boolean): Principal[] {
  return [...entries.values()].flatMap((entry) => {
    const {
      resource,
      facts: { principalId },
      owners,
      spec,
      group,
    } = entry;
    if (!principalId || !(everyOne || owners.length || groupOf(entries, entry)?.owners.length)) return [];
    return [{ resource, principalId, group: spec === managedIdentity ? group : undefined }];
  });
}

/** Role assignments outlive their principal, and only the principal says whose they are. */
export async function addRoleAssignments(
  entries: Entries,
  principals: Principal[],
  { arm, log, sighting, signal }: SurveyRequest,
): Promise<void> {
  if (!principals.length) return;
  const byId = groupBy(principals, ({ principalId }) => principalId.toLowerCase());
  const { service, type, apiVersion = '', kind } = roleAssignment;
  const found = await log.read(service, scopeOf(kind), () =>
    arm
      .list(service, `${arm.root}/providers/${type}`, { 'api-version': apiVersion }, signal, (item) =>
        toEntry(item, sighting, true),
      )
      .catch(orNothing(isUnsupported)),
  );
  for (const { resource } of principals) resource.needs = [...(resource.needs ?? []), scopeOf(kind)];
  for (const entry of found ?? []) {
    const [principal] = byId.get(entry.facts.principalId?.toLowerCase() ?? '') ?? [];
    if (principal && arm.holds(entry.resource.id)) entries.set(entry.resource.key, assign(entries, entry, principal));
  }
}

function assign(entries: Entries, entry: Entry, principal: Principal): Entry {
  const { resource } = entry;
  const scope = resource.id.split('/').slice(0, -4).join('/');
  resource.name = `${principal.resource.name} on ${nameOf(scope)}`;
  inherit(entry, { from: [principal.resource.key], evidence: 'assigns a role to' });
  link(resource, 'uses', principal.resource);
  link(principal.resource, 'keeps', resource, true);
  // A group takes the assignments in it along, which needs no right over them. They never hold a group back.
  const group = groupOf(entries, entry);
  if (group?.owners.length && entry.group === principal.group) link(resource, 'dies-with', group.resource, true);
  return { ...entry, facts: {} };
}
