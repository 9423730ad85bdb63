import { groupBy } from 'cloudreap/plugin';
import { managedIdentity } from '../kinds/managed-identity.ts';
import { privateDnsLink } from '../kinds/private-dns-link.ts';
import { privateDnsRecord } from '../kinds/private-dns-record.ts';
import { privateDnsZone } from '../kinds/private-dns-zone.ts';
import { storageAccount } from '../kinds/storage-account.ts';
import { INSTALLER_PREFIX, isTaggedBy } from '../marks/claims.ts';
import { isDomainOf, isMachinePart, middleOf } from '../marks/names.ts';
import { childrenByParent, type Draft, type Drafts, inherit, link } from './drafts.ts';

const EVIDENCE = 'named by the installer for the cluster, in';
/** An account's name has room for this much, and for five random characters. */
const ACCOUNT_STEM = 19;

const endsIn =
  (pattern: RegExp) =>
  (name: string, id: string): boolean =>
    pattern.test(middleOf(name, id));

/** By kind: whether the installer or the Machine API gives this whole name. */
const NAMES: Record<string, (name: string, id: string) => boolean> = {
  'virtual-machine': endsIn(/^(bootstrap|master-\d+)$/),
  'virtual-network': endsIn(/^vnet$/),
  'network-security-group': endsIn(/^nsg$/),
  'route-table': endsIn(/^node-routetable$/),
  'managed-identity': endsIn(/^identity$/),
  'availability-set': endsIn(/^(worker|infra)-[a-z]+\d*-as$/),
  'public-ip': (name, id) => endsIn(/^(bootstrap-)?pip-v[46]$/)(name, id) || isMachinePart(middleOf(name, id), id, ''),
  'load-balancer': (name, id) => name === id || name === `${id}-internal`,
  image: (name, id) => name === id || name === `${id}-gen2`,
  gallery: (name, id) => name === `gallery_${id.replaceAll('-', '_')}`,
  'private-dns-link': endsIn(/^network-link$/),
};

/** Up to OpenShift 4.12 the installer tagged its group and nothing in it, so what it made there is known by name. */
export function inheritByInstallerNames(drafts: Drafts): void {
  const unmarked = [...drafts.values()].filter(({ owners, shared }) => !owners.length && !shared);
  const inZones = childrenByParent(drafts, privateDnsRecord, privateDnsLink);
  for (const [key = '', contents] of groupBy(unmarked, ({ group }) => group)) {
    const group = drafts.get(key);
    const [id, other] = group?.owners ?? [];
    if (!group || id === undefined || other !== undefined || !isTaggedBy(INSTALLER_PREFIX, id, group.resource))
      continue;
    for (const draft of contents) {
      if (!NAMES[draft.kind.name]?.(draft.resource.name, id)) continue;
      inherit(draft, { from: [key], evidence: EVIDENCE });
      draft.owners = [id];
    }
    for (const zone of contents.filter(({ kind }) => kind === privateDnsZone))
      inheritZone(zone, inZones.get(zone.resource.key) ?? [], key, id);
    inheritAccounts(contents, key, id);
  }
}

/** The zone is named after the cluster and not its id, so what is in it has to agree. */
function inheritZone(zone: Draft, contents: Draft[], group: string, id: string): void {
  const { name } = zone.resource;
  const network = contents.find(
    ({ kind, resource }) => kind === privateDnsLink && resource.name === `${id}-network-link`,
  );
  const api = contents.find(({ resource }) => resource.name === `api-int.${name}`);
  if (api && isDomainOf(name, id)) {
    inherit(zone, { from: [group], evidence: EVIDENCE });
    link(zone.resource, 'keeps', api.resource);
  } else if (network) inherit(zone, { from: [network.resource.key], evidence: 'zone of', outlives: true });
  else return;
  zone.owners = [id];
}

function inheritAccounts(contents: Draft[], group: string, id: string): void {
  const accounts = contents.filter(({ kind }) => kind === storageAccount);
  const identity = contents.find(({ kind, owners }) => kind === managedIdentity && owners.length);
  const stem = `imageregistry${id.replaceAll('-', '')}`.slice(0, ACCOUNT_STEM);
  const registries = accounts.filter(
    ({ resource: { name } }) => name.startsWith(stem) && name.length >= stem.length + 5,
  );
  const installers = accounts.filter(({ resource }) => /^cluster[a-z0-9]{5}$/.test(resource.name));
  // Neither name holds the whole id, and a person could choose it too. So it counts only where it is the one such name,
  // and where an untagged identity shows that the installer was one that tagged nothing.
  for (const candidates of [registries, installers]) {
    for (const account of candidates) {
      const isProven = identity !== undefined && candidates.length === 1;
      // While a gap holds an account back, its evidence has to stay too.
      if (isProven) link(account.resource, 'precedes', identity.resource);
      inherit(
        account,
        isProven
          ? {
              from: [group, identity.resource.key],
              evidence: "named as the installer's accounts are, with",
              unlessShared: true,
            }
          : { from: [group], evidence: "named as the installer's accounts are, in", onlySuspects: true },
      );
    }
  }
}
