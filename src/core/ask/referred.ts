// A resource belongs to a cluster if a controller created it and the cluster's Kubernetes objects refer to it,
// whichever controller name it has. Only an API server that was proved to be the cluster's counts.
import { append, looksGenerated, type Resource } from '../../plugin/index.ts';
import { formatName } from '../inventory.ts';
import { getNameKind } from '../names/claims.ts';
import type { Ownership } from '../ownership/ownership.ts';
import type { Referrer } from './answer.ts';
import { isServiceAddress, listControllerNames } from './records.ts';

/** Finds such resources that the cluster does not already own, and maps their keys to the evidence. */
export function findReferred(
  ownership: Ownership,
  cluster: string,
  referrers: readonly Referrer[],
): Map<string, string> {
  const proved = referrers.filter(({ isProved }) => isProved);
  if (!proved.length) return new Map();
  const candidates = [...ownership.inventory.resources()].filter(
    (resource) => resource.purpose && !resource.automatic && resource.host === undefined,
  );
  const volumes = matchVolumes(ownership, cluster, candidates, proved);
  const matches = [
    ...volumes,
    ...matchCopies(candidates, volumes),
    ...matchSnapshots(candidates, proved),
    ...matchServices(ownership, cluster, candidates, proved),
  ];
  const referred = new Map<string, string>();
  for (const [resource, evidence] of matches) {
    if (!belongsToAnother(ownership, cluster, resource)) referred.set(resource.key, evidence);
  }
  // A snapshot or a bound address follows its parent, which may have turned out to belong to someone else.
  for (const [{ key, purpose }] of matches) {
    const parent = ownership.inventory.get(purpose?.copyOf ?? purpose?.partOf ?? '');
    if (parent && !referred.has(parent.key) && !ownership.owns(cluster, parent)) referred.delete(key);
  }
  for (const [resource] of matches) {
    if (ownership.owns(cluster, resource)) referred.delete(resource.key);
  }
  return referred;
}

/** Whether the resource has another cluster's id, as opposed to a name that only controllers were configured with. */
function belongsToAnother(ownership: Ownership, cluster: string, resource: Resource): boolean {
  const { names } = ownership;
  const { owners = [], claims = [] } = ownership.getAttribution(resource) ?? {};
  const isOnlyControllerName = (owner: string): boolean =>
    !names.isId(owner) && claims.every((claim) => getNameKind(claim) === 'controller');
  const hasOtherId = resource.claims.some(({ cluster: name, strength }) => {
    const id = names.resolve(name);
    return strength === 'mark' && id !== cluster && names.isId(id);
  });
  // One cluster gives a resource one name, so a second name means that a second cluster uses it.
  const isShared = listControllerNames(resource).length > 1;
  return hasOtherId || isShared || owners.some((owner) => owner !== cluster && !isOnlyControllerName(owner));
}

function matchVolumes(
  ownership: Ownership,
  cluster: string,
  candidates: readonly Resource[],
  referrers: readonly Referrer[],
): Map<Resource, string> {
  const byId = indexBy(referrers, 'volume', ({ ids }) => ids);
  const matches = new Map<Resource, string>();
  for (const resource of candidates) {
    // A machine's own disk was not created for a PersistentVolumeClaim.
    if (resource.purpose?.type !== 'data' || resource.purpose.machines) continue;
    const [referrer] = byId.get(resource.id.toLowerCase()) ?? [];
    if (!referrer) continue;
    const isMadeHere = referrer.isProvisioned || referrer.object === `PersistentVolume ${resource.name}`;
    if (isMadeHere || !mayBeImported(ownership, cluster, resource)) matches.set(resource, describeReference(referrer));
  }
  return matches;
}

/**
 * Whether the volume may be imported: another cluster's machines use its controller name, or that name is an infra id.
 */
function mayBeImported(ownership: Ownership, cluster: string, resource: Resource): boolean {
  const { names } = ownership;
  const others = (ownership.getAttribution(resource)?.owners ?? []).filter((owner) => owner !== cluster);
  const suspects = ownership.listSuspicions(resource).map((suspicion) => suspicion.cluster);
  return (
    others.some((name) => looksGenerated(name) || ownership.listStrayMachines(name).length > 0) ||
    (!suspects.includes(cluster) && suspects.some((name) => names.isId(name)))
  );
}

