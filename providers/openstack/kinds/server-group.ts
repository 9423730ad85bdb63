import {
  type Claim,
  claimsByName,
  copyWith,
  type FreshFacts,
  isRecord,
  type Resource,
  resourceKey,
} from 'cloudreap/plugin';
import { type Api, path } from '../client/api.ts';
import type { BaseRecord, ServerGroup } from '../client/records.ts';
import { readClaims } from '../marks/claims.ts';
import { readCommonFacts } from '../marks/facts.ts';
import { MACHINES } from '../marks/machines.ts';
import type { Scan } from '../scan/context.ts';
import type { Listings } from '../scan/listings.ts';
import { idleIf, linkFrom, type OpenStackKind, requireListings } from './shared/kind.ts';

const GROUPS = {
  path: '/os-server-groups',
  key: 'server_groups',
  byOffset: true,
  allProjectsQuery: { all_projects: 1 },
};
const GROUP_NAMING_PRODUCERS = MACHINES.filter(({ serverGroupName }) => serverGroupName);

export const serverGroup: OpenStackKind = {
  name: 'server-group',
  service: 'compute',
  reportsIdle: true,
  lists: {
    'server-group': ({ api, cloud, signal }) => cloud.lister.listOwn<ServerGroup>(api, GROUPS, signal),
    'availability-zone': listZones,
  },
  describe: (listings) => listings.all('server-group').map((record) => describe(listings, record)),
  actions: (api) => ({
    // A server group has no tags, and its name cannot change, so the claims from the scan still apply.
    async reread({ id, key, claims }, { signal }): Promise<FreshFacts[]> {
      const fresh = await api.show<ServerGroup>(path`/os-server-groups/${id}`, 'server_group', signal);
      return fresh ? [{ key, claims, links: linkFrom('server', fresh.members ?? [], 'keeps', key) }] : [];
    },
    unguarded: true,
    async remove({ id }, { signal }): Promise<'gone'> {
      await api.delete({ path: path`/os-server-groups/${id}` }, signal);
      return 'gone';
    },
  }),
};

async function listZones({ api, cloud, awaitListing }: Scan): Promise<BaseRecord[] | undefined> {
  const namesZone = ({ name }: ServerGroup): boolean =>
    claimsByName(name ?? '', (rest) => Boolean(readRole(rest)?.zone)).length > 0;
  if (!(await awaitListing('server-group')).some(namesZone)) return undefined;
  const read = (): Promise<BaseRecord[]> => readZones(api, cloud.life);
  return cloud.lister.sharedListings?.readOnce('zones', read) ?? read();
}

async function readZones(api: Api, signal: AbortSignal): Promise<BaseRecord[]> {
  const extractZones = (json: unknown): unknown => isRecord(json) && json.availabilityZoneInfo;
  const { json } = await api.call(
    { path: '/os-availability-zone', expect: (reply) => Array.isArray(extractZones(reply)) },
    signal,
  );
  return (extractZones(json) as { zoneName: string }[]).map(({ zoneName }) => ({ id: zoneName }));
}

/** Reads what follows a cluster's id in a group's name. */
function readRole(rest: string): { producer: string; zone?: string } | undefined {
  for (const { serverGroupName, producer } of GROUP_NAMING_PRODUCERS) {
    const match = serverGroupName?.exec(rest);
    if (match) return { producer, zone: match.groups?.zone };
  }
  return undefined;
}

/**
 * A server group can be recognised only by its name, `<id>-<role>[-<zone>]`. The text after the role must be a real
 * zone, because the name could otherwise start with another cluster's longer id.
 */
function describe(listings: Listings, record: ServerGroup): Resource {
  const facts = readCommonFacts('server-group', record);
  const members = record.members ?? [];
  const isCertain = (rest: string): boolean => {
    const role = readRole(rest);
    return role !== undefined && (!role.zone || listings.get('availability-zone', role.zone) !== undefined);
  };
  const from = members.map((id) => resourceKey('server', id));
  const possible = claimsByName(facts.name, (rest) => readRole(rest) !== undefined);
  return copyWith(facts, {
    producer: possible[0] && readRole(facts.name.slice(possible[0].cluster.length + 1))?.producer,
    claims: [
      ...readClaims('server-group', record),
      ...claimsByName(facts.name, isCertain).map((claim): Claim => copyWith(claim, { nameKind: 'id' })),
    ],
    inherits: possible.map(({ cluster }) => ({
      from,
      only: cluster,
      evidence: 'it is named after the cluster, and has no members other than',
    })),
    links: linkFrom('server', members, 'keeps', facts.key),
    needs: requireListings({ server: members.some((id) => !listings.get('server', id)) }),
    idle: members.length ? undefined : 'it has no members',
    idleUnlessUsed: idleIf(
      members.every((id) => listings.get('server', id)),
      'none of its members is running',
    ),
    data: undefined,
  });
}
