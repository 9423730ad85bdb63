import type { Demo } from '../../src/cli/io.ts';
import { type SimulatedOpenStack, startOpenStack } from './index.ts';
import { seedCluster, seedPersistentVolume, seedRegistry, seedService, seedSite, type Site } from './producers.ts';

const DEAD = 'ci-nightly-x7k2p';
const LIVE = 'staging-m4n5q';
const DAY = 86_400_000;

function seedDeadCluster(cloud: SimulatedOpenStack, site: Site): void {
  const seed = cloud.seed({ ageMs: 6 * DAY });
  const cluster = seedCluster(seed, DEAD, { site, masters: 1, workers: 1, untaggedWorkers: true });
  const volume = seedPersistentVolume(seed, DEAD, 'pvc-7c9e6679', 100);
  for (const { server } of cluster.workers) seed.attach(volume, server);
}

export async function demo(): Promise<Demo> {
  const deleteMs = { server: 400, loadBalancer: 600, volume: 100, snapshot: 100, share: 200 };
  const flavor = { name: 'm1.xlarge', vcpus: 4, ram: 16_384, disk: 100 };
  const quotas = { instances: 20, cores: 64, ram: 262_144, port: 50, floatingip: 10, volumes: 10, gigabytes: 1000 };
  const { cloud, env, close } = await startOpenStack({ deleteMs, flavor, quotas, trunkRule: 'ovn' });

  const user = cloud.seed({ ageMs: 90 * DAY });
  const site = seedSite(user, { network: 'team-net', subnet: 'team-subnet', router: 'team-router' });
  user.server({ name: 'build-cache', ports: [user.port(site.network, { name: 'build-cache-0' })] });

  const neighbour = cloud.seed({ ageMs: 2 * DAY });
  const live = seedCluster(neighbour, LIVE, { workers: 2 });
  seedService(neighbour, LIVE, live.subnet, 'shop', 'storefront');
  const volume = seedPersistentVolume(neighbour, LIVE, 'pvc-3d5a8e12-0b7c-4f69-8d24-b1c6e9f0a573', 100);
  for (const { server } of live.workers.slice(0, 1)) neighbour.attach(volume, server);
  seedRegistry(neighbour, LIVE, 40);

  seedDeadCluster(cloud, site);
  return {
    story: `A CI job left the cluster ${DEAD} behind, beside ${LIVE}, which is in use.`,
    cluster: DEAD,
    env,
    flags: ['--provider', 'openstack'],
    close,
  };
}