/** Matches the snapshots of these volumes that have the same controller name as their volume. */
function matchCopies(candidates: readonly Resource[], volumes: ReadonlyMap<Resource, string>): Map<Resource, string> {
  const byKey = new Map([...volumes.keys()].map((volume) => [volume.key, volume]));
  const matches = new Map<Resource, string>();
  for (const copy of candidates) {
    const volume = byKey.get(copy.purpose?.copyOf ?? '');
    const hasSameController = copy.claims.some(
      (claim) =>
        claim.strength === 'mark' &&
        getNameKind(claim) === 'controller' &&
        volume?.claims.some(({ cluster }) => cluster === claim.cluster),
    );
    if (volume && hasSameController) matches.set(copy, `the same controller created it from ${formatName(volume)}`);
  }
  return matches;
}

/**
 * Matches the snapshots that the cluster's own controller created. Imported snapshots do not count, because Velero
 * imports other clusters' backups into every cluster that can read them.
 */
function matchSnapshots(candidates: readonly Resource[], referrers: readonly Referrer[]): Map<Resource, string> {
  const byId = indexBy(referrers, 'snapshot', ({ ids, isProvisioned }) => (isProvisioned ? ids : []));
  const matches = new Map<Resource, string>();
  for (const resource of candidates) {
    const [referrer] = byId.get(resource.id.toLowerCase()) ?? [];
    const { purpose, inherits = [] } = resource;
    // A snapshot that inherits from its volume needs no reference, and is then kept whenever that volume is.
    const followsVolume = inherits.some(({ from }) => from[0] === purpose?.copyOf);
    if (referrer && purpose?.type === 'copy' && !followsVolume) matches.set(resource, describeReference(referrer));
  }
  return matches;
}

/**
 * Two clusters can have a Service of the same name, and even the same private address for it. So the name counts only
 * together with the load balancer's id or a public address. A Service's uid is enough by itself.
 */
function matchServices(
  ownership: Ownership,
  cluster: string,
  candidates: readonly Resource[],
  referrers: readonly Referrer[],
): Map<Resource, string> {
  const byId = indexBy(referrers, 'service', ({ ids }) => ids);
  const byAddress = indexBy(referrers, 'service', ({ words }) => words);
  const forServices = candidates.filter(({ purpose }) => purpose?.type === 'service');
  const publicAddresses = new Set(forServices.filter(isServiceAddress).flatMap(listNames));
  const matches = new Map<Resource, string>();
  for (const resource of forServices) {
    const names = listNames(resource);
    const objects = (resource.purpose?.objects ?? []).map((object) => object.toLowerCase());
    const byName = [
      ...(byId.get(resource.id.toLowerCase()) ?? []),
      ...names.flatMap((name) => (publicAddresses.has(name) && byAddress.get(name)) || []),
    ].filter(({ object }) => objects.includes(object.toLowerCase()));
    const [referrer] = [...names.flatMap((name) => byId.get(name) ?? []), ...byName];
    if (referrer && !servesOthers(ownership, cluster, resource)) matches.set(resource, describeReference(referrer));
  }
  return matches;
}

/**
 * Whether the load balancer has a backend outside the cluster. If two clusters have the same controller name and a
 * Service of the same name, one can take over the other's load balancer.
 */
function servesOthers(ownership: Ownership, cluster: string, { backends = [] }: Resource): boolean {
  return backends.some((key) => {
    const backend = ownership.inventory.get(key);
    return backend !== undefined && !ownership.owns(cluster, backend);
  });
}

function listNames({ name, purpose }: Resource): string[] {
  return [name, ...(purpose?.names ?? [])].map((word) => word.toLowerCase());
}

function indexBy(
  referrers: readonly Referrer[],
  type: Referrer['type'],
  listKeys: (referrer: Referrer) => readonly string[],
): Map<string, Referrer[]> {
  const index = new Map<string, Referrer[]>();
  for (const referrer of referrers) {
    if (referrer.type !== type) continue;
    for (const key of listKeys(referrer)) append(index, key, referrer);
  }
  return index;
}

function describeReference({ object }: Referrer): string {
  return `a controller created it, and the cluster's ${object} refers to it`;
}
