import { type Actions, type Claim, copyWith, type Link, type Resource, resourceKey } from 'cloudreap/plugin';
import type { Api } from '../client/api.ts';
import type { Port, SecurityGroup, SecurityGroupRule } from '../client/records.ts';
import { listBorrowingTags } from '../marks/borrowing.ts';
import { readClaims, readHints } from '../marks/claims.ts';
import { readCommonFacts } from '../marks/facts.ts';
import { findMissingTag } from '../marks/producers.ts';
import { describeGroupPurpose, isServiceGroup } from '../marks/services.ts';
import type { Cloud, Scan } from '../scan/context.ts';
import type { Listings } from '../scan/listings.ts';
import { findPortsInGroup } from '../scan/topology.ts';
import { idleIf, linkFrom, linkTo, type OpenStackKind, requireListings } from './shared/kind.ts';
import {
  type Collection,
  createNeutronActions,
  describeFreshWithRevision,
  lacksExtension,
  listAll,
  listExtension,
  type NeutronData,
  PORT_FIELDS,
  PORTS,
} from './shared/neutron.ts';

const GROUPS: Collection = { kind: 'security-group', path: 'security-groups', key: 'security_group' };
const RULES: Collection = { path: 'security-group-rules', key: 'security_group_rule' };

export const securityGroup: OpenStackKind<NeutronData> = {
  name: 'security-group',
  service: 'network',
  reportsIdle: true,
  lists: {
    'security-group': (scan) =>
      listExtension<SecurityGroup>(scan, GROUPS, () => lacksExtension(scan, 'security-group')),
  },
  describe: (listings) => listings.all('security-group').map((record) => describe(listings, record)),
  actions: createActions,
};

function readClaimsAndHints(record: SecurityGroup): Claim[] {
  return [...readClaims('security-group', record), ...readHints('security-group', record)];
}

function describe(listings: Listings, record: SecurityGroup): Resource<NeutronData> {
  const ports = findPortsInGroup(listings, record.id);
  const from = isServiceGroup(record) ? ports.map(({ id }) => resourceKey('port', id)) : [];
  const isDefault = record.name === 'default';
  return copyWith(readCommonFacts('security-group', record), {
    // The default group belongs to the project, whatever tags it has.
    claims: isDefault ? [] : readClaimsAndHints(record),
    userTags: isDefault ? 'ignored' : undefined,
    inherits: [{ from, evidence: 'Service security group that is used only by', outlives: true }],
    // Deleting a group silently deletes other groups' rules that refer to it, so a kept group keeps those it refers to.
    links: linkTo('keeps', 'security-group', [
      ...new Set(record.security_group_rules?.map((rule) => rule.remote_group_id)),
    ]),
    needs: requireListings({ port: true }),
    missingMark: findMissingTag('security-group', record),
    idle: ports.length || isDefault || !listings.has('port') ? undefined : 'it is not used by any port',
    idleUnlessUsed: idleIf(
      ports.length && !ports.some((port) => listBorrowingTags('port', port).length),
      'it is used only by idle ports',
    ),
    purpose: describeGroupPurpose(record),
    data: { revision: record.revision_number },
  });
}

/** A group's revision does not change when another group's rule or a port starts to use it, so both are re-read. */
function createActions(api: Api, cloud: Cloud): Actions<NeutronData> {
  const plain = createNeutronActions<SecurityGroup>(cloud, GROUPS, async (fresh, { signal, cascade }) => {
    const scan = { api, signal };
    const links = (
      await Promise.all([findUsingPorts(scan, fresh.id), cascade ? findReferringGroups(scan, fresh.id) : []])
    ).flat();
    return [
      describeFreshWithRevision(
        'security-group',
        fresh,
        fresh.name === 'default' ? [] : readClaimsAndHints(fresh),
        links,
      ),
    ];
  });
  return { ...plain, isConditional: undefined };
}

async function findReferringGroups(scan: Pick<Scan, 'api' | 'signal'>, id: string): Promise<Link[]> {
  const rules = await listAll<SecurityGroupRule>(scan, RULES, { remote_group_id: id });
  const groups = rules.flatMap((rule) => (rule.remote_group_id === id ? rule.security_group_id : []));
  return linkFrom('security-group', groups, 'keeps', resourceKey('security-group', id));
}

async function findUsingPorts(scan: Pick<Scan, 'api' | 'signal'>, id: string): Promise<Link[]> {
  const ports = await listAll<Port>(scan, PORTS, { security_groups: id, fields: PORT_FIELDS });
  const ids = ports.flatMap((port) =>
    port.security_groups?.includes(id) && !listBorrowingTags('port', port).length ? port.id : [],
  );
  return linkFrom('port', ids, 'uses', resourceKey('security-group', id));
}
