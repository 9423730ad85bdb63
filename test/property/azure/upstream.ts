// Worlds of Cluster API clusters that all have one name.
import { CSI_DISK, Group, ownedByCapz } from '../../../simulators/azure/parts.ts';
import { listBlockers } from '../../../simulators/azure/rules.ts';
import { addUpstreamCluster } from '../../../simulators/azure/upstream.ts';
import { ENV, FLAGS } from '../../providers/azure/in-memory.ts';
import type { World } from '../harness/world.ts';
import { changerOf } from './changes.ts';
import { cloudFor } from './cloud.ts';
import { watchRemovals } from './removals.ts';
import type { UpstreamSpec } from './spec.ts';
import { fateOf, snapshotOf } from './truth.ts';

const NAME = 'dev';
const lower = (id: string) => id.toLowerCase();

export function buildUpstream(spec: UpstreamSpec): World {
  const cloud = cloudFor(spec);
  const common = new Group(cloud, 'Common');
  const corp = common.add('Network/virtualNetworks/corp');
  const subnets = ['masters', 'nodes'].map((name) => common.child(corp, `subnets/${name}`));
  const [dead] = [spec.layout, ...spec.namesakes].map((layout, index) => {
    const group = new Group(cloud, `Team-${index}`, layout.group === 'its own' ? ownedByCapz(NAME) : undefined);
    const second =
      layout.network === 'in a second group' ? new Group(cloud, `Team-${index}-net`, ownedByCapz(NAME)) : undefined;
    const network = layout.network === "the user's" ? subnets : (second ?? group);
    return { group, second, ...addUpstreamCluster({ name: NAME, group, network }) };
  });
  const { group, second, made, volumes } = dead;
  if (spec.lodger)
    group.machine('legacy-0', { subnet: subnets[1], dataDisks: [{ id: group.disk('pvc-legacy', CSI_DISK) }] });

  // A CSI disk names no cluster, so only a group that the cluster has to itself can say whose it is.
  const ownsGroup = spec.layout.group === 'its own';
  const ours = [
    ...made,
    ...(second ? [second.id] : []),
    ...(ownsGroup ? [group.id, ...(spec.lodger ? [] : volumes)] : []),
  ];
  const { goes, suspected, exitCode } =
    spec.namesakes.length && !spec.picked
      ? { goes: new Set<string>(), suspected: undefined, exitCode: 3 as const }
      : fateOf(cloud, { cluster: NAME, ours: new Set(ours.map(lower)), kept: new Set(), stuck: new Set(), along: [] });
  return {
    simulator: cloud,
    cluster: NAME,
    env: ENV,
    flags: spec.picked ? [...FLAGS, '--resource-group', 'team-0'] : FLAGS,
    ...watchRemovals(cloud),
    snapshot: () => snapshotOf(cloud),
    goes,
    suspected,
    exitCode,
    expireTokens: () => cloud.directory.expireTokens(),
    startAgain: () => lower(common.machine('again', { tags: ownedByCapz(NAME) }).id),
    changer: changerOf(cloud),
    keyOf: ({ id }) => lower(id),
    checkOrder({ method, url }) {
      const target = method === 'DELETE' ? cloud.get(decodeURIComponent(url.pathname)) : undefined;
      const [holder] = target ? listBlockers(cloud.store, target) : [];
      return holder && `it goes before ${holder.id}`;
    },
  };
}
