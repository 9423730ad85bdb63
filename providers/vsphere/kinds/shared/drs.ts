import {
  type Claim,
  type FreshFacts,
  hasCode,
  type Link,
  type RereadRequest,
  type Resource,
  type StepContext,
} from 'cloudreap/plugin';
import { ignoreGone } from '../../client/faults.ts';
import type { Entity, Group, Rule } from '../../client/inventory.ts';
import { GROUP_SERVICE } from '../../client/services.ts';
import type { VCenter } from '../../client/vcenter.ts';
import { element, escapeXml, leaf, type Ref } from '../../client/xml.ts';
import type { ScanView } from '../../producers/producer.ts';
import { claimDrsEntry } from '../../producers/registry.ts';
import { type Listings, readVmClaims } from '../../scan/listings.ts';
import { buildView } from '../../scan/view.ts';
import { filterExisting, toKey } from './entity.ts';
import type { VsphereKind } from './kind.ts';

/** A VM group or a rule. Both are entries in a host cluster's configuration, and only their names show a cluster. */
interface DrsEntry {
  vcenter: VCenter;
  hostCluster: Ref;
  name: string;
  /** This is set for a rule, and not for a group. */
  ruleKey?: string;
}

function listMembers({ drs }: Entity, entry: Group | Rule): string[] {
  const groups = 'groups' in entry ? (drs?.groups.filter(({ name }) => entry.groups.includes(name)) ?? []) : [];
  return [entry, ...groups].flatMap(({ members }) => members);
}

function listOwners(listings: Listings, vm: Entity): string[] {
  const claims = readVmClaims(listings, vm).filter(({ strength }) => strength !== 'hint');
  const byTag = claims.filter(({ strength }) => strength === 'mark');
  return (byTag.length ? byTag : claims.slice(-1)).map(({ cluster }) => cluster);
}

function describe(listings: Listings, view: ScanView, hostCluster: Entity, entry: Group | Rule): Resource<DrsEntry> {
  const { vcenter } = listings;
  const { ref } = hostCluster;
  const { name } = entry;
  const rule = 'key' in entry ? entry : undefined;
  const [kind, id] = rule ? ['drs-rule', `${ref.id}:${rule.key}`] : ['vm-group', `${ref.id}:${name}`];
  const key = vcenter.key(kind, id);
  const members = listMembers(hostCluster, entry).flatMap((member) => listings.entities.get(member) ?? []);
  const groups = rule?.groups ?? [];
  // A cluster selected by `--vm-tag` or `--vm-folder` had no installer, so its groups are the administrator's.
  const ownsAllMembers = ({ cluster }: Claim): boolean =>
    cluster !== listings.selection?.cluster && members.every((vm) => listOwners(listings, vm).includes(cluster));
  return {
    key,
    kind,
    id,
    name,
    claims: claimDrsEntry(entry, hostCluster, view).filter(ownsAllMembers),
    links: [
      ...members.map((vm): Link => ({ relation: 'keeps', from: toKey(vcenter, vm.ref), to: key })),
      ...groups.map((group): Link => ({ relation: 'uses', to: vcenter.key('vm-group', `${ref.id}:${group}`) })),
    ],
    needs: [vcenter.scope('inventory'), vcenter.scope('tags')],
    idle: members.length ? undefined : 'it does not apply to any VM',
    idleUnlessUsed: { evidence: 'none of its VMs is running' },
    data: { vcenter, hostCluster: ref, name, ruleKey: rule?.key },
  };
}

async function reread(
  { key, claims, data }: Resource<DrsEntry>,
  { goes }: Pick<RereadRequest, 'goes'>,
): Promise<FreshFacts<DrsEntry>[]> {
  const { vcenter, hostCluster, name, ruleKey } = data;
  const fresh = await vcenter.reread(hostCluster);
  if (fresh?.drsFault) throw fresh.drsFault;
  const { groups = [], rules = [] } = fresh?.drs ?? {};
  const isRule = ruleKey !== undefined;
  const entry = isRule ? rules.find((rule) => rule.key === ruleKey) : groups.find((group) => group.name === name);
  if (!fresh || !entry) return [];
  const members = listMembers(fresh, entry).map((id) => ({ type: 'VirtualMachine', id }));
  const others = await filterExisting(
    vcenter,
    members.filter((ref) => !goes(toKey(vcenter, ref))),
  );
  const users = isRule ? [] : rules.filter((rule) => rule.groups.includes(name));
  const links = [
    ...others.map(({ ref }): Link => ({ relation: 'keeps', from: toKey(vcenter, ref), to: key })),
    ...users.map(
      (rule): Link => ({ relation: 'uses', from: vcenter.key('drs-rule', `${hostCluster.id}:${rule.key}`), to: key }),
    ),
  ];
  return [{ key, name: entry.name, claims, links }];
}

async function remove(resource: Resource<DrsEntry>, context: StepContext): Promise<'gone'> {
  const { vcenter, hostCluster, name, ruleKey } = resource.data;
  const isRule = ruleKey !== undefined;
  const removeKey = `<removeKey xsi:type="xsd:${isRule ? 'int' : 'string'}">${escapeXml(ruleKey ?? name)}</removeKey>`;
  const change = element(isRule ? 'rulesSpec' : 'groupSpec', leaf('operation', 'remove'), removeKey);
  // Without `modify`, the spec would replace the host cluster's whole configuration.
  const args = [element('spec:ClusterConfigSpecEx', change), leaf('modify', true)];
  const call = { method: 'ReconfigureComputeResource_Task', on: hostCluster, args, signal: context.signal };
  try {
    return await ignoreGone(vcenter.tasks.run(call));
  } catch (error) {
    // vCenter reports an entry that has already been removed as an invalid argument.
    if (hasCode(error, 'InvalidArgument') && !(await reread(resource, context)).length) return 'gone';
    throw error;
  }
}

export function createDrsKind(name: string, list: 'groups' | 'rules'): VsphereKind<DrsEntry> {
  return {
    name,
    service: GROUP_SERVICE,
    describe(listings) {
      const view = buildView(listings);
      return listings.hostClusters.flatMap(
        (host) => host.drs?.[list].map((one) => describe(listings, view, host, one)) ?? [],
      );
    },
    actions: {
      reportsIdle: true,
      reread,
      remove: (entry, context) =>
        entry.data.vcenter.runExclusively(entry.data.hostCluster.id, () => remove(entry, context)),
    },
  };
}
