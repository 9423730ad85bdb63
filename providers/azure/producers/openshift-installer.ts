import { groupBy } from 'cloudreap/plugin';
import { inherit, link } from '../links.ts';
import { REGISTRY_ACCOUNT_PREFIX } from './image-registry.ts';
import type { Producer, ScannedResource, ScanView } from './producer.ts';
import { extractMiddle, isOpenShiftMachineName } from './shared/names.ts';
import { isTaggedBy } from './shared/tags.ts';

/** The installer's own destroy looks for this tag, so it is the one that a repair puts back. */
export const INSTALLER_PREFIX = 'kubernetes.io_cluster.';

/** openshift-install. Its clusters' operators write its tag too. */
export const openshiftInstaller: Producer = {
  name: 'installer',
  source: 'https://github.com/openshift/installer/tree/main/pkg/infrastructure/azure',
  ownershipTagPrefixes: [INSTALLER_PREFIX],
  clusterIds: 'unique',
  needsEmptyGroup: true,
  relate: inheritByNames,
  groupName: /^(.+)-rg$/,
  isDomainOf,
  isApiHostOf: (host, cluster) => isDomainOf(/^(?:v6-)?api\.(.+)/.exec(host)?.[1] ?? '', cluster),
};

/** How much of a cluster's name an infra id keeps. */
const MAX_STEM_LENGTH = 21;
const EVIDENCE = 'it has a name that the installer uses for this cluster, and is in';
/** A storage account's name has room for this many characters before its five random ones. */
const ACCOUNT_STEM = 19;

const matchSuffix =
  (pattern: RegExp) =>
  (name: string, id: string): boolean =>
    pattern.test(extractMiddle(name, id));

/** For each kind, a test of whether the installer or the Machine API gives exactly this name. */
const NAMES: Record<string, (name: string, id: string) => boolean> = {
  'virtual-machine': matchSuffix(/^(bootstrap|master-\d+)$/),
  'virtual-network': matchSuffix(/^vnet$/),
  'network-security-group': matchSuffix(/^nsg$/),
  'route-table': matchSuffix(/^node-routetable$/),
  'managed-identity': matchSuffix(/^identity$/),
  'availability-set': matchSuffix(/^(worker|infra)-[a-z]+\d*-as$/),
  'public-ip': (name, id) =>
    matchSuffix(/^(bootstrap-)?pip-v[46]$/)(name, id) || isOpenShiftMachineName(extractMiddle(name, id), id),
  'load-balancer': (name, id) => name === id || name === `${id}-internal`,
  image: (name, id) => name === id || name === `${id}-gen2`,
  gallery: (name, id) => name === `gallery_${id.replaceAll('-', '_')}`,
  'private-dns-link': matchSuffix(/^network-link$/),
};

/** Whether the installer could have generated this infra id for a cluster with this domain, `<name>.<base domain>`. */
function isDomainOf(domain: string, cluster: string): boolean {
  const stem = /^(.+)-[a-z0-9]{5}$/.exec(cluster)?.[1];
  const labels = domain.toLowerCase().split('.');
  // A cluster's name may itself have dots, which the id spells as dashes.
  const stems = labels.map((_, count) =>
    labels.slice(0, count).join('-').replace(/-+/g, '-').slice(0, MAX_STEM_LENGTH).replace(/-$/, ''),
  );
  return stem !== undefined && stems.includes(stem);
}

/** Up to OpenShift 4.12 the installer tagged its group and nothing in it, so what it made there is known by name. */
function inheritByNames({ drafts, groupByParent }: ScanView): void {
  const untagged = [...drafts.values()].filter(({ owners, shared }) => !owners.length && !shared);
  const inZones = groupByParent('private-dns-record', 'private-dns-link');
  for (const [key = '', contents] of groupBy(untagged, ({ group }) => group)) {
    const group = drafts.get(key);
    const [id, other] = group?.owners ?? [];
    if (!group || id === undefined || other !== undefined || !isTaggedBy(openshiftInstaller, id, group.resource))
      continue;
    for (const member of contents) {
      if (!NAMES[member.resource.kind]?.(member.resource.name, id)) continue;
      inherit(member, { from: [key], evidence: EVIDENCE });
      member.owners = [id];
    }
    for (const zone of contents.filter(({ resource }) => resource.kind === 'private-dns-zone'))
      inheritZone(zone, inZones.get(zone.resource.key) ?? [], key, id);
    inheritAccounts(contents, key, id);
  }
}

/** The zone is named after the cluster's name and not its infra id, so its contents must confirm the match. */
function inheritZone(zone: ScannedResource, contents: ScannedResource[], group: string, id: string): void {
  const { name } = zone.resource;
  const network = contents.find(
    ({ resource }) => resource.kind === 'private-dns-link' && resource.name === `${id}-network-link`,
  );
  const api = contents.find(({ resource }) => resource.name === `api-int.${name}`);
  if (api && isDomainOf(name, id)) {
    inherit(zone, { from: [group], evidence: EVIDENCE });
    link(zone.resource, 'keeps', api.resource);
    zone.owners = [id];
  } else if (network) {
    inherit(zone, { from: [network.resource.key], evidence: 'DNS zone of', outlives: true });
    zone.owners = [id];
  }
}

function inheritAccounts(contents: ScannedResource[], group: string, id: string): void {
  const accounts = contents.filter(({ resource }) => resource.kind === 'storage-account');
  const identity = contents.find(({ resource, owners }) => resource.kind === 'managed-identity' && owners.length);
  const stem = `${REGISTRY_ACCOUNT_PREFIX}${id.replaceAll('-', '')}`.slice(0, ACCOUNT_STEM);
  const registries = accounts.filter(
    ({ resource: { name } }) => name.startsWith(stem) && name.length >= stem.length + 5,
  );
  const installers = accounts.filter(({ resource }) => /^cluster[a-z0-9]{5}$/.test(resource.name));
  // Neither name contains the whole infra id, and a person could choose such a name too. So a name counts only if no
  // other account in the group fits it, and if an untagged identity shows that this installer tagged nothing.
  for (const candidates of [registries, installers]) {
    for (const account of candidates) {
      if (identity === undefined || candidates.length > 1) {
        inherit(account, {
          from: [group],
          evidence: "it is named like the installer's storage accounts, and is in",
          onlySuspects: true,
        });
        continue;
      }
      // If a failed listing delays the account's deletion, the identity must be kept too, because it is the evidence.
      link(account.resource, 'precedes', identity.resource);
      inherit(account, {
        from: [group, identity.resource.key],
        evidence: "it is named like the installer's storage accounts, and was found with",
        unlessShared: true,
      });
    }
  }
}
