// A kubeadm cluster shows only by the name that its CSI driver was given. Its database is scaled to 0 for the night.
import { describe, expect, it } from 'vitest';
import { seedPersistentVolume, seedSite } from '../../simulators/openstack/producers.ts';
import { expectExit } from '../prune/support.ts';
import { tenant } from '../tenant/support.ts';

type Tenant = ReturnType<typeof tenant>;

async function sweepTwice({ run, config }: Tenant) {
  const flags = config({ target: { sweep: { select: ['ci-*'], grace: 0 } } });
  await run(['sweep', ...flags]);
  return run(['sweep', ...flags]);
}

function select({ run }: Tenant) {
  return run(['destroy', '--select', 'ci-*', '--older-than', '8h', '--yes']);
}

describe.each([
  ['a sweep', sweepTwice],
  ['destroy --select', select],
])('%s', (_title, choose) => {
  it.each(['k8s-node1', 'ci-shop-node1'])(
    'keeps a detached volume while the untagged machine %s runs',
    async (name) => {
      const site = tenant();
      const { network } = seedSite(site.seed, { network: 'team', subnet: 'team', router: 'team' });
      site.seed.server({ name, ports: [site.seed.port(network)] });
      const volume = seedPersistentVolume(site.seed, 'ci-shop', 'pvc-orders', 100);
      volume.updated_at = new Date(Date.now() - 60_000).toISOString().slice(0, 19);
      // Where not even a name ties the machine to the cluster, a sweep asks a person to decide.
      expectExit(await choose(site), choose === sweepTwice && name === 'k8s-node1' ? 3 : 0);
      expect(site.exist(volume)).toEqual([true]);
    },
  );

  it('deletes the volume if no machine runs in the project', async () => {
    const site = tenant();
    const volume = seedPersistentVolume(site.seed, 'ci-shop', 'pvc-orders', 100);
    expectExit(await choose(site), 0);
    expect(site.exist(volume)).toEqual([false]);
  });
});
