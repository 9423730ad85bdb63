// Two OpenStack clusters to destroy, each beside a live one. They are built through the API, on the lab or the simulator.
import { CINDER_CLUSTER, clusterTag } from '../simulators/openstack/producers.ts';
import type { Backend } from '../test/providers/openstack/support/backend.ts';
import { ClusterBuilder } from '../test/providers/openstack/support/cluster-builder.ts';
import { inventory, type Item } from '../test/providers/openstack/support/inventory.ts';
import { findFate, type Fates, judge } from '../test/providers/openstack/support/judge.ts';
import { A, B } from '../test/providers/openstack/support/scenario.ts';
import { times } from '../test/providers/openstack/support/session.ts';

export interface Trial {
  name: string;
  build(gone: ClusterBuilder, kept: ClusterBuilder): Promise<void>;
}

export const DESTROY = ['destroy', '--cluster-id', A, '--yes'];

/** Six machines with trunks, storage, a registry and a Service. */
export const typical: Trial = {
  name: 'typical',
  async build(gone, kept) {
    const [cluster] = await Promise.all([
      gone.cluster(A, { masters: 3, workers: 3, trunk: true }),
      kept.cluster(B, { trunk: true }),
    ]);
    for (const port of [cluster.apiPort, cluster.ingressPort])
      kept.claim(await kept.floatingIp(port), { port_id: null });
    await gone.service(A, 'front', cluster.network);
    const volume = await gone.persistentVolume(A);
    await gone.attach(volume, cluster.workers[0].server);
    await gone.snapshot('snapshot-1', volume, { metadata: { [CINDER_CLUSTER]: A } });
    await gone.registry(A, await times(30, (index) => `docker/blobs/${index}`));
    await gone.csiShareSnapshot(await gone.persistentShare(A));
    await kept.persistentVolume(B);
    await kept.registry(B);
  },
};

/** Thirty machines, 270 trunk subports on ten pod networks, and twenty volumes. */
export const large: Trial = {
  name: 'large',
  async build(gone, kept) {
    const tags = [clusterTag(A)];
    const pods = await times(10, (index) => gone.network(`ns/team-${index}-net`, { tags }));
    const subportsFor = (group: Item) =>
      times(pods.length, (index) => gone.port('', pods[index], { groups: [group], tags }), 1);
    const cluster = await gone.cluster(A, { masters: 3, workers: 27, trunk: true, subportsFor });
    for (const network of pods) await gone.routerInterface(cluster.network.router, network);
    await times(20, () => gone.persistentVolume(A));
    await kept.cluster(B, { trunk: true });
  },
};

/** Builds a trial. `check` throws unless the cluster, and nothing else, has been deleted. */
export async function setUp(trial: Trial, { member, fixtures, authUrl }: Backend) {
  const fates: Fates = new Map();
  const builder = (fate: 'gone' | 'kept') => new ClusterBuilder(member, fixtures, fates, fate);
  await trial.build(builder('gone'), builder('kept'));
  const before = await inventory(member);
  // Octavia removes its own ports, and OVN's metadata port is deleted with its network.
  const isWork = (item: Item) => !['Octavia', 'network:distributed'].includes(item.device_owner);
  const doomed = [...before.values()].filter((item) => findFate(fates, item).fate === 'gone' && isWork(item));
  return {
    doomed,
    async countLeft(): Promise<number> {
      const after = await inventory(member);
      return doomed.filter(({ id }) => after.has(id)).length;
    },
    env: member.env(authUrl),
    async check(): Promise<void> {
      const wrongs = judge(fates, before, await inventory(member));
      if (wrongs.length) throw new Error(`${trial.name}: ${wrongs.join('; ')}`);
    },
  };
}
