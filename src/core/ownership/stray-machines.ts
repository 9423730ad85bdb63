// Finds machines that no cluster owns but that may belong to one. A teardown that missed them would be only half done.
import { append, type Resource } from '../../plugin/index.ts';
import { formatName } from '../inventory.ts';
import { isSureOfCluster, getNameKind, pickLongest } from '../names/claims.ts';
import { isNamespacedFormOf, isDefaultName } from '../names/cluster-id.ts';
import type { Suspicion } from '../names/names.ts';
import type { Attributions } from './attribution.ts';

/** A machine that no cluster owns, with a sign that it belongs to one. */
export interface StrayMachine extends Suspicion {
  machine: Resource;
  /** An unrelated machine could show this sign too, so it counts only for a cluster that no installer has tagged. */
  isWeak?: boolean;
}

type Sign = Omit<StrayMachine, 'machine'>;

/** Maps each cluster to its stray machines, each with its strongest sign. */
export function findStrayMachines(ownership: Attributions): Map<string, StrayMachine[]> {
  const { inventory } = ownership;
  const strays = new Map<string, StrayMachine[]>();
  for (const machine of inventory.resources()) {
    if (machine.role !== 'machine' || ownership.getAttribution(machine)) continue;
    const ports = inventory.listKeptWith(machine).filter(({ role }) => !role);
    const loadBalancers = [machine, ...ports].flatMap((backend) => inventory.listLoadBalancersFor(backend));
    const signs = [
      ...findHintSigns(ownership, machine),
      ...ports.flatMap((port) => findLocalNameSigns(ownership, port)),
      ...listAttachedData(ownership, machine).flatMap((volume) =>
        findOwnerSigns(ownership, volume, 'it is attached to'),
      ),
      ...loadBalancers.flatMap((loadBalancer) => findOwnerSigns(ownership, loadBalancer, 'it is a member of')),
      ...[machine, ...ports].flatMap(({ labels = [] }) => labels.flatMap((label) => findLabelSigns(ownership, label))),
    ];
    for (const cluster of new Set(signs.map((sign) => sign.cluster))) {
      const own = signs.filter((sign) => sign.cluster === cluster);
      const strongest = own.find(({ isWeak }) => !isWeak) ?? (own[0] as Sign);
      append(strays, cluster, { ...strongest, machine });
    }
  }
  return strays;
}

function findHintSigns(ownership: Attributions, { claims }: Resource): Sign[] {
  const { names } = ownership;
  const hints = claims.filter(({ probable, cluster }) => probable && !isDefaultName(cluster));
  const guesses = hints.filter((hint) => hint.onlyIfKnown && ownership.listMembers(names.resolve(hint.cluster)).length);
  return [...hints.filter(isSureOfCluster), ...pickLongest(guesses)].map(({ cluster, evidence, onlyIfKnown }) => ({
    cluster: names.resolve(cluster),
    evidence,
    isWeak: onlyIfKnown,
  }));
}

function findLocalNameSigns({ names }: Attributions, port: Resource): Sign[] {
  return names.read(port).flatMap(({ claim, owners, candidates = [] }) => {
    if (getNameKind(claim) !== 'local') return [];
    const evidence = `its ${formatName(port)} has a matching cluster name (${claim.evidence})`;
    return [
      ...candidates.map((cluster) => ({ cluster, evidence, alias: names.suggestAlias(claim) })),
      ...owners.flatMap((cluster) => (isNamespacedFormOf(cluster, claim.cluster) ? [{ cluster, evidence }] : [])),
    ];
  });
}

/** Lists the machine's data, whether it is linked to the machine directly or through an attachment in the machine. */
function listAttachedData({ inventory }: Attributions, machine: Resource): Resource[] {
  const edges = [...inventory.incoming(machine), ...inventory.outgoing(machine)];
  const attachments = edges.flatMap(({ from, to }) => [from, to].filter(({ host }) => host === machine.key));
  return [machine, ...attachments].flatMap((end) => inventory.listNeighbours(end)).filter(({ holdsData }) => holdsData);
}

function findOwnerSigns(ownership: Attributions, resource: Resource, relation: string): Sign[] {
  const owners = ownership.getAttribution(resource)?.owners ?? [];
  return owners.map((cluster) => ({ cluster, evidence: `${relation} ${formatName(resource)}`, isWeak: true }));
}

/** Returns a weak sign for each cluster whose id is the label's value, or the end of its key. */
function findLabelSigns(ownership: Attributions, label: string): Sign[] {
  const [key = '', ...value] = label.split('=');
  const suffixes = [...key.matchAll(/^|[^A-Za-z\d]/g)].map((match) => key.slice(match.index + match[0].length));
  return [value.join('='), ...suffixes]
    .map((name) => ownership.names.resolve(name))
    .filter((cluster) => ownership.listMembers(cluster).length)
    .map((cluster) => ({ cluster, evidence: `it has the tag ${label}`, isWeak: true }));
}
